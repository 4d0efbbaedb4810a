/** Functions of doubles. DuckDB follows IEEE 754 as Java does, so they differ at most in the last bit. */
import { DOUBLE } from '../../core/types.ts';
import type { Call } from '../call.ts';
import { ANY_DAY_TIME, ANY_YEAR_MONTH, type Expected } from '../coercion/type-class.ts';
import { constant } from '../constant.ts';
import { type Definition, optional, type Scalar, scalar } from '../definition.ts';
import { sqlLiteral } from '../sql/dialect.ts';
import { nativeOrJs } from '../sql/fallback.ts';
import type { ScalarSql, Typed } from '../typed.ts';

const double = (value: number): string => sqlLiteral(value, DOUBLE);

/** Past this, squaring overflows. */
const HUGE = double(Math.sqrt(Number.MAX_VALUE));

/** Spark prints most of these names in capitals. */
const LOWER_CASE_NAMES = new Set(['ln', 'rint', 'sign', 'pow']);

function shownName({ name }: Call): string {
  return LOWER_CASE_NAMES.has(name) ? name : name.toUpperCase();
}

function ofDouble(name: string, doc: string, sql = (x: string) => `${name}(${x})`, col: Expected = DOUBLE): Definition {
  return scalar({
    name,
    doc,
    args: { col },
    resolve: (args, call): Scalar => ({
      returns: DOUBLE,
      nullable: true,
      text: call.text(args, shownName(call)),
      sql: ([x]) => sql(x.sql),
    }),
  });
}

function ofTwoDoubles(sql: ScalarSql): (args: readonly Typed[], call: Call) => Scalar {
  return (args, call) => ({ returns: DOUBLE, text: call.text(args, shownName(call)), sql });
}

function wherePositive(x: string, sql: string): string {
  return `(CASE WHEN ${x} > 0 THEN ${sql} END)`;
}

/** Kahan's forms, in which the rounding errors of the two steps cancel. */
function log1pSql(x: string): string {
  const sum = `(1 + ${x})`;
  return `(CASE WHEN ${sum} = 1 THEN ${x} WHEN ${x} >= 1 THEN ln${sum} WHEN ${x} > -1 THEN ln${sum} * (${x} / (${sum} - 1)) END)`;
}

function expm1Sql(x: string): string {
  const power = `exp(${x})`;
  return `(CASE WHEN abs(${x}) > 0.5 THEN ${power} - 1 WHEN ${power} = 1 THEN ${x} ELSE (${power} - 1) * (${x} / ln(${power})) END)`;
}

function signSql(x: string): string {
  return `CAST(CASE WHEN ${x} < 0 THEN -1 WHEN ${x} > 0 AND NOT isnan(${x}) THEN 1 ELSE ${x} END AS DOUBLE)`;
}

function acoshSql(x: string): string {
  return `(CASE WHEN ${x} >= ${HUGE} THEN ln(2) + ln(${x}) WHEN ${x} < 1 THEN ${double(Number.NaN)} ELSE ln(${x} + sqrt(${x} * ${x} - 1)) END)`;
}

function asinhSql(x: string): string {
  return `(CASE WHEN abs(${x}) >= ${HUGE} THEN ${signSql(x)} * (ln(2) + ln(abs(${x}))) ELSE ln(${x} + sqrt(${x} * ${x} + 1)) END)`;
}

/** Java has no answer for one to the power of infinity or NaN, where C has 1. */
const powerSql: ScalarSql = ([base, exponent]) =>
  Number.isFinite(exponent.traits.value)
    ? `pow(${base}, ${exponent})`
    : `(CASE WHEN NOT isfinite(${exponent}) AND abs(${base}) = 1 THEN ${double(Number.NaN)} ELSE pow(${base}, ${exponent}) END)`;

const hypotSql: ScalarSql = ([a, b], emit) => {
  const safe = `abs(${a}) + abs(${b}) BETWEEN 1e-140 AND 1e140 OR ${a} = 0 AND ${b} = 0`;
  return nativeOrJs(`CASE WHEN ${safe} THEN sqrt(${a} * ${a} + ${b} * ${b}) END`, [a, b], DOUBLE, Math.hypot, emit);
};

function mathConstant(name: string, value: number, doc: string): Definition {
  return scalar({ name, doc, args: {}, returns: DOUBLE, text: `${name.toUpperCase()}()`, sql: () => double(value) });
}

