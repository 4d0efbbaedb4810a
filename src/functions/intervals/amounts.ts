/** Sums, multiples and fractions of intervals. */
import { fitsLong, MICROS_PER_DAY } from '../../core/datetime/calendar.ts';
import type { CalendarParts } from '../../core/datetime/interval-text.ts';
import type { Datum } from '../../core/datum.ts';
import { SparkError } from '../../core/errors.ts';
import { isFloating } from '../../core/type-traits.ts';
import { BIGINT, type DataType, INT } from '../../core/types.ts';
import { divideHalfUp } from '../../core/values/decimal.ts';
import { saturated } from '../cast/exact.ts';
import type { RowCallback } from '../sql/context.ts';
import { sqlType } from '../sql/dialect.ts';
import type { Operand } from '../sql/emitter.ts';
import { where } from '../sql/row-sql.ts';

/** An operation's meaning, and SQL for the rows that are far from overflow. */
export interface Operation {
  readonly run: RowCallback;
  readonly shortcut?: (operands: readonly Operand[]) => (slow: string) => string;
}

function overflow(condition: string): SparkError {
  return new SparkError(condition, 'The result is too large for an interval.');
}

/** The `Datum` of a year-month or day-time interval with this many months or microseconds. */
export function intervalAmount(
  amount: bigint,
  type: DataType,
  condition = 'INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION',
): Datum {
  if (BigInt.asIntN(type.kind === 'yearMonth' ? 32 : 64, amount) !== amount) throw overflow(condition);
  return type.kind === 'yearMonth' ? Number(amount) : amount;
}

/** A calendar interval whose parts wrap around where they overflow, unless `strict`. */
export function calendarInterval(months: bigint, days: bigint, micros: bigint, strict: boolean): CalendarParts {
  const [wholeMonths, wholeDays] = [BigInt.asIntN(32, months), BigInt.asIntN(32, days)];
  if (strict && (wholeMonths !== months || wholeDays !== days || !fitsLong(micros)))
    throw overflow('ARITHMETIC_OVERFLOW');
  return [Number(wholeMonths), Number(wholeDays), BigInt.asIntN(64, micros)];
}

function isSafe(amount: string, type: DataType): string {
  return `abs(${amount}) < ${type.kind === 'yearMonth' ? '2e9' : '9e18'}`;
}

export function sumOf(operator: '+' | '-', type: DataType, strict: boolean): Operation {
  const sum = (a: number | bigint, b: number | bigint): bigint =>
    operator === '+' ? BigInt(a) + BigInt(b) : BigInt(a) - BigInt(b);
  if (type.kind === 'interval')
    return { run: (a, b) => calendarInterval(sum(a[0], b[0]), sum(a[1], b[1]), sum(a[2], b[2]), strict) };
  return {
    run: (a, b) => intervalAmount(sum(a, b), type),
    shortcut: ([a, b]) => where(isSafe(`CAST(${a} AS DOUBLE) ${operator} ${b}`, type), `(${a} ${operator} ${b})`),
  };
}

function checkDivisor(divisor: number | bigint): void {
  if (Number(divisor) !== 0) return;
  throw new SparkError(
    'INTERVAL_DIVIDED_BY_ZERO',
    'An interval was divided by zero. Use try_divide to get NULL for that.',
  );
}

function scaleByFloating(operator: '*' | '/', type: DataType): Operation {
  return {
    run: (amount: number | bigint, factor: number) => {
      if (operator === '/') checkDivisor(factor);
      const exact = operator === '*' ? Number(amount) * factor : Number(amount) / factor;
      if (!Number.isFinite(exact)) throw overflow('INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION');
      return intervalAmount(BigInt(Math.sign(exact) * Math.round(Math.abs(exact))), type);
    },
    shortcut: ([amount, factor]) => {
      const exact = `CAST(${amount} AS DOUBLE) ${operator} CAST(${factor} AS DOUBLE)`;
      return where(`${factor} <> 0 AND ${isSafe(exact, type)}`, `CAST(round(${exact}) AS ${sqlType(type)})`);
    },
  };
}

/** A year-month or day-time interval times or over a number. Halves round away from zero. */
export function scaleOf(operator: '*' | '/', type: DataType, factorType: DataType): Operation {
  if (isFloating(factorType)) return scaleByFloating(operator, type);
  const one = 10n ** BigInt(factorType.kind === 'decimal' ? factorType.scale : 0);
  const run = (amount: number | bigint, factor: number | bigint): Datum => {
    if (operator === '*') return intervalAmount(divideHalfUp(BigInt(amount) * BigInt(factor), one), type);
    checkDivisor(factor);
    return intervalAmount(divideHalfUp(BigInt(amount) * one, BigInt(factor)), type);
  };
  if (factorType.kind === 'decimal') return { run };
  const shortcut: Operation['shortcut'] = ([a, n]) =>
    operator === '*'
      ? where(isSafe(`CAST(${a} AS DOUBLE) * ${n}`, type), `CAST(CAST(${a} AS BIGINT) * ${n} AS ${sqlType(type)})`)
      : where(`${n} BETWEEN 1 AND 1000000000`, `CAST(${a} // ${n} + (${a} % ${n}) * 2 // ${n} AS ${sqlType(type)})`);
  return { run, shortcut };
}

/** A calendar interval times or over a double. A fraction of a month is lost, and one of a day becomes time. */
export function calendarScaleOf(operator: '*' | '/', strict: boolean): Operation {
  const whole = (value: number): bigint => saturated(value, strict ? BIGINT : INT);
  return {
    run: (interval: CalendarParts, factor: number) => {
      if (operator === '/' && factor === 0 && !strict) return null;
      if (operator === '/') checkDivisor(factor);
      const [months, days, micros] = interval.map((part) =>
        operator === '*' ? Number(part) * factor : Number(part) / factor,
      );
      const time = micros + MICROS_PER_DAY * (days - Number(whole(days)));
      return calendarInterval(whole(months), whole(days), saturated(Math.round(time), BIGINT), strict);
    },
  };
}
