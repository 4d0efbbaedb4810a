/** The stages that a read adds to the user's pipeline. */
import type { Document } from 'mongodb';
import type { Datum } from '../../core/datum.ts';
import type { DataType, StructType } from '../../core/types.ts';
import type { SourceFilter } from '../../engine/source-filter.ts';
import { decimalText } from '../decimal-text.ts';
import type { Driver, Mongo } from './target.ts';

const OPERATORS = { '=': '$eq', '!=': '$ne', '<': '$lt', '<=': '$lte', '>': '$gt', '>=': '$gte' } as const;
const MAX_LISTED_VALUES = 10_000;
const SAMPLES_PER_PARTITION = 10;

/** Any other name would be read as a path or an operator. */
const isPlainName = (name: string): boolean => /^[^$.][^.]*$/.test(name);

/** The stored values that are read as this one, or nothing where they cannot be listed. */
function storedForms(
  { Decimal128, ObjectId }: Driver,
  value: Datum,
  type: DataType,
  isInferred: boolean,
): unknown[] | undefined {
  switch (type.kind) {
    case 'boolean':
    case 'tinyint':
    case 'smallint':
    case 'int':
    case 'bigint':
      return [value];
    // A declared double may be a rounded decimal, and a decimal the shortest text of a double.
    case 'double':
      return isInferred && !Number.isNaN(value) ? [value] : undefined;
    case 'decimal':
      return isInferred && String(value).length <= 34
        ? [Decimal128.fromString(decimalText(value as bigint, type.scale))]
        : undefined;
    case 'timestamp':
    case 'timestamp_ntz': {
      const date = new Date(Number((value as bigint) / 1000n));
      return (value as bigint) % 1000n === 0n && !Number.isNaN(date.getTime()) ? [date] : undefined;
    }
    case 'string': {
      const text = value as string;
      if (/^([[{]|true$|false$|-?\d[\d.e+-]*$)/i.test(text) && !/^(?!\d+$)[\da-f]{24}$/.test(text)) return undefined;
      return /^[\da-f]{24}$/.test(text) ? [text, new ObjectId(text)] : [text];
    }
    default:
      return undefined;
  }
}

/** Keeps at least the documents that the filter keeps. */
function conditionOf(
  driver: Driver,
  filter: SourceFilter,
  schema: StructType,
  isInferred: boolean,
): Document | undefined {
  if ('filters' in filter) {
    const parts = filter.filters.flatMap((each) => conditionOf(driver, each, schema, isInferred) ?? []);
    return parts.length < (filter.kind === 'or' ? filter.filters.length : 1)
      ? undefined
      : { [`$${filter.kind}`]: parts };
  }
  const { name, dataType } = schema.fields[filter.column];
  if (!isPlainName(name)) return undefined;
  const anyOf = (...tests: unknown[]): Document => ({ $or: tests.map((test) => ({ [name]: test })) });
  if (filter.kind === 'isNull') return anyOf(null, { $type: 'undefined' });
  if (!('value' in filter || 'values' in filter)) return anyOf({ $exists: true });
  const values = filter.kind === 'in' ? filter.values : [filter.value];
  const forms = values.map((value) => storedForms(driver, value, dataType, isInferred));
  if (forms.includes(undefined) || values.length > MAX_LISTED_VALUES) return undefined;
  const isEquality = filter.kind === '=' || filter.kind === 'in';
  // A collation may call more strings equal, but it orders them otherwise.
  if (dataType.kind === 'string') return isEquality ? anyOf({ $in: forms.flat() }) : undefined;
  const test = isEquality
    ? { $in: forms.flat() }
    : { [OPERATORS[filter.kind as keyof typeof OPERATORS]]: forms[0]![0] };
  // Spark ranks NaN above all numbers. A number that turned into text is fetched too, to be reported and not skipped.
  return anyOf(
    test,
    { $type: 'string' },
    ...(dataType.kind === 'double' && !isEquality ? [Number.NaN] : []),
    ...(dataType.kind === 'decimal' ? [{ $type: 'double' }] : []),
  );
}

export function matchStages(
  driver: Driver,
  filters: readonly SourceFilter[],
  schema: StructType,
  isInferred: boolean,
): Document[] {
  const $match = conditionOf(driver, { kind: 'and', filters }, schema, isInferred);
  return $match ? [{ $match }] : [];
}

/** A query that takes most columns is after whole documents, so fields that the sample missed are let through. */
export function projectStages(
  schema: StructType,
  columns: readonly number[],
  isInferred: boolean,
): Document[] | undefined {
  const names = schema.fieldNames();
  const isWhole = isInferred && 2 * columns.length > names.length;
  const listed = names.filter((_, i) => columns.includes(i) !== isWhole);
  if (!listed.every(isPlainName)) return undefined;
  if (isWhole) return listed.length > 0 ? [{ $unset: listed }] : [];
  return [{ $project: Object.fromEntries(['_id', ...listed].map((name) => [name, 1])) }];
}

/** One `$match` for each range of `_id`. MongoDB compares only like types, so the first range takes all the others. */
export async function rangeStages({ collection }: Mongo, count: number): Promise<Document[][]> {
  if (count <= 1) return [[]];
  const sampling = [
    { $sample: { size: count * SAMPLES_PER_PARTITION } },
    { $project: { type: { $type: '$_id' } } },
    { $sort: { _id: 1 } },
  ];
  const sample = await collection.aggregate(sampling, { promoteValues: false }).toArray();
  const usual = sample[sample.length >> 1]?.type;
  if (!['objectId', 'string', 'int', 'long', 'date', 'binData'].includes(usual)) return [[]];
  const ids = sample.filter(({ type }) => type === usual).map(({ _id }) => _id);
  const cuts = [
    ...new Set(Array.from({ length: count - 1 }, (_, i) => ids[Math.floor(((i + 1) * ids.length) / count)])),
  ];
  const ranges = cuts.map(($gte, i) => (i + 1 < cuts.length ? { $gte, $lt: cuts[i + 1] } : { $gte }));
  return [{ $not: { $gte: cuts[0] } }, ...ranges].map((_id) => [{ $match: { _id } }]);
}
