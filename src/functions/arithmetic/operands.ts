/** Finds the types in which an arithmetic operator works. */
import { isAnsiInterval, isFloating, isIntegral, isNumeric, sameType } from '../../core/type-traits.ts';
import { BIGINT, type DataType, DOUBLE } from '../../core/types.ts';
import type { Call } from '../call.ts';
import type { CastMode } from '../cast/index.ts';
import { decimalBeside } from '../coercion/operands.ts';
import { promoteString, tightestType } from '../coercion/widen.ts';
import type { Typed } from '../typed.ts';

export type Operator = '+' | '-' | '*' | '/' | '%' | 'div' | 'pmod';

/** Whether it has a result for every right operand, zero included. */
export function isTotal(operator: Operator): boolean {
  return operator === '+' || operator === '-' || operator === '*';
}

type Pair = readonly [Typed, Typed];

/** Both sides as numbers of one type, or as two decimals. `mode` is that of the casts. */
export function numericOperands(operator: Operator, pair: Pair, call: Call, mode: CastMode): Pair {
  const { env } = call;
  const cast = (sides: Pair, target: (side: Typed) => DataType | false | undefined): Pair => {
    const [left, right] = sides.map((side) => call.cast(side, target(side) || side.type, mode));
    return [left, right];
  };
  const promoted = env.ansi ? promoteString(pair[0].type, pair[1].type, env) : undefined;
  const sides = cast(pair, ({ type }) => promoted ?? (!env.ansi && type.kind === 'string' && DOUBLE));
  const [a, b] = sides.map(({ type }) => type);
  const interval = operator === 'div' ? tightestType(a, b, env) : undefined;
  // The fields of an interval's type only say how it prints, so its months or microseconds are divided.
  if (interval && isAnsiInterval(interval)) return cast(sides, () => interval);
  if (![a, b].every((type) => isNumeric(type) || type.kind === 'void')) throw mismatch(a, b, call);

  const asDoubles = isFloating(a) || isFloating(b) || (operator === '/' && a.kind === 'void');
  if ((a.kind === 'decimal' || b.kind === 'decimal') && !asDoubles) {
    return cast(sides, (side) => (side.type.kind === 'void' ? tightestType(a, b, env) : decimalBeside(side)));
  }
  if (operator === 'div') {
    if (isFloating(a) || isFloating(b)) throw mismatch(a, b, call);
    return cast(sides, () => BIGINT);
  }
  const common = operator === '/' ? DOUBLE : (tightestType(a, b, env) ?? DOUBLE);
  return cast(sides, () => (isIntegral(common) || isFloating(common) ? common : DOUBLE));
}

function mismatch(a: DataType, b: DataType, call: Call): Error {
  return sameType(a, b)
    ? call.mismatch('BINARY_OP_WRONG_TYPE', `the operator does not work on the type "${a.sql()}"`)
    : call.mismatch('BINARY_OP_DIFF_TYPES', `the operator does not work on the types "${a.sql()}" and "${b.sql()}"`);
}
