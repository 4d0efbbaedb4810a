import { booleanSetting } from '../../../core/settings.ts';
import { isTimestamp } from '../../../core/type-traits.ts';
import { type DataType, STRING, type StructType, TIMESTAMP } from '../../../core/types.ts';
import type { ScanRequest } from '../../../engine/source-filter.ts';
import type { Query } from '../../duckdb/query.ts';
import { type DataFile, type FileScan, type FileTable, type FormatContext, shownPath } from '../format.ts';
import { sqlPaths } from '../sql.ts';
import { liveRowConditions } from './deleted-rows.ts';
import { explainParquetErrors, type Footer, readFooters } from './footers.ts';
import { mergeTypes } from './merge.ts';
import { ColumnReader } from './read-column.ts';
import { sparkType } from './stored-type.ts';

const MERGE_SCHEMA = booleanSetting('spark.sql.parquet.mergeSchema', 'false');
const BINARY_AS_STRING = booleanSetting('spark.sql.parquet.binaryAsString', 'false');
const INFER_NTZ = booleanSetting('spark.sql.parquet.inferTimestampNTZ.enabled', 'true');

const COMPARISONS = new Set(['=', '<', '<=', '>', '>=']);

async function inferSchema(files: readonly DataFile[], { query, env, options }: FormatContext): Promise<StructType> {
  const adjust = (type: DataType): DataType => {
    if (type.kind === 'binary' && env.settings.read(BINARY_AS_STRING)) return STRING;
    return type.kind === 'timestamp_ntz' && !env.settings.read(INFER_NTZ) ? TIMESTAMP : type;
  };
  const filled = files.filter((file) => file.size > 0);
  const merging = options.flag('mergeSchema') ?? env.settings.read(MERGE_SCHEMA);
  const sources = filled.length === 0 ? files : filled.slice(0, merging ? undefined : 1);
  const footers = await readFooters(query, sources);
  const types = footers.map(({ fields, sparkSchema }, i) =>
    sparkType({ kind: 'struct', fields }, sparkSchema, {
      path: shownPath(sources[i]),
      parseType: env.parseType,
      adjust,
    }),
  );
  return types.reduce((merged, type, i) => mergeTypes(merged, type, shownPath(sources[i]), env)) as StructType;
}

/** A timestamp has to be converted, which hides it from the file's statistics. These conditions are on the stored column. */
function timestampConditions(
  { filters }: ScanRequest,
  storedAt: (column: number) => number,
  { fields }: Footer,
): string[] {
  return filters.flatMap((filter) => {
    if (!COMPARISONS.has(filter.kind) || !('value' in filter)) return [];
    const position = storedAt(filter.column);
    const stored = fields[position]?.type;
    const zoned = stored?.kind === 'leaf' && stored.sql === 'TIMESTAMP WITH TIME ZONE';
    return zoned ? [`c${position} ${filter.kind} make_timestamptz(CAST(${filter.value} AS BIGINT))`] : [];
  });
}

/** DuckDB would cast every file to the types of the first, rounding without a word. So only files that are alike share a scan. */
async function groupAlike(query: Query, files: readonly DataFile[]): Promise<{ footer: Footer; files: DataFile[] }[]> {
  const groups = new Map<string, { footer: Footer; files: DataFile[] }>();
  for (const [i, footer] of (await readFooters(query, files)).entries()) {
    const group = groups.get(footer.signature) ?? { footer, files: [] };
    groups.set(footer.signature, group);
    group.files.push(files[i]);
  }
  return [...groups.values()];
}

export async function openParquet(
  all: readonly DataFile[],
  given: StructType | undefined,
  context: FormatContext,
): Promise<FileTable> {
  const { env, options } = context;
  options.refuse({ datetimeRebaseMode: 'CORRECTED', int96RebaseMode: 'CORRECTED' });
  const schema = given ?? (await inferSchema(all, context));
  const scanAlike = async (
    query: Query,
    files: readonly DataFile[],
    footer: Footer,
    request: ScanRequest,
  ): Promise<FileScan> => {
    const reader = new ColumnReader(shownPath(files[0]), footer.namesById, query, env);
    const columns = request.columns.map((column) =>
      reader.field(footer.fields, schema.fields[column], (at) => `c${at}`),
    );
    const storedAt = (column: number): number => reader.position(footer.fields, schema.fields[column]);
    const where = [...timestampConditions(request, storedAt, footer), ...(await liveRowConditions(query, files))].join(
      ' AND ',
    );
    // Statistics leave NaN out, so that without `can_have_nan` a filter could skip it.
    const source = `read_parquet(${sqlPaths(files)}, hive_partitioning = false, can_have_nan = true)`;
    const aliases = footer.fields.map((_, position) => `c${position}`).join(', ');
    return { files, columns, from: `${source} AS stored(${aliases})${where && ` WHERE ${where}`}` };
  };
  return {
    schema,
    filtersItself: !schema.fields.some(({ dataType }) => isTimestamp(dataType)),
    async scan(query, files, request) {
      const groups = await groupAlike(
        query,
        files.filter((file) => file.size > 0),
      );
      explainParquetErrors(query, files);
      const scans: FileScan[] = [];
      for (const group of groups) scans.push(await scanAlike(query, group.files, group.footer, request));
      return scans;
    },
  };
}
