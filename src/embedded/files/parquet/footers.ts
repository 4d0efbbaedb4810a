/** The schemas in the footers of Parquet files. */

import { SparkError } from '../../../core/errors.ts';
import { BIGINT, STRING, StructType } from '../../../core/types.ts';
import type { Query } from '../../duckdb/query.ts';
import { type DataFile, shownPath } from '../format.ts';
import { sqlPaths } from '../sql.ts';
import { fetchFiles } from '../stores/cache.ts';
import { parseStoredType, type SparkHint, type StoredField } from './stored-type.ts';

export const SPARK_SCHEMA_KEY = 'org.apache.spark.sql.parquet.row.metadata';

export interface Footer {
  /** Equal for files whose columns are stored alike. */
  readonly signature: string;
  readonly fields: readonly StoredField[];
  /** The names of the fields, at any depth, that have an id. */
  readonly namesById: ReadonlyMap<number, string>;
  readonly sparkSchema?: SparkHint;
}

type Element = [name: string, children: bigint | null, physical: string | null, sql: string, fieldId: bigint | null];

const ELEMENTS = new StructType()
  .add('name', STRING)
  .add('children', BIGINT)
  .add('type', STRING)
  .add('sql', STRING)
  .add('fieldId', BIGINT)
  .add('id', BIGINT);
const SPARK_SCHEMAS = new StructType().add('path', STRING).add('json', STRING);

const FILES_AT_ONCE = 256;
const MAX_REMEMBERED = 4096;
/** By the version of the file. */
const remembered = new Map<string, Footer>();

/** The elements are the schema's tree, depth first. */
function storedFields(elements: readonly Element[]): StoredField[] {
  const fields: StoredField[] = [];
  for (let start = 1, end = 1; start < elements.length; start = end) {
    for (let open = 1; open > 0; open--) open += Number(elements[end++][1] ?? 0);
    const [name, , , sql] = elements[start];
    const leaves = elements.slice(start, end).filter(([, children]) => !children);
    const timestamps = leaves.filter((leaf) => /^TIMESTAMP(\[\])*$/.test(leaf[3]));
    // DuckDB would round a decimal of over 38 digits to a double.
    const rounded = leaves.some((leaf) => leaf[3] === 'DOUBLE' && leaf[2] !== 'DOUBLE');
    fields.push({
      name,
      type: parseStoredType(rounded ? 'DECIMAL OVER 38 DIGITS' : sql, () => timestamps.shift()?.[2] === 'INT96'),
    });
  }
  return fields;
}

function parseHint(json: string | undefined): SparkHint | undefined {
  try {
    return json === undefined ? undefined : JSON.parse(json);
  } catch {
    // Spark too falls back on Parquet's own types.
    return undefined;
  }
}

async function fetchFooters(query: Query, files: readonly DataFile[]): Promise<Footer[]> {
  const paths = sqlPaths(files);
  const [rows, schemas] = await Promise.all([
    query.rows(
      `SELECT name, num_children, type, duckdb_type, CAST(field_id AS BIGINT), column_id FROM parquet_schema(${paths})`,
      ELEMENTS,
    ),
    query.rows(
      `SELECT file_name, try(decode(value)) FROM parquet_kv_metadata(${paths}) WHERE key = '${SPARK_SCHEMA_KEY}'::BLOB`,
      SPARK_SCHEMAS,
    ),
  ]);
  const trees: Element[][] = [];
  for (const row of rows) {
    if (row.pop() === 0n) trees.push([]);
    trees.at(-1)!.push(row as Element);
  }
  const hints = new Map(schemas as [string, string][]);
  const alike = new Map<string, Footer>();
  return trees.map((tree, i) => {
    const signature = tree.slice(1).join('\0');
    const json = hints.get(files[i].path) ?? undefined;
    const footer = alike.get(signature + json) ?? {
      signature,
      fields: storedFields(tree),
      namesById: new Map(tree.flatMap(([name, , , , id]) => (id === null ? [] : [[Number(id), name]]))),
      sparkSchema: parseHint(json),
    };
    alike.set(signature + json, footer);
    return footer;
  });
}

/** Puts DuckDB's complaints about these files into words. */
export function explainParquetErrors(query: Query, files: readonly DataFile[]): void {
  query.explainErrors((message) => {
    if (/^(Out of Memory|Binder|Parser) Error|Permission denied/.test(message)) return undefined;
    const named = files.find(({ path }) => message.includes(`'${path}'`) || message.includes(`"${path}"`));
    const file = shownPath(named ?? files[0]) + (named || files.length === 1 ? '' : ', or one of those read with it,');
    if (named && /No files found|No such file/.test(message)) {
      return new SparkError('FAILED_READ_FILE.FILE_NOT_EXIST', `The file ${file} was removed while it was being read.`);
    }
    if (named && /magic bytes|too small|footer/i.test(message)) {
      return new SparkError(
        'FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER',
        `${file} is not a Parquet file, or is cut short.`,
      );
    }
    if (
      !named &&
      !/^Invalid Error|parquet|MAP_KEY|TProtocol|snappy|zstd|gzip|out of buffer/i.test(message.split('\n')[0])
    )
      return undefined;
    const problem = `The Parquet file ${file} is damaged, or uses a feature that cannot be read.`;
    return new SparkError('FAILED_READ_FILE.NO_HINT', problem, { cause: new Error(message) });
  });
}

export async function readFooters(query: Query, files: readonly DataFile[]): Promise<Footer[]> {
  const footers = new Map(files.map((file) => [file, remembered.get(file.version)]));
  const unknown = files.filter((file) => !footers.get(file));
  await fetchFiles(query, unknown);
  if (unknown.length > 0) explainParquetErrors(query, unknown);
  for (let start = 0; start < unknown.length; start += FILES_AT_ONCE) {
    const some = unknown.slice(start, start + FILES_AT_ONCE);
    for (const [i, footer] of (await fetchFooters(query, some)).entries()) {
      if (remembered.size === MAX_REMEMBERED) remembered.clear();
      remembered.set(some[i].version, footer);
      footers.set(some[i], footer);
    }
  }
  return files.map((file) => footers.get(file)!);
}
