import type { Operand } from './emitter.ts';

/** `sql`, or null where one of the operands is. `names` stand for the operands where these have been bound. */
export function unlessNull(
  operands: readonly Operand[],
  sql: string,
  names: readonly (string | Operand)[] = operands,
): string {
  const tests = names.filter((_, i) => operands[i].nullable).map((name) => `${name} IS NOT NULL`);
  return tests.length === 0 ? sql : `(CASE WHEN ${tests.join(' AND ')} THEN ${sql} END)`;
}
