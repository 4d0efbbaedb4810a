/** The casts that Spark puts on the two sides of an operator. */
import { isAnsiInterval, isAtomic, isFloating, isIntegral, isNumeric, isOrderable } from '../../core/type-traits.ts';
import { type DataType, DecimalType, DOUBLE } from '../../core/types.ts';
import { sameShape } from '../cast/rules.ts';
import type { Environment } from '../environment.ts';
import type { Typed } from '../typed.ts';
import { decimalFor, widerDecimal } from './decimal.ts';
import { promoteString, tightestType } from './widen.ts';

type Rules = Pick<Environment, 'ansi' | 'caseSensitive'>;

/** Beside a decimal, a literal integer takes only the digits that it has. A tinyint always takes three. */
export function decimalBeside(value: Typed): DecimalType {
  const { type } = value;
  if (value.kind !== 'constant' || value.value === null || !isIntegral(type) || type.kind === 'tinyint') {
    return decimalFor(type);
  }
  return new DecimalType(String(value.value).replace('-', '').length, 0);
}

/** With ANSI off, a string that is compared with another type takes that type. */
function comparedWithString(other: DataType): DataType | undefined {
  if (other.kind === 'decimal' && other.scale > 0) return DOUBLE;
  return isAtomic(other) && !isAnsiInterval(other) ? other : undefined;
}

function commonOperandType(a: DataType, b: DataType, rules: Rules): DataType | undefined {
  if (a.kind === 'void' || b.kind === 'void' || sameShape(a, b)) return tightestType(a, b, rules) ?? a;
  if (a.kind === 'string' || b.kind === 'string') {
    return rules.ansi ? promoteString(a, b, rules) : comparedWithString(a.kind === 'string' ? b : a);
  }
  if (a.kind !== 'decimal' && b.kind !== 'decimal') return tightestType(a, b, rules);
  if (!isNumeric(a) || !isNumeric(b)) return undefined;
  return isFloating(a) || isFloating(b) ? DOUBLE : widerDecimal(decimalFor(a), decimalFor(b));
}

/** The type in which `=` and `<` compare the two, or nothing where Spark refuses to. */
export function comparisonType(a: DataType, b: DataType, rules: Rules): DataType | undefined {
  const type = commonOperandType(a, b, rules);
  return type && isOrderable(type) ? type : undefined;
}
