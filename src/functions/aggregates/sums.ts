/** Sums and averages. DuckDB adds integers and decimals up in 128 bits, so only the total can overflow. */
import { isAnsiInterval, isIntegral } from '../../core/type-traits.ts';
import { BIGINT, DAY_TIME, type DataType, DecimalType, DOUBLE, TIMESTAMP, YEAR_MONTH } from '../../core/types.ts';
import { decimalSql } from '../arithmetic/decimal.ts';
import { boundedDecimal } from '../arithmetic/decimal-type.ts';
import type { Call } from '../call.ts';
import type { CastMode } from '../cast/index.ts';
import { ANY_DAY_TIME, ANY_YEAR_MONTH, exactly, NUMERIC } from '../coercion/type-class.ts';
import { defaultCastMode } from '../convert.ts';
import { type Aggregate, aggregate, type Definition } from '../definition.ts';
import { sqlType } from '../sql/dialect.ts';
import type { AggregateEmitter, Emitter, Operand } from '../sql/emitter.ts';
import { wrappedSql } from '../sql/integers.ts';
import type { Typed } from '../typed.ts';
import { decimalTotal } from './decimal-total.ts';

const SUMMABLE = [NUMERIC, ANY_YEAR_MONTH, ANY_DAY_TIME, exactly(TIMESTAMP)];

/** Spark averages decimals of up to this many digits as doubles. */
const DIGITS_AVERAGED_AS_DOUBLES = 11;

/** The total in the result's type. */
function narrowed(total: string, type: DataType, mode: CastMode, emit: Emitter): string {
  if (mode === 'legacy' && isIntegral(type)) return wrappedSql(total, type);
  const attempt = `TRY_CAST(${total} AS ${sqlType(type)})`;
  if (mode === 'try' || (mode === 'legacy' && !isAnsiInterval(type))) return attempt;
  const overflow = isAnsiInterval(type) ? 'INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION' : 'ARITHMETIC_OVERFLOW';
  const failure = emit.fail(overflow, `The sum is too large for ${type.sql()}. Use try_sum to get NULL instead.`);
  return `coalesce(${attempt}, CASE WHEN ${total} IS NOT NULL THEN ${failure} END)`;
}

/** Spark adds timestamps up as seconds since the epoch. */
function asNumber(value: Typed, call: Call): Typed {
  return value.type.kind === 'timestamp' ? call.cast(value, DOUBLE) : value;
}

function sum(value: Typed, call: Call, mode: CastMode): Aggregate {
  const { type } = value;
  if (type.kind === 'decimal') {
    const returns = boundedDecimal(type.precision + 10, type.scale);
    const { operands, total } = decimalTotal(value, call, mode);
    return { returns, operands, sql: (values, emit) => narrowed(total(values, emit), returns, mode, emit) };
  }
  if (!isIntegral(type) && !isAnsiInterval(type)) {
    return { returns: DOUBLE, operands: [asNumber(value, call)], sql: (values, emit) => emit.aggregate('sum', values) };
  }
  const returns = isIntegral(type) ? BIGINT : type;
  return { returns, sql: (values, emit) => narrowed(emit.aggregate('sum', values), returns, mode, emit) };
}

export function decimalAverage(total: string, count: string, type: DecimalType, mode: CastMode, emit: Emitter): string {
  const returns = boundedDecimal(type.precision + 4, type.scale + 4);
  if (type.precision <= DIGITS_AVERAGED_AS_DOUBLES) {
    const mean = `(CAST(${total} * ${10 ** type.scale} AS DOUBLE) / ${count} / 1e${type.scale})`;
    return emit.cast(emit.operand(mean, DOUBLE), returns, mode).sql;
  }
  const dividend = emit.operand(total, new DecimalType(38, type.scale));
  const divisor = emit.operand(`CAST(nullif(${count}, 0) AS DECIMAL(19,0))`, new DecimalType(19, 0));
  return decimalSql('/', [dividend, divisor], returns, mode, emit);
}

export function average(value: Typed, call: Call, mode = defaultCastMode(call.env)): Aggregate {
  const { type } = value;
  if (type.kind === 'decimal') {
    const { operands, total } = decimalTotal(value, call, mode);
    return {
      returns: boundedDecimal(type.precision + 4, type.scale + 4),
      operands: [value, ...operands],
      sql: ([counted, ...values], emit) =>
        decimalAverage(total(values, emit), emit.aggregate('count', [counted]), type, mode, emit),
    };
  }
  if (!isAnsiInterval(type))
    return { returns: DOUBLE, operands: [asNumber(value, call)], sql: (values, emit) => meanSql(values[0], emit) };
  const returns = type.kind === 'dayTime' ? DAY_TIME : YEAR_MONTH;
  return {
    returns,
    sql: (values, emit) => {
      const total = `CAST(${narrowed(emit.aggregate('sum', values), returns, mode, emit)} AS HUGEINT)`;
      const count = `nullif(${emit.aggregate('count', values)}, 0)`;
      return `CAST((${total} * 2 + sign(${total}) * ${count}) // (${count} * 2) AS ${sqlType(returns)})`;
    },
  };
}

/** The sum divided by the count, both as doubles. DuckDB's `avg` divides integers with more bits, and rounds twice. */
function meanSql(value: Operand, emit: AggregateEmitter): string {
  if (!isIntegral(value.type)) return emit.aggregate('avg', [value]);
  return `(CAST(${emit.aggregate('sum', [value])} AS DOUBLE) / ${emit.aggregate('count', [value])})`;
}

export const sums: readonly Definition[] = [
  aggregate({
    name: 'sum',
    doc: 'The sum of the values.',
    args: { col: SUMMABLE },
    resolve: ([value], call) => sum(value, call, defaultCastMode(call.env)),
  }),
  aggregate({
    name: 'try_sum',
    doc: 'The sum of the values, or null where it overflows.',
    args: { col: SUMMABLE },
    resolve: ([value], call) => sum(value, call, 'try'),
  }),
  aggregate({
    name: 'avg',
    aliases: ['mean'],
    doc: 'The mean of the values.',
    args: { col: SUMMABLE },
    resolve: ([value], call) => average(value, call),
  }),
  aggregate({
    name: 'try_avg',
    doc: 'The mean of the values, or null where it overflows.',
    args: { col: SUMMABLE },
    resolve: ([value], call) => average(value, call, 'try'),
  }),
];
