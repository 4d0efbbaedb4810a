/** Hands the files that a table's log names to the Parquet scan. */
import { SparkError } from '../../core/errors.ts';
import { StructType } from '../../core/types.ts';
import { isInStore } from '../../engine/file-system.ts';
import { readsOnly, type ScanRequest, type SourceFilter } from '../../engine/source-filter.ts';
import type { ParquetTable, TableFile, TableHost } from '../../engine/table-format.ts';
import type { Query } from '../duckdb/query.ts';
import { currentState } from '../files/listing.ts';
import { openFileSet } from '../files/open.ts';
import type { PartitionedFile } from '../files/partitions.ts';
import { cachedFile } from '../files/stores/cache.ts';

function dataFileOf(file: TableFile, query: Query, { settings }: TableHost): PartitionedFile {
  const { location, size, modifiedMs, partition, deletedRows } = file;
  if (isInStore(location)) return { ...cachedFile(file, query, settings), partition, deletedRows };
  const current = currentState({ path: location, size, modifiedMs, version: '', partition, deletedRows });
  if (current?.size === size) return current;
  const problem = current ? 'does not have the size that the log gives' : 'is missing. VACUUM may have removed it';
  const condition = current ? 'FAILED_READ_FILE.NO_HINT' : 'FAILED_READ_FILE.FILE_NOT_EXIST';
  throw new SparkError(condition, `The file ${location} of the table ${problem}.`);
}

function moved(filter: SourceFilter, position: (column: number) => number): SourceFilter {
  if ('filters' in filter) return { ...filter, filters: filter.filters.map((part) => moved(part, position)) };
  return { ...filter, column: position(filter.column) };
}

export async function scanTable(
  table: ParquetTable,
  { columns, filters, limit }: ScanRequest,
  query: Query,
  host: TableHost,
): Promise<string> {
  const { storedSchema: schema, partitionColumns } = table;
  const isOwn = (column: number): boolean => column < schema.fields.length;
  const ownFilters = filters.filter((filter) => readsOnly(filter, isOwn));
  const files = (await table.files(ownFilters, host)).map((file) => dataFileOf(file, query, host));
  const partitionSchema = new StructType(partitionColumns.map((column) => schema.fields[column]));
  // A log names no file in vain, whatever the session says of missing files.
  const options = { ignoremissingfiles: 'false' };
  const read = { kind: 'read', format: 'parquet', paths: [], options, schema } as const;
  const relation = await openFileSet(read, { files, partitionSchema }, { query, settings: host.settings });
  // Files have their partition columns last.
  const names = relation.schema.fieldNames();
  const position = (column: number): number => (isOwn(column) ? names.indexOf(schema.fields[column].name) : column);
  return relation.scan(query, {
    columns: columns.map(position),
    filters: filters.map((filter) => moved(filter, position)),
    limit,
  });
}
