/** The casts between flat types that DuckDB can make by itself, for all rows or for the usual ones. */
import { isFloating, isIntegral, isNumeric } from '../../core/type-traits.ts';
import { type DataType, type DecimalType, MAX_PRECISION } from '../../core/types.ts';
import { roundFloatingSql } from '../math/round-floating.ts';
import { sqlString, sqlType } from '../sql/dialect.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { bitsOf, wrappedSql } from '../sql/integers.ts';
import { FALSE_WORDS, TRUE_WORDS } from './parse.ts';
import { type CastMode, fitsDecimal, wholeDigits } from './rules.ts';

export interface NativeCast {
  readonly sql: string;
  /** It answers for every row. Otherwise its null means that the exact cast must decide. */
  readonly complete?: boolean;
}

const INTEGER_TEXT = '[+-]?[0-9]+';
const DECIMAL_TEXT = `${INTEGER_TEXT}(\\.[0-9]+)?`;
const FLOAT_TEXT = `${DECIMAL_TEXT}([eE][+-]?[0-9]{1,3})?`;

/** The digits of the greatest value of each integral type, by its bits. */
const DIGITS: Readonly<Record<number, number>> = { 8: 3, 16: 5, 32: 10, 64: 19 };

function complete(sql: string): NativeCast {
  return { sql, complete: true };
}

function plain(value: Operand | string, to: DataType): NativeCast {
  return complete(`CAST(${value} AS ${sqlType(to)})`);
}

function attempt(value: Operand | string, to: DataType): string {
  return `TRY_CAST(${value} AS ${sqlType(to)})`;
}

function where(condition: string, sql: string): NativeCast {
  return { sql: `(CASE WHEN ${condition} THEN ${sql} END)` };
}

/** DuckDB reads more than Spark does (`1_000`, `0x10`, `1.5` as an integer), so it only gets the plain spellings. */
function fromString(text: Operand, to: DataType): NativeCast | undefined {
  if (to.kind === 'binary') return complete(`encode(${text})`);
  if (to.kind === 'boolean') {
    const among = (words: string[]): string => `list_contains([${words.map(sqlString).join(', ')}], lower(${text}))`;
    return { sql: `(CASE WHEN ${among(TRUE_WORDS)} THEN true WHEN ${among(FALSE_WORDS)} THEN false END)` };
  }
  if (!isNumeric(to)) return undefined;
  const fractional = isFloating(to) ? FLOAT_TEXT : DECIMAL_TEXT;
  return where(`regexp_full_match(${text}, '${isIntegral(to) ? INTEGER_TEXT : fractional}')`, attempt(text, to));
}

function decimalText(value: Operand, from: DecimalType, mode: CastMode): NativeCast | undefined {
  // DuckDB leaves out the zero before the point where the type has no digit there.
  if (from.scale === MAX_PRECISION) return undefined;
  const padded = wholeDigits(from) > 0 ? value : `CAST(${value} AS DECIMAL(${from.precision + 1},${from.scale}))`;
  const text = `CAST(${padded} AS VARCHAR)`;
  return mode === 'legacy' && from.scale > 6 ? where(`abs(${value}) >= 0.000001`, text) : complete(text);
}

/** Java and DuckDB print the same digits for a float below 10^7 and a double below 2^53. From 10^7 on, Java has an exponent. */
function floatingText(value: Operand): NativeCast {
  const usual = `WHEN abs(${value}) >= 1e-3 AND abs(${value}) < 1e7 OR ${value} = 0 THEN CAST(${value} AS VARCHAR)`;
  // Where a float lies midway between two of the shortest texts, DuckDB prints one more digit, and Java the even one.
  const text = `CAST(${value} AS VARCHAR)`;
  const mayBeMidway = `${value} * 8192 = trunc(${value} * 8192) AND length(${text}) > 8 AND suffix(${text}, '5')`;
  if (value.type.kind === 'float') return { sql: `(CASE WHEN ${mayBeMidway} THEN NULL ${usual} END)` };
  const digits = `replace(CAST(${value} AS VARCHAR), '.', '')`;
  const mantissa = `regexp_replace(${digits}, '^(-?[0-9])([0-9]+?)0*$', '\\1.\\2E')`;
  const exponent = `length(CAST(CAST(trunc(abs(${value})) AS BIGINT) AS VARCHAR)) - 1`;
  return { sql: `(CASE ${usual} WHEN abs(${value}) BETWEEN 1e7 AND 9e15 THEN ${mantissa} || (${exponent}) END)` };
}

