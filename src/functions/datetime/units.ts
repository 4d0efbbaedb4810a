/** The units of `timestampadd` and `timestampdiff`. */
import { MICROS_PER_HOUR, MICROS_PER_MINUTE, MICROS_PER_SECOND } from '../../core/datetime/calendar.ts';
import { SparkError } from '../../core/errors.ts';
import type { Call } from '../call.ts';
import type { Typed } from '../typed.ts';

/** A unit is `size` months, days or microseconds. */
export interface TimeUnit {
  readonly name: string;
  readonly part: 'months' | 'days' | 'micros';
  readonly size: number;
}

const UNITS: readonly TimeUnit[] = [
  { name: 'MICROSECOND', part: 'micros', size: 1 },
  { name: 'MILLISECOND', part: 'micros', size: 1000 },
  { name: 'SECOND', part: 'micros', size: MICROS_PER_SECOND },
  { name: 'MINUTE', part: 'micros', size: MICROS_PER_MINUTE },
  { name: 'HOUR', part: 'micros', size: MICROS_PER_HOUR },
  { name: 'DAY', part: 'days', size: 1 },
  { name: 'WEEK', part: 'days', size: 7 },
  { name: 'MONTH', part: 'months', size: 1 },
  { name: 'QUARTER', part: 'months', size: 3 },
  { name: 'YEAR', part: 'months', size: 12 },
];

/** `otherDays` are further names for a day. */
export function timeUnit(written: Typed, call: Call, otherDays: readonly string[] = []): TimeUnit {
  const name = written.kind === 'constant' ? String(written.value).toUpperCase() : '';
  const unit = UNITS.find((one) => one.name === (otherDays.includes(name) ? 'DAY' : name));
  if (unit) return unit;
  const message = `The unit of \`${call.name}\` must be one of ${UNITS.map((one) => one.name).join(', ')}, not ${written.text}.`;
  throw new SparkError('INVALID_PARAMETER_VALUE.DATETIME_UNIT', message);
}
