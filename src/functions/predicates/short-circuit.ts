/**
 * Spark does not evaluate the right side of AND or OR where the left decides, so `x <> 0 AND 1 / x > 0` never fails.
 * DuckDB skips it only in the condition of a filter, a join or a CASE.
 */
import { isFloating, isNumeric } from '../../core/type-traits.ts';
import { canUpCast } from '../cast/index.ts';
import type { Typed } from '../typed.ts';

const NEVER_FAIL = new Set([
  'and',
  'or',
  'not',
  '=',
  '<=>',
  '<',
  '<=',
  '>',
  '>=',
  'in',
  'between',
  'isnull',
  'isnotnull',
]);

export function mayFail(value: Typed): boolean {
  if (value.kind !== 'apply') return false;
  const [first] = value.args;
  const harmless =
    NEVER_FAIL.has(value.name) ||
    (value.name === 'cast' && (canUpCast(first.type, value.type) || (isNumeric(first.type) && isFloating(value.type))));
  return harmless ? value.args.some(mayFail) : true;
}

export function connectiveSql(keyword: 'AND' | 'OR', left: string, right: string, guarded: boolean): string {
  const undecided = keyword === 'AND' ? 'IS NOT FALSE' : 'IS NOT TRUE';
  return `(${left} ${keyword} ${guarded ? `CASE WHEN ${left} ${undecided} THEN ${right} END` : right})`;
}

/** A condition with its AND and OR left plain, so that DuckDB can find the keys of a join in it. */
export function conditionSql(condition: Typed, lower: (part: Typed) => string): string {
  if (condition.kind !== 'apply' || (condition.name !== 'and' && condition.name !== 'or')) return lower(condition);
  return `(${condition.args.map((side) => conditionSql(side, lower)).join(` ${condition.name.toUpperCase()} `)})`;
}