export const elementary: readonly Definition[] = [
  mathConstant('e', Math.E, "Euler's number."),
  mathConstant('pi', Math.PI, "The ratio of a circle's circumference to its diameter."),
  ofDouble('sqrt', 'The square root.'),
  ofDouble('cbrt', 'The cube root.'),
  ofDouble('exp', "Euler's number to this power."),
  ofDouble('expm1', "Euler's number to this power, minus one, precise also near zero.", expm1Sql),
  ofDouble('ln', 'The natural logarithm, or null unless the number is positive.', (x) => wherePositive(x, `ln(${x})`)),
  ofDouble('log2', 'The logarithm to base 2.', (x) => wherePositive(x, `ln(${x}) / ${double(Math.LN2)}`)),
  ofDouble('log10', 'The logarithm to base 10.', (x) => wherePositive(x, `log10(${x})`)),
  ofDouble('log1p', 'The natural logarithm of one plus the number, precise also near zero.', log1pSql),
  ofDouble('sin', 'The sine of an angle in radians.'),
  ofDouble('cos', 'The cosine of an angle in radians.'),
  ofDouble('tan', 'The tangent of an angle in radians.'),
  ofDouble('csc', 'The cosecant of an angle in radians.', (x) => `(1 / sin(${x}))`),
  ofDouble('sec', 'The secant of an angle in radians.', (x) => `(1 / cos(${x}))`),
  ofDouble('cot', 'The cotangent of an angle in radians.', (x) => `(1 / tan(${x}))`),
  ofDouble('asin', 'The angle, in radians, with this sine.'),
  ofDouble('acos', 'The angle, in radians, with this cosine.'),
  ofDouble('atan', 'The angle, in radians, with this tangent.'),
  ofDouble('sinh', 'The hyperbolic sine.'),
  ofDouble('cosh', 'The hyperbolic cosine.'),
  ofDouble('tanh', 'The hyperbolic tangent.'),
  ofDouble('asinh', 'The inverse hyperbolic sine.', asinhSql),
  ofDouble('acosh', 'The inverse hyperbolic cosine.', acoshSql),
  ofDouble('atanh', 'The inverse hyperbolic tangent.'),
  ofDouble('degrees', 'An angle in radians, as degrees.', (x) => `(${x} * ${double(180 / Math.PI)})`),
  ofDouble('radians', 'An angle in degrees, as radians.', (x) => `(${x} * ${double(Math.PI / 180)})`),
  ofDouble(
    'rint',
    'The nearest whole number as a double, halves going to the even one.',
    (x) => `(CASE WHEN abs(${x} - trunc(${x})) = 0.5 THEN round(${x} / 2) * 2 ELSE round(${x}) END)`,
  ),
  {
    ...ofDouble('signum', '-1, 0 or 1 as the number or interval is negative, zero or positive.', signSql, [
      DOUBLE,
      ANY_YEAR_MONTH,
      ANY_DAY_TIME,
    ]),
    aliases: ['sign'],
  },
  scalar({
    name: 'power',
    aliases: ['pow'],
    doc: 'The first number to the power of the second.',
    args: { col1: DOUBLE, col2: DOUBLE },
    resolve: ofTwoDoubles(powerSql),
  }),
  scalar({
    name: 'atan2',
    doc: 'The angle, in radians, of the point with this y and this x.',
    args: { col1: DOUBLE, col2: DOUBLE },
    // Adding zero turns -0.0 into 0.0.
    resolve: ofTwoDoubles(([y, x]) => `atan2(${y} + ${double(0)}, ${x} + ${double(0)})`),
  }),
  scalar({
    name: 'hypot',
    doc: 'The length of the hypotenuse, without overflow on the way.',
    args: { col1: DOUBLE, col2: DOUBLE },
    resolve: ofTwoDoubles(hypotSql),
  }),
  scalar({
    name: 'log',
    doc: 'The logarithm of the second number to the base of the first, or the natural one of a single number.',
    args: { arg1: DOUBLE, arg2: optional(DOUBLE) },
    resolve: (args, call): Scalar => {
      const operands = args.length > 1 ? args : [constant(Math.E, DOUBLE, 'E()'), args[0]];
      return {
        returns: DOUBLE,
        nullable: true,
        operands,
        text: call.text(operands, 'LOG'),
        sql: ([base, x]) => `(CASE WHEN ${base} > 0 AND ${x} > 0 THEN ln(${x}) / ln(${base}) END)`,
      };
    },
  }),
];
