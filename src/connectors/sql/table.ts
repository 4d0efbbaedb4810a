/** A table or query of a SQL database, opened for reading. */
import { zoneOf } from '../../core/datetime/index.ts';
import { SparkError } from '../../core/errors.ts';
import { TIME_ZONE } from '../../core/settings.ts';
import { sameType } from '../../core/type-traits.ts';
import { ArrayType, type DataType, StructField, StructType, TIMESTAMP_NTZ } from '../../core/types.ts';
import type { ConnectorContext, ConnectorTable } from '../../engine/connector.ts';
import { SourceOptions } from '../../engine/options.ts';
import { parseSchema, withoutLengthLimits } from '../../parser/index.ts';
import type { Read } from '../../plan/plan.ts';
import { addressOf, serverName } from './address.ts';
import { ConditionWriter, rangeConditions } from './conditions.ts';
import { Database, dialectOf, tasksFor } from './database.ts';
import { type Column, type Dialect, qualified } from './dialect.ts';
import { checkDistinct, findColumn, requireColumn, tableNameOf } from './names.ts';
import { portable, type Split } from './tasks.entry.ts';

const RANGE_OPTIONS = ['partitionColumn', 'lowerBound', 'upperBound'];

const conflict = (message: string): SparkError => new SparkError('INVALID_OPTION_VALUE', message);

/** What follows FROM, and what to call it. */
function sourceOf(options: SourceOptions, dialect: Dialect): { from: string; label: string } {
  const [table, query] = ['dbtable', 'query'].map((name) => options.text(name)?.trim());
  if (!table === !query) throw conflict('A jdbc read needs exactly one of the options dbtable and query.');
  if (query) return { from: `(${query.replace(/;$/, '')}\n) faisca_query`, label: 'query' };
  if (table!.startsWith('(')) return { from: `${table}\n`, label: 'query' };
  return { from: qualified(dialect, tableNameOf(table!, dialect)), label: table! };
}

function withoutZone(type: DataType): DataType {
  if (type.kind === 'array') return new ArrayType(withoutZone(type.elementType));
  return type.kind === 'timestamp' ? TIMESTAMP_NTZ : type;
}

function retyped(column: Column, field: StructField | undefined): Column {
  const type = field && withoutLengthLimits(field.dataType);
  return !type || sameType(type, column.type)
    ? column
    : { ...column, type, isComparable: false, isCustom: true, rounds: false };
}

function columnsOf(found: readonly Column[], options: SourceOptions, schema: StructType | undefined): Column[] {
  checkDistinct(found);
  const custom = options.text('customSchema') ? parseSchema(options.text('customSchema')!).fields : [];
  for (const { name } of custom) requireColumn(found, name, 'in the source of customSchema');
  const prefersNtz = options.flag('preferTimestampNTZ');
  const columns = found
    .map((column) => (prefersNtz && !column.isInstant ? { ...column, type: withoutZone(column.type) } : column))
    .map((column) => retyped(column, findColumn(custom, column.name)));
  return schema?.fields.map((field) => retyped(requireColumn(columns, field.name, 'in the source'), field)) ?? columns;
}

/** One condition for each partition, or none for a single one. */
function partitionConditions(options: SourceOptions, dialect: Dialect, columns: readonly Column[]): string[] {
  const isGiven = (name: string): boolean => options.text(name) !== undefined;
  if (isGiven('predicates')) {
    if (RANGE_OPTIONS.some(isGiven)) throw conflict('Give either predicates or a partitionColumn, not both.');
    const predicates = options.json('predicates');
    const isList =
      Array.isArray(predicates) && predicates.length > 0 && predicates.every((each) => typeof each === 'string');
    return isList ? predicates : options.invalid('predicates', 'a list of conditions');
  }
  if (!RANGE_OPTIONS.some(isGiven)) return [];
  if (![...RANGE_OPTIONS, 'numPartitions'].every(isGiven)) {
    throw conflict('The options partitionColumn, lowerBound, upperBound and numPartitions must be given together.');
  }
  return rangeConditions(dialect, requireColumn(columns, options.text('partitionColumn')!, 'in the source'), options);
}

export async function openSqlTable(read: Read, { settings, signal }: ConnectorContext): Promise<ConnectorTable<Split>> {
  const options = new SourceOptions(read.options);
  const address = addressOf(read.options);
  const dialect = dialectOf(address);
  const { from, label } = sourceOf(options, dialect);
  const prefix = options.text('prepareQuery') ? `${options.text('prepareQuery')}\n` : '';
  const found = await Database.using(address, signal, (database) => database.describe(from, prefix));
  const columns = columnsOf(found, options, read.schema);
  const partitions = partitionConditions(options, dialect, found);
  const fields = columns.map(({ name, type, native }, i) => {
    return new StructField(read.schema?.fields[i].name ?? name, type, true, { jdbcClientType: native });
  });
  return {
    schema: new StructType(fields),
    description: `JDBC ${serverName(address)} ${label}`,
    tasks: tasksFor(address),
    async splits(request) {
      const zone = settings.read(TIME_ZONE);
      const wanted = request.columns.map((i) => columns[i]);
      const list = wanted.map((column) => dialect.selected(dialect.quote(column.name), column)).join(', ') || '1';
      const filters = options.flag('pushDownPredicate') === false ? [] : request.filters;
      const pushed = new ConditionWriter(dialect, columns, zoneOf(zone)).all(filters);
      const limit = options.flag('pushDownLimit') === false ? undefined : request.limit;
      return (partitions.length > 0 ? partitions.map((partition) => [`(${partition}\n)`]) : [[]]).map((own) => {
        const conditions = [...own, ...pushed].join(' AND ');
        const select = `SELECT ${list} FROM ${from}${conditions && ` WHERE ${conditions}`}`;
        const limited = limit === undefined ? select : dialect.limited(select, limit);
        return { address, zone, columns: wanted.map(portable), select: prefix + limited };
      });
    },
  };
}
