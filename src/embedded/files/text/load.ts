import type { Batch } from '../../../core/batch/batch.ts';
import { batchOfDatums } from '../../../core/batch/build.ts';
import type { Datum } from '../../../core/datum.ts';
import { INT, StructType } from '../../../core/types.ts';
import type { ScanRequest } from '../../../engine/source-filter.ts';
import { fieldName } from '../../../functions/sql/dialect.ts';
import type { Query } from '../../duckdb/query.ts';
import type { DataFile, FileScan } from '../format.ts';

/** Up to this many rows are read by JavaScript sooner than DuckDB can check a whole file. */
export const FEW_ROWS = 10_000;

export interface RowSource {
  readonly schema: StructType;
  /** The rows of a file in runs, each row with the requested columns. It need not go on after `limit` of them. */
  rows(file: DataFile, limit: number): AsyncIterable<Datum[][]>;
}

/** A scan of rows that JavaScript reads. They go to a table, which spills to disk as it must. */
export async function loadedScan(
  query: Query,
  files: readonly DataFile[],
  request: ScanRequest,
  source: RowSource,
): Promise<FileScan> {
  const schema = new StructType(request.columns.map((column) => source.schema.fields[column])).add('file', INT);
  async function* batches(): AsyncGenerator<Batch> {
    let wanted = request.limit ?? Number.POSITIVE_INFINITY;
    for (const [index, file] of files.entries()) {
      for await (const rows of source.rows(file, wanted)) {
        for (const row of rows) row.push(index);
        yield batchOfDatums(schema, rows);
        wanted -= rows.length;
        if (wanted <= 0) return;
      }
    }
  }
  const columns = request.columns.map((_, i) => fieldName(i));
  return {
    files,
    columns,
    from: `${await query.load(schema, batches())} AS loaded(${[...columns, 'file_index'].join(', ')})`,
  };
}

/** The requested columns of the records that give values, up to `limit` of them. */
export async function* pickRows<T>(
  runs: AsyncIterable<readonly T[]>,
  valuesOf: (record: T) => readonly Datum[] | undefined,
  requested: readonly number[],
  limit: number,
): AsyncGenerator<Datum[][]> {
  let wanted = limit;
  for await (const records of runs) {
    const rows: Datum[][] = [];
    for (let i = 0; i < records.length && rows.length < wanted; i++) {
      const values = valuesOf(records[i]);
      if (values) rows.push(requested.map((column) => values[column]));
    }
    wanted -= rows.length;
    yield rows;
  }
}
