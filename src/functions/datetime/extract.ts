/** `extract(field FROM source)` for dates, timestamps and intervals. */
import { MICROS_PER_DAY, MICROS_PER_HOUR, MICROS_PER_MINUTE } from '../../core/datetime/calendar.ts';
import { SparkError } from '../../core/errors.ts';
import { isAnsiInterval } from '../../core/type-traits.ts';
import { DATE, DAY_TIME_UNITS, DecimalType, DOUBLE, INT, TINYINT, YEAR_MONTH_UNITS } from '../../core/types.ts';
import type { Call } from '../call.ts';
import { ANY, ANY_TIMESTAMP } from '../coercion/type-class.ts';
import { constant } from '../constant.ts';
import { type Definition, type Scalar, scalar } from '../definition.ts';
import { via } from '../resolve.ts';
import { sqlField, sqlType } from '../sql/dialect.ts';
import { isFoldable, type Typed } from '../typed.ts';
import { clockSql } from './zone-sql.ts';

const SPELLINGS: Readonly<Record<string, string>> = {
  year: 'YEAR Y YEARS YR YRS',
  yearofweek: 'YEAROFWEEK',
  quarter: 'QUARTER QTR',
  month: 'MONTH MON MONS MONTHS',
  weekofyear: 'WEEK W WEEKS',
  day: 'DAY D DAYS',
  dayofweek: 'DAYOFWEEK DOW',
  isodow: 'DAYOFWEEK_ISO DOW_ISO',
  dayofyear: 'DOY',
  hour: 'HOUR H HOURS HR HRS',
  minute: 'MINUTE M MIN MINS MINUTES',
  second: 'SECOND S SEC SECONDS SECS',
};

const SECONDS = new DecimalType(8, 6);

function secondsSql(micros: string): string {
  return `CAST(CAST(${micros} AS DECIMAL(8, 0)) * 0.000001 AS ${sqlType(SECONDS)})`;
}

function ofDatetime(field: string, source: Typed, call: Call): Scalar {
  if (field === 'second') {
    const operands = [call.coerce(source, ANY_TIMESTAMP)];
    return { returns: SECONDS, operands, sql: ([time], emit) => secondsSql(`microsecond(${clockSql(time, emit)})`) };
  }
  if (field !== 'yearofweek' && field !== 'isodow') return via(call.fn(field, source));
  const native = field === 'isodow' ? field : 'isoyear';
  return {
    returns: INT,
    operands: [call.coerce(source, DATE)],
    sql: ([date]) => `CAST(${native}(${date}) AS INTEGER)`,
  };
}

function unitsOf({ type }: Typed): readonly string[] {
  if (type.kind !== 'yearMonth' && type.kind !== 'dayTime') return [...YEAR_MONTH_UNITS, ...DAY_TIME_UNITS];
  return (type.kind === 'dayTime' ? DAY_TIME_UNITS : YEAR_MONTH_UNITS).slice(type.startField, type.endField + 1);
}

function ofInterval(field: string, source: Typed): Scalar | undefined {
  if (!unitsOf(source).includes(field)) return undefined;
  const returns = field === 'second' ? SECONDS : field === 'year' || field === 'day' ? INT : TINYINT;
  return {
    returns,
    operands: [source],
    sql: ([interval]) => {
      const [months, days, micros] = isAnsiInterval(source.type)
        ? [interval, 0, interval]
        : [0, 1, 2].map((index) => sqlField(interval.sql, index));
      if (field === 'second') return secondsSql(`${micros} % ${MICROS_PER_MINUTE}`);
      const amounts: Record<string, string> = {
        year: `${months} // 12`,
        month: `${months} % 12`,
        day: `${days} + ${micros} // ${MICROS_PER_DAY}`,
        hour: `${micros} % ${MICROS_PER_DAY} // ${MICROS_PER_HOUR}`,
        minute: `${micros} % ${MICROS_PER_HOUR} // ${MICROS_PER_MINUTE}`,
      };
      return `CAST(${amounts[field]} AS ${sqlType(returns)})`;
    },
  };
}

function extractField(written: string, source: Typed, call: Call): Scalar {
  const field = Object.keys(SPELLINGS).find((key) => SPELLINGS[key].split(' ').includes(written.toUpperCase()));
  const isInterval = isAnsiInterval(source.type) || source.type.kind === 'interval';
  const result = field && (isInterval ? ofInterval(field, source) : ofDatetime(field, source, call));
  if (result) return { ...result, variant: field };
  throw new SparkError('INVALID_EXTRACT_FIELD', `"${source.text}" has no field \`${written}\` to extract.`);
}

export const extract: Definition = scalar({
  name: 'extract',
  aliases: ['date_part', 'datepart'],
  doc: 'One field, such as YEAR or SECOND, of a date, a timestamp or an interval.',
  args: { field: ANY, source: ANY },
  resolve: ([field, source], call) => {
    if (!isFoldable(field) || (field.type.kind !== 'string' && field.type.kind !== 'void'))
      throw new SparkError('NON_FOLDABLE_ARGUMENT', `The field of \`${call.name}\` must be a constant string.`);
    const name = call.constant(field) as string | null;
    const text = `${call.name}(${field.text}${call.name === 'date_part' ? ',' : ' FROM'} ${source.text})`;
    return { ...(name === null ? via(constant(null, DOUBLE)) : extractField(name, source, call)), text };
  },
});
