/** Dates and timestamps to and from counts since 1970. */
import { fitsLong, MICROS_PER_SECOND } from '../../core/datetime/calendar.ts';
import { SparkError } from '../../core/errors.ts';
import { isFloating } from '../../core/type-traits.ts';
import { BIGINT, DATE, INT, TIMESTAMP } from '../../core/types.ts';
import { saturated } from '../cast/exact.ts';
import { exactly, INTEGRAL, NUMERIC } from '../coercion/type-class.ts';
import { type Definition, scalar } from '../definition.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { rowSql, where } from '../sql/row-sql.ts';

const LONG_LIMIT = 2n ** 63n - 1n;

function fromFloating(count: Operand, emit: Emitter): string {
  const convert = (seconds: number): bigint | null =>
    Number.isFinite(seconds) ? saturated(seconds * MICROS_PER_SECOND, BIGINT) : null;
  const native = `make_timestamp(CAST(trunc(CAST(${count} AS DOUBLE) * ${MICROS_PER_SECOND}) AS BIGINT))`;
  return rowSql(emit, [count], TIMESTAMP, convert, where(`abs(${count}) < 9e12`, native));
}

function fromCount(count: Operand, unit: number, emit: Emitter): string {
  if (isFloating(count.type)) return fromFloating(count, emit);
  const scale = count.type.kind === 'decimal' ? count.type.scale : 0;
  const convert = (unscaled: number | bigint): bigint => {
    const [scaled, divisor] = [BigInt(unscaled) * BigInt(unit), 10n ** BigInt(scale)];
    if (scaled % divisor === 0n && fitsLong(scaled / divisor)) return scaled / divisor;
    throw new SparkError('DATETIME_OVERFLOW', 'The number is too large or too precise for a timestamp.');
  };
  if (scale > 6) return rowSql(emit, [count], TIMESTAMP, convert);
  const most = LONG_LIMIT / BigInt(unit) - 1n;
  const micros = `CAST(CAST(${count} AS ${scale > 0 ? 'DECIMAL(19, 6)' : 'BIGINT'}) * ${unit} AS BIGINT)`;
  return rowSql(
    emit,
    [count],
    TIMESTAMP,
    convert,
    where(`${count} BETWEEN -${most} AND ${most}`, `make_timestamp(${micros})`),
  );
}

function conversions(suffix: string, word: string, unit: number): Definition[] {
  const seconds = unit === MICROS_PER_SECOND;
  return [
    scalar({
      name: `timestamp_${suffix}`,
      doc: `The timestamp that is this many ${word} after 1970-01-01 00:00:00 UTC.`,
      args: { col: exactly(seconds ? NUMERIC : INTEGRAL) },
      returns: TIMESTAMP,
      nullable: ([count]) => count.nullable || isFloating(count.type),
      sql: ([count], emit) => fromCount(count, unit, emit),
    }),
    scalar({
      name: `unix_${suffix}`,
      doc: `The whole ${word} since 1970-01-01 00:00:00 UTC.`,
      args: { col: exactly(TIMESTAMP) },
      returns: BIGINT,
      sql: ([timestamp]) => {
        const micros = `epoch_us(${timestamp})`;
        return unit === 1 ? micros : `(${micros} // ${unit} - CAST(${micros} % ${unit} < 0 AS BIGINT))`;
      },
    }),
  ];
}

export const epochs: readonly Definition[] = [
  ...conversions('seconds', 'seconds', MICROS_PER_SECOND),
  ...conversions('millis', 'milliseconds', 1000),
  ...conversions('micros', 'microseconds', 1),
  scalar({
    name: 'date_from_unix_date',
    doc: 'The date that is this many days after 1970-01-01.',
    args: { days: INT },
    returns: DATE,
    sql: ([days]) => `make_date(${days})`,
  }),
  scalar({
    name: 'unix_date',
    doc: 'The days since 1970-01-01.',
    args: { col: exactly(DATE) },
    returns: INT,
    sql: ([date]) => `CAST(${date} - DATE '1970-01-01' AS INTEGER)`,
  }),
];
