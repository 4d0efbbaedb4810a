/** The WHERE clauses of a read: the query's filters, and the ranges of its partitions. */
import { daysOf, MICROS_PER_DAY, SECONDS_PER_DAY } from '../../core/datetime/calendar.ts';
import { parseDate, parseTimestampNtz, UTC, type Zone } from '../../core/datetime/index.ts';
import type { Datum } from '../../core/datum.ts';
import { SparkError } from '../../core/errors.ts';
import { isNumeric, isTimestamp } from '../../core/type-traits.ts';
import { quoteName } from '../../core/types.ts';
import type { SourceOptions } from '../../engine/options.ts';
import type { SourceFilter } from '../../engine/source-filter.ts';
import type { Column, Dialect } from './dialect.ts';
import { valueText } from './value-text.ts';

const MAX_LISTED_VALUES = 1000;
const MAX_PARTITIONS = 100_000;

/** The first and last years are left out, since PostgreSQL's infinities are read as their ends. */
const isOrdinaryDay = (days: number): boolean => days >= daysOf(2, 1, 1) && days < daysOf(9999, 1, 1);

/** Near a change of the zone's offset, wall clocks are not in the order of their instants. */
function isOrdinaryTimestamp(micros: bigint, zone: Zone): boolean {
  const second = Number(micros / 1_000_000n);
  const margin = 2 * SECONDS_PER_DAY;
  return (
    isOrdinaryDay(Number(micros) / MICROS_PER_DAY) && zone.offsetAt(second - margin) === zone.offsetAt(second + margin)
  );
}

/** Turns filters into SQL that keeps at least their rows. What the database might judge otherwise is left out. */
export class ConditionWriter {
  readonly #dialect: Dialect;
  readonly #columns: readonly Column[];
  readonly #zone: Zone;

  constructor(dialect: Dialect, columns: readonly Column[], zone: Zone) {
    this.#dialect = dialect;
    this.#columns = columns;
    this.#zone = zone;
  }

  all(filters: readonly SourceFilter[]): string[] {
    return filters.flatMap((filter) => this.#condition(filter) ?? []);
  }

  #condition(filter: SourceFilter): string | undefined {
    if ('filters' in filter) {
      const parts = this.all(filter.filters);
      if (parts.length < (filter.kind === 'or' ? filter.filters.length : 1)) return undefined;
      return `(${parts.join(` ${filter.kind.toUpperCase()} `)})`;
    }
    const column = this.#columns[filter.column];
    if (!column.isComparable) return undefined;
    const name = this.#dialect.quote(column.name);
    if (!('value' in filter || 'values' in filter)) return `${name} IS ${filter.kind === 'isNull' ? '' : 'NOT '}NULL`;
    const values = filter.kind === 'in' ? filter.values : [filter.value];
    if (values.length > MAX_LISTED_VALUES) return undefined;
    if (column.type.kind === 'string') return this.#onText(name, filter.kind, values as string[]);
    const literals = values.map((value) => this.#literal(value, column));
    return literals.includes(undefined) ? undefined : comparison(name, filter.kind, literals as string[]);
  }

  /** A collation may call more texts equal, never fewer, so equality can use an index. All else compares bytes. */
  #onText(name: string, kind: SourceFilter['kind'], values: readonly string[]): string | undefined {
    const { text, utf8 } = this.#dialect;
    const fitsAnyCharset = values.every((value) => /^[ -~]*$/.test(value));
    if ((kind === '=' || kind === 'in') && fitsAnyCharset) return comparison(name, kind, values.map(text));
    if (!utf8) return undefined;
    const bytes = (value: string): string => utf8.literal(Buffer.from(value).toString('hex'));
    if (kind !== 'startsWith' && kind !== 'endsWith' && kind !== 'contains') {
      return comparison(utf8.column(name), kind, values.map(bytes));
    }
    const plain = values[0].replace(/[!%_]/g, '!$&');
    const pattern = `${kind === 'startsWith' ? '' : '%'}${plain}${kind === 'endsWith' ? '' : '%'}`;
    return `${utf8.column(name)} LIKE ${bytes(pattern)} ESCAPE '!'`;
  }

  #literal(value: Datum, column: Column): string | undefined {
    const { type } = column;
    const text = (): string => valueText(value, type, column, { zone: this.#zone });
    switch (type.kind) {
      case 'tinyint':
      case 'smallint':
      case 'int':
      case 'bigint':
      case 'decimal':
        return text();
      case 'boolean':
        return column.native === 'bool' ? String(value) : undefined;
      case 'double':
        return Number.isFinite(value) ? (value as number).toExponential() : undefined;
      case 'date':
        return isOrdinaryDay(value as number) ? this.#dialect.moment(text(), column) : undefined;
      case 'timestamp':
      case 'timestamp_ntz':
        return isOrdinaryTimestamp(value as bigint, this.#zone) ? this.#dialect.moment(text(), column) : undefined;
      default:
        return undefined;
    }
  }
}

function comparison(subject: string, kind: SourceFilter['kind'], literals: readonly string[]): string {
  return kind === 'in' ? `${subject} IN (${literals.join(', ')})` : `${subject} ${kind} ${literals[0]}`;
}

function boundOf(name: string, { type }: Column, options: SourceOptions): bigint {
  const text = options.text(name)!.trim();
  if (type.kind === 'date') return BigInt(parseDate(text) ?? options.invalid(name, 'a date'));
  if (isTimestamp(type)) return parseTimestampNtz(text) ?? options.invalid(name, 'a timestamp');
  return /^-?\d+$/.test(text) ? BigInt(text) : options.invalid(name, 'a whole number');
}

/** As in Spark, the bounds only set the stride: the first range is open below and takes the nulls, the last open above. */
export function rangeConditions(dialect: Dialect, column: Column, options: SourceOptions): string[] {
  const { type } = column;
  if (!isNumeric(type) && !isTimestamp(type) && type.kind !== 'date') {
    const message = `The partitionColumn ${quoteName(column.name)} should be a number, date or timestamp, not ${type.sql()}.`;
    throw new SparkError('INVALID_OPTION_VALUE', message);
  }
  const [lower, upper] = [boundOf('lowerBound', column, options), boundOf('upperBound', column, options)];
  if (upper < lower) options.invalid('upperBound', 'no less than lowerBound');
  const wanted = options.integer('numPartitions')!;
  if (wanted < 1 || wanted > MAX_PARTITIONS) options.invalid('numPartitions', `from 1 to ${MAX_PARTITIONS}`);
  const count = Math.min(wanted, Number(upper - lower));
  if (count <= 1) return [];
  const cuts = Array.from({ length: count - 1 }, (_, i) => {
    const cut = lower + ((upper - lower) * BigInt(i + 1)) / BigInt(count);
    if (isNumeric(type)) return String(cut);
    return dialect.moment(valueText(type.kind === 'date' ? Number(cut) : cut, type, column, { zone: UTC }), column);
  });
  const name = dialect.quote(column.name);
  // MySQL's zero date is both null and early, so it too is in the first range alone.
  const later = cuts.map((cut, i) => `${name} >= ${cut}${i + 1 < cuts.length ? ` AND ${name} < ${cuts[i + 1]}` : ''}`);
  return [`${name} < ${cuts[0]} OR ${name} IS NULL`, ...later];
}
