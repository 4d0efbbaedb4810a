import { notImplemented, SparkError } from '../../core/errors.ts';
import { parseCalendarInterval } from '../../core/intervals/parse.ts';
import type { Trigger } from '../../engine/stream.ts';
import { textArgument } from '../dataframe/arguments.ts';

/** When batches run: at an interval such as `'10 seconds'`, or until what is there at the start has been processed. */
export type TriggerOptions =
  | { readonly processingTime: string }
  | { readonly availableNow: true }
  | { readonly once: true }
  | { readonly continuous: string };

function intervalMsOf(text: string): number {
  const [months, days, micros] = parseCalendarInterval(text);
  const total = days * 864e5 + Number(micros / 1000n);
  if (months === 0 && total >= 0) return total;
  const message = `A trigger's interval has no months or years and is not negative, unlike '${text}'.`;
  throw new SparkError('INVALID_PARAMETER_VALUE.INTERVAL', message);
}

export function triggerOf(options: TriggerOptions): Trigger {
  const given = Object.entries(options ?? {}).filter(([, value]) => value !== undefined);
  const [kind, value] = given.length === 1 ? given[0] : [];
  if (kind === 'continuous') throw notImplemented('Continuous processing');
  if (kind === 'processingTime') return { kind, intervalMs: intervalMsOf(textArgument(kind, value)) };
  if ((kind === 'once' || kind === 'availableNow') && value === true) return { kind };
  const message = "A trigger is one of { processingTime: '10 seconds' }, { availableNow: true } and { once: true }.";
  throw new SparkError('ONLY_ALLOW_SINGLE_TRIGGER', message);
}
