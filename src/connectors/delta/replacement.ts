/** Which of a table's rows an overwrite takes away. */
import { batchOfDatums } from '../../core/batch/build.ts';
import { SparkError } from '../../core/errors.ts';
import { INT, StructType } from '../../core/types.ts';
import type { ParquetTable, TableHost } from '../../engine/table-format.ts';
import { parseExpression } from '../../parser/index.ts';
import { column } from '../../plan/build.ts';
import type { Plan } from '../../plan/plan.ts';
import type { AddFile } from './actions.ts';
import { failsTest } from './constraints.ts';
import type { Layout } from './layout.ts';

export interface Replacement {
  /** Those of the files that hold rows to take away. */
  affected(files: readonly AddFile[]): Promise<readonly AddFile[]>;
  /** The rows of affected files that stay. Left out where files go whole. */
  survivors?(files: readonly AddFile[]): Plan;
}

export const EVERYTHING: Replacement = { affected: async (files) => files };

/** No column has this name, since the table could not be written if it did. */
const FILE = 'position of the file';

export function partitionsOf(written: readonly AddFile[], layout: Layout, host: TableHost): Replacement {
  const key = (file: AddFile): string =>
    JSON.stringify(layout.partitionOf(file, host).map((value) => value?.toString()));
  const keys = new Set(written.map(key));
  return { affected: async (files) => files.filter((file) => keys.has(key(file))) };
}

/** One row for each file. */
function partitionRows(files: readonly AddFile[], layout: Layout, host: TableHost): Plan {
  const schema = new StructType(layout.partitionFields).add(FILE, INT);
  const rows = files.map((file, position) => [...layout.partitionOf(file, host), position]);
  return { kind: 'local', schema, batches: [batchOfDatums(schema, rows)] };
}

function dataRows(files: readonly AddFile[], layout: Layout, host: TableHost): Plan {
  const { schema, storedSchema, partitionColumns, description } = layout.table([]);
  const table: ParquetTable = {
    description,
    schema: schema.add(FILE, INT),
    storedSchema: storedSchema.add(FILE, INT),
    partitionColumns: [...partitionColumns, schema.fields.length],
    files: async (filters) =>
      files.flatMap((file, position) => {
        const found = layout.tableFile(file, filters, host);
        return found ? { ...found, partition: [...found.partition, position] } : [];
      }),
  };
  return host.planOf(table);
}

export async function rowsWhere(predicate: string, layout: Layout, host: TableHost): Promise<Replacement> {
  const condition = parseExpression(predicate);
  const matching = (input: Plan): Plan => ({
    kind: 'distinct',
    input: { kind: 'project', input: { kind: 'filter', input, condition }, select: [column(FILE)] },
  });
  await host.schemaOf({ kind: 'filter', input: host.planOf(layout.table([])), condition });
  const isByPartition = await host.schemaOf(matching(partitionRows([], layout, host))).then(
    () => true,
    (error) => (error instanceof SparkError ? false : Promise.reject(error)),
  );
  const rowsOf = isByPartition ? partitionRows : dataRows;
  return {
    affected: async (files) =>
      (await host.rowsOf(matching(rowsOf(files, layout, host)))).map(([at]) => files[at as number]),
    survivors: isByPartition
      ? undefined
      : (files) => ({ kind: 'filter', input: host.planOf(layout.table(files)), condition: failsTest(predicate) }),
  };
}
