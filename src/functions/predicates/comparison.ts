/** Comparisons. DuckDB, like Spark, takes NaN for the greatest number and equal to itself, and -0.0 for 0.0. */
import { asNullable, isIntegral, isNested, isNumeric, isOrderable } from '../../core/type-traits.ts';
import { BOOLEAN, type DataType } from '../../core/types.ts';
import { Decimal } from '../../core/values/decimal.ts';
import type { Call } from '../call.ts';
import { sameShape } from '../cast/index.ts';
import { comparisonType, decimalBeside } from '../coercion/operands.ts';
import { ANY } from '../coercion/type-class.ts';
import { commonType } from '../coercion/widen.ts';
import { type Definition, rest, type Scalar, scalar } from '../definition.ts';
import { roundDecimal } from '../math/rounding.ts';
import { orderKey } from '../sql/ordering.ts';
import type { Typed } from '../typed.ts';

function incomparable(a: DataType, b: DataType, call: Call): Error {
  return sameShape(a, b) || a.kind === 'void' || b.kind === 'void'
    ? call.mismatch('INVALID_ORDERING_TYPE', `values of the type "${a.sql()}" cannot be compared`)
    : call.mismatch('BINARY_OP_DIFF_TYPES', `the types "${a.sql()}" and "${b.sql()}" cannot be compared`);
}

/** With ANSI off, `=` takes a truth value beside a number for 1 or 0. */
function numberBesideBoolean(a: DataType, b: DataType): DataType | undefined {
  const [number, other] = isNumeric(a) ? [a, b] : [b, a];
  return isNumeric(number) && other.kind === 'boolean' ? number : undefined;
}

function compared(sides: readonly Typed[], call: Call, equality: boolean): Typed[] {
  const hasDecimal = sides.some(({ type }) => type.kind === 'decimal');
  const [a, b] = sides.map((side) => (hasDecimal && isIntegral(side.type) ? decimalBeside(side) : side.type));
  const lenient = equality && !call.env.ansi;
  const type = comparisonType(a, b, call.env) ?? (lenient ? numberBesideBoolean(a, b) : undefined);
  if (!type) throw incomparable(a, b, call);
  return sides.map((side) => call.cast(side, type));
}

function equality(symbol: '=' | '<=>', sides: readonly Typed[], call: Call): Scalar {
  const operator = symbol === '=' ? '=' : 'IS NOT DISTINCT FROM';
  return {
    returns: BOOLEAN,
    operands: compared(sides, call, true),
    nullable: symbol === '=' ? undefined : false,
    sql: ([a, b]) => `(${a} ${operator} ${b})`,
  };
}

function infixText(symbol: string, [left, right]: readonly Typed[]): string {
  return `(${left.text} ${symbol} ${right.text})`;
}

/** Spark rounds a decimal literal that bounds an integer, which shows in the name: `x > 1.5` is `(x > 1)`. */
function withWholeBound(symbol: string, sides: readonly Typed[]): Typed[] {
  return sides.map((side, i) => {
    if (side.kind !== 'constant' || side.type.kind !== 'decimal' || side.value === null) return side;
    if (!isIntegral(sides[1 - i].type)) return side;
    const floors = (symbol === '>' || symbol === '<=') === (i === 1);
    const bound = roundDecimal(new Decimal(side.value as bigint, side.type.scale), 0, floors ? 'floor' : 'ceil');
    return { ...side, text: String(bound) };
  });
}

function ordering(symbol: string): Definition {
  return scalar({
    name: symbol,
    args: { left: ANY, right: ANY },
    resolve: (sides, call) => ({
      returns: BOOLEAN,
      operands: compared(sides, call, false),
      text: infixText(symbol, withWholeBound(symbol, sides)),
      sql: ([a, b], emit) => {
        const type = asNullable(a.type);
        return `(${orderKey(a.sql, type, emit)} ${symbol} ${orderKey(b.sql, type, emit)})`;
      },
    }),
  });
}

function membership([value, ...list]: readonly Typed[], call: Call): Scalar {
  const all = [value, ...list];
  const alike = list.every(({ type }) => sameShape(type, value.type));
  const common = commonType(
    all.map(({ type }) => type),
    call.env,
  );
  const type = common ?? (alike ? value.type : call.unify(all).type);
  if (!isOrderable(type)) throw incomparable(type, type, call);
  return {
    returns: BOOLEAN,
    operands: all.map((one) => call.cast(one, type)),
    text: `(${value.text} IN (${list.map(({ text }) => text).join(', ')}))`,
    sql: ([needle, ...members]) => (members.length > 0 ? `(${needle} IN (${members.join(', ')}))` : 'false'),
  };
}

export const comparisons: readonly Definition[] = [
  ...(['=', '<=>'] as const).map((name) =>
    scalar({
      name,
      aliases: name === '=' ? ['=='] : [],
      args: { left: ANY, right: ANY },
      resolve: (sides, call) => ({ ...equality(name, sides, call), text: infixText(name, sides) }),
    }),
  ),
  ...['<', '<=', '>', '>='].map(ordering),
  scalar({
    name: 'equal_null',
    doc: 'Whether the two are equal, where null equals null.',
    args: { col1: ANY, col2: ANY },
    resolve: (sides, call) => equality('<=>', sides, call),
  }),
  scalar({ name: 'in', args: { value: ANY, list: rest(ANY) }, resolve: membership }),
  scalar({
    name: 'between',
    args: { value: ANY, lower: ANY, upper: ANY },
    resolve: ([value, lower, upper], call) => {
      const operands = [...compared([value, lower], call, false), ...compared([value, upper], call, false)];
      const [low, , high] = operands;
      const isPlain = !isNested(low.type) && sameShape(low.type, high.type);
      if (!isPlain) return call.fn('and', call.fn('>=', value, lower), call.fn('<=', value, upper));
      return {
        returns: BOOLEAN,
        operands: operands.toSpliced(2, 1),
        sql: ([x, a, b]) => `(${x} BETWEEN ${a} AND ${b})`,
      };
    },
  }),
];
