/** What each clause of a query refuses. */
import { SparkError } from '../../core/errors.ts';
import { BOOLEAN } from '../../core/types.ts';
import { implicitCast } from '../../functions/convert.ts';
import { find, type Typed } from '../../functions/typed.ts';

/** Refuses aggregates, windows and generators. */
export function checkScalar(value: Typed, clause: string): Typed {
  const node = find(value, ({ kind }) => kind === 'aggregate' || kind === 'window' || kind === 'generator');
  if (!node) return value;
  if (node.kind === 'generator') {
    throw new SparkError(
      'UNSUPPORTED_GENERATOR.OUTSIDE_SELECT',
      `The generator "${node.text}" cannot stand in ${clause}.`,
    );
  }
  const condition =
    clause === 'WHERE' && node.kind === 'aggregate' ? 'INVALID_WHERE_CONDITION' : 'UNSUPPORTED_EXPR_FOR_OPERATOR';
  throw new SparkError(condition, `The ${node.kind} function "${node.text}" cannot stand in ${clause}.`);
}

export function checkCondition(value: Typed, clause: 'WHERE' | 'HAVING' | 'FILTER' | 'a join condition'): Typed {
  if (value.type.kind === 'boolean') return value;
  if (value.type.kind === 'void' && clause !== 'FILTER') return implicitCast(value, BOOLEAN, 'ansi');
  const conditions: Record<string, string> = {
    FILTER: 'INVALID_AGGREGATE_FILTER.NOT_BOOLEAN',
    'a join condition': 'JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE',
  };
  const message = `"${value.text}" has the type "${value.type.sql()}", but ${clause} needs a boolean.`;
  throw new SparkError(conditions[clause] ?? 'DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN', message);
}
