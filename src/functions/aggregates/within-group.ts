/** The WITHIN GROUP clause. */
import { SparkError } from '../../core/errors.ts';
import type { Call, SortKey } from '../call.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { orderKey } from '../sql/ordering.ts';

export function withinGroupError(subClass: string, detail: string, call: Call): SparkError {
  return new SparkError(`INVALID_WITHIN_GROUP_EXPRESSION.${subClass}`, `The function \`${call.name}\` ${detail}.`);
}

export function refuseDistinct(call: Call): void {
  if (call.distinct) throw withinGroupError('DISTINCT_UNSUPPORTED', 'does not take DISTINCT', call);
}

/** The one key of a function that works on the values it is ordered by. */
export function soleKey(call: Call): SortKey {
  refuseDistinct(call);
  if (call.withinGroup.length === 1) return call.withinGroup[0];
  const subClass = call.withinGroup.length === 0 ? 'WITHIN_GROUP_MISSING' : 'WRONG_NUM_ORDERINGS';
  throw withinGroupError(subClass, 'needs WITHIN GROUP (ORDER BY …) with one key', call);
}

export function direction({ descending, nullsFirst }: Omit<SortKey, 'value'>): string {
  return `${descending ? 'DESC' : 'ASC'} NULLS ${nullsFirst ? 'FIRST' : 'LAST'}`;
}

export function orderBySql(values: readonly Operand[], keys: readonly SortKey[], emit: Emitter): string | undefined {
  return (
    keys.map((key, i) => `${orderKey(values[i].sql, values[i].type, emit)} ${direction(key)}`).join(', ') || undefined
  );
}
