/** The least and greatest values that the log keeps for each file, by which a query skips files. */
import { formatDate } from '../../core/datetime/index.ts';
import type { Datum } from '../../core/datum.ts';
import { isIntegral, isTimestamp } from '../../core/type-traits.ts';
import type { DataType, StructField } from '../../core/types.ts';
import { Decimal } from '../../core/values/decimal.ts';
import { type Bounds, compareDatums } from '../../engine/pruning.ts';
import type { ChunkStatistics, StagedFile } from '../../engine/table-format.ts';
import type { AddFile } from './actions.ts';
import { isoTimestamp, parseValue } from './values.ts';

const INDEXED_COLUMNS = 32;
const PREFIX_LENGTH = 32;
const LAST_CHARACTER = '\u{10FFFF}';
const EXACT_DIGITS = 15;

type ByColumn = Readonly<Record<string, unknown>>;

interface Statistics {
  readonly numRecords?: number;
  readonly minValues?: ByColumn;
  readonly maxValues?: ByColumn;
  readonly nullCount?: ByColumn;
}

/** Floating types have none, since writers disagree on whether the bounds cover NaN. */
function hasBounds(type: DataType): boolean {
  return isIntegral(type) || isTimestamp(type) || ['string', 'date', 'decimal'].includes(type.kind);
}

const parsed = new WeakMap<AddFile, Statistics>();

function statisticsOf(file: AddFile): Statistics {
  if (!parsed.has(file)) {
    try {
      parsed.set(file, Object(JSON.parse(file.stats ?? '{}')));
    } catch {
      // Statistics are optional: without them the file is read.
      parsed.set(file, {});
    }
  }
  return parsed.get(file)!;
}

function readBound(json: unknown, type: DataType): Datum | undefined {
  if (!hasBounds(type) || typeof json !== (isIntegral(type) || type.kind === 'decimal' ? 'number' : 'string'))
    return undefined;
  const value = parseValue(String(json), type);
  // A longer number may have been rounded, by its writer or by JSON.parse.
  const mayBeRounded = typeof json === 'number' && Math.abs(Number(value)) >= 10 ** EXACT_DIGITS;
  return mayBeRounded ? undefined : value;
}

/** `field` has the name that the files use. */
export function boundsOf(file: AddFile, { name, dataType }: StructField): Bounds {
  const { numRecords, minValues, maxValues, nullCount } = statisticsOf(file);
  const nulls = nullCount?.[name];
  let max = readBound(maxValues?.[name], dataType);
  // Writers cut off strings at some length, and timestamps at milliseconds.
  if (typeof max === 'string') max += LAST_CHARACTER.repeat(2);
  else if (max !== undefined && isTimestamp(dataType)) max = (max as bigint) + 1000n;
  const areAllNull = numRecords !== undefined && nulls === numRecords;
  // Some writers count the nulls inside an array or map.
  const counts = dataType.kind !== 'array' && dataType.kind !== 'map';
  return {
    min: readBound(minValues?.[name], dataType),
    max,
    nulls: counts && nulls === 0 ? 'none' : counts && areAllNull ? 'all' : undefined,
  };
}

function extreme(chunks: readonly ChunkStatistics[], side: 'min' | 'max', type: DataType): Datum | undefined {
  const values = chunks
    .filter(({ rows, nulls }) => nulls !== rows)
    .map((chunk) => (chunk[side] === null ? undefined : parseValue(chunk[side], type)));
  if (values.includes(undefined)) return undefined;
  return (values as Datum[]).sort(compareDatums).at(side === 'min' ? 0 : -1);
}

/** Undefined where not every reader would take the bound right. */
function boundJson(value: Datum, side: 'min' | 'max', type: DataType): string | undefined {
  if (type.kind === 'decimal') return new Decimal(value as bigint, type.scale).toString();
  if (isIntegral(type)) return String(value);
  if (typeof value === 'string') {
    const characters = [...value];
    if (characters.length <= PREFIX_LENGTH) return JSON.stringify(value);
    if (characters[PREFIX_LENGTH] === LAST_CHARACTER) return undefined;
    return JSON.stringify(characters.slice(0, PREFIX_LENGTH).join('') + (side === 'max' ? LAST_CHARACTER : ''));
  }
  const zone = type.kind === 'timestamp' ? 'Z' : '';
  const text = type.kind === 'date' ? formatDate(value as number) : isoTimestamp(value as bigint).slice(0, -3) + zone;
  return /^\d{4}-/.test(text) ? `"${text}"` : undefined;
}

/** The JSON is put together by hand, so that long numbers keep their digits. */
export function statisticsJson({ rows, statistics }: StagedFile, stored: readonly StructField[]): string {
  const byColumn = (json: (chunks: readonly ChunkStatistics[], type: DataType) => string | undefined): string => {
    const entries = stored.slice(0, INDEXED_COLUMNS).flatMap(({ name, dataType }) => {
      const value = statistics.has(name) ? json(statistics.get(name)!, dataType) : undefined;
      return value === undefined ? [] : `${JSON.stringify(name)}:${value}`;
    });
    return `{${entries.join(',')}}`;
  };
  const bounds = (side: 'min' | 'max'): string =>
    byColumn((chunks, type) => {
      const value = hasBounds(type) ? extreme(chunks, side, type) : undefined;
      return value === undefined ? undefined : boundJson(value, side, type);
    });
  const nulls = byColumn((chunks) =>
    chunks.some((chunk) => chunk.nulls === null)
      ? undefined
      : String(chunks.reduce((sum, chunk) => sum + chunk.nulls!, 0)),
  );
  return `{"numRecords":${rows},"minValues":${bounds('min')},"maxValues":${bounds('max')},"nullCount":${nulls}}`;
}
