/** Leaves out the rows that a table's log marks as deleted. */
import type { Batch } from '../../../core/batch/batch.ts';
import { BIGINT, StructType } from '../../../core/types.ts';
import type { Query } from '../../duckdb/query.ts';
import type { DataFile } from '../format.ts';

const ROWS = new StructType().add('row', BIGINT);
/** A row's number among all the files has its file's index above this. */
const ROWS_PER_FILE = 2n ** 40n;

async function* deletedRows(files: readonly DataFile[]): AsyncIterable<Batch> {
  for (const [index, file] of files.entries()) {
    const first = BigInt(index) * ROWS_PER_FILE;
    const values = (await file.deletedRows?.())?.map((position) => first + position);
    if (values) yield { schema: ROWS, length: values.length, columns: [{ layout: 'fixed', validity: null, values }] };
  }
}

/** Conditions on a scan of exactly these files. */
export async function liveRowConditions(query: Query, files: readonly DataFile[]): Promise<string[]> {
  if (!files.some((file) => file.deletedRows)) return [];
  const table = await query.load(ROWS, deletedRows(files));
  return [`CAST(file_index AS BIGINT) * ${ROWS_PER_FILE} + file_row_number NOT IN (SELECT f0 FROM ${table})`];
}