function toText(value: Operand, mode: CastMode): NativeCast | undefined {
  const from = value.type;
  if (isIntegral(from) || from.kind === 'boolean') return complete(`CAST(${value} AS VARCHAR)`);
  if (from.kind === 'decimal') return decimalText(value, from, mode);
  if (isFloating(from)) return floatingText(value);
  const decoded = `decode(${value}, 'replace')`;
  return from.kind === 'binary' ? where(`encode(${decoded}) = ${value}`, decoded) : undefined;
}

function toIntegral(value: Operand, to: DataType, mode: CastMode): NativeCast {
  const from = value.type;
  if (isIntegral(from)) {
    if (bitsOf(from) <= bitsOf(to)) return plain(value, to);
    return mode === 'legacy'
      ? complete(wrappedSql(value.sql, to))
      : { sql: attempt(value, to), complete: mode === 'try' };
  }
  if (from.kind === 'decimal' && wholeDigits(from) < DIGITS[bitsOf(to)]) return plain(`trunc(${value})`, to);
  return { sql: attempt(`trunc(${value})`, to) };
}

/** Spark rounds a double's printed digits, where DuckDB would round its binary value. */
function floatingToDecimal(value: Operand, to: DecimalType, emit: Emitter): NativeCast {
  const double = value.type.kind === 'float' ? `CAST(${value} AS DOUBLE)` : value.sql;
  const byText = where(
    `abs(${double}) BETWEEN 1e-4 AND 9e15 OR ${double} = 0`,
    attempt(`CAST(${double} AS VARCHAR)`, to),
  );
  const rounded = roundFloatingSql(double, to.scale, false, emit);
  return rounded ? { sql: `coalesce(${attempt(rounded, to)}, ${byText.sql})` } : byText;
}

function toDecimal(value: Operand, to: DecimalType, mode: CastMode): NativeCast {
  const from = value.type;
  if (fitsDecimal(from, to) || (isIntegral(from) && wholeDigits(to) >= DIGITS[bitsOf(from)])) return plain(value, to);
  return { sql: attempt(value, to), complete: mode !== 'ansi' };
}

function fromNumber(value: Operand, to: DataType, mode: CastMode): NativeCast | undefined {
  const from = value.type;
  if (to.kind === 'boolean') return complete(`(${value} <> 0)`);
  if (isIntegral(to)) return toIntegral(value, to, mode);
  if (to.kind === 'decimal') return toDecimal(value, to, mode);
  if (isFloating(to)) return from.kind === 'double' ? { sql: attempt(value, to) } : plain(value, to);
  if (to.kind !== 'timestamp' || from.kind === 'decimal') return undefined;
  const micros = isFloating(from) ? `trunc(CAST(${value} AS DOUBLE) * 1e6)` : `CAST(${value} AS BIGINT) * 1000000`;
  return where(`${value} BETWEEN -9e12 AND 9e12`, `make_timestamp(CAST(${micros} AS BIGINT))`);
}

function fromTimestamp(value: Operand, to: DataType): NativeCast | undefined {
  const micros = `epoch_us(${value})`;
  if (to.kind === 'double') return { sql: `(CAST(${micros} AS DOUBLE) / 1e6)` };
  if (!isIntegral(to)) return undefined;
  return { sql: attempt(`${micros} // 1000000 - CAST(${micros} % 1000000 < 0 AS INTEGER)`, to) };
}

export function nativeCast(value: Operand, to: DataType, mode: CastMode, emit: Emitter): NativeCast | undefined {
  const from = value.type;
  if (to.kind === 'string') return toText(value, mode);
  if (from.kind === 'string') return fromString(value, to);
  if (isFloating(from) && to.kind === 'decimal') return floatingToDecimal(value, to, emit);
  if (isNumeric(from)) return fromNumber(value, to, mode);
  if (from.kind === 'timestamp') return fromTimestamp(value, to);
  const fromBoolean = from.kind === 'boolean' && (to.kind === 'decimal' ? fitsDecimal(from, to) : isNumeric(to));
  return fromBoolean ? plain(value, to) : undefined;
}
