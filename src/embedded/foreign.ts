/** Where a plan is cut for code that DuckDB cannot run. Each function gives a SELECT of the needed `columns`, in order. */
import { schemaOf } from '../analyzer/frame.ts';
import type { Foreign, Udfs } from '../analyzer/logical.ts';
import type { Batch } from '../core/batch/batch.ts';
import { sliceBatch } from '../core/batch/reshape.ts';
import { batchSize } from '../core/batch/serialize.ts';
import { StructType } from '../core/types.ts';
import type { RowSource } from '../engine/job.ts';
import { defaultParallelism } from '../engine/job-settings.ts';
import type { Pushed } from '../engine/pushdown.ts';
import { type Attribute, find, references } from '../functions/typed.ts';
import type { External, ForeignCode } from '../plan/plan.ts';
import type { Query } from './duckdb/query.ts';
import type { Execution } from './execution.ts';
import { inParallel } from './foreign/in-parallel.ts';
import type { ForeignRuntime } from './foreign/runtime.ts';
import type { Relation } from './relation.ts';
import type { Session } from './session.ts';

const RUNTIMES: Record<ForeignCode['runtime'], () => Promise<ForeignRuntime>> = {
  js: () => import('./foreign/javascript.ts'),
  python: () => import('./foreign/python/runtime.ts'),
};

function runtimeOf({ runtime }: ForeignCode): Promise<ForeignRuntime> {
  return RUNTIMES[runtime]();
}

function pickColumns({ schema, length, columns }: Batch, positions: readonly number[]): Batch {
  return {
    schema: new StructType(positions.map((i) => schema.fields[i])),
    length,
    columns: positions.map((i) => columns[i]),
  };
}

/** Loads some columns of the batches into the query. */
export async function selectOf(
  query: Query,
  schema: StructType,
  batches: AsyncIterable<Batch>,
  positions: readonly number[],
): Promise<string> {
  if (positions.length === 0) {
    let rows = 0;
    for await (const { length } of batches) rows += length;
    return `SELECT true FROM range(${rows})`;
  }
  async function* narrowed(): AsyncIterable<Batch> {
    for await (const batch of batches) yield pickColumns(batch, positions);
  }
  return `SELECT * FROM ${await query.load(new StructType(positions.map((i) => schema.fields[i])), narrowed())}`;
}

function positionsIn(all: readonly Attribute[], columns: readonly Attribute[]): number[] {
  return columns.map(({ id }) => all.findIndex((attribute) => attribute.id === id));
}

export async function openForeign(node: Foreign, columns: readonly Attribute[], execution: Execution): Promise<string> {
  const batches = (await runtimeOf(node.code)).mapBatches(node, execution);
  return selectOf(execution.query, node.code.schema, batches, positionsIn(node.output, columns));
}

/** Runs start short, which spreads even a few slow calls over the cores, and grow until a task's own cost is lost. */
const FIRST_RUN_ROWS = 32;
const MOST_RUN_ROWS = 1 << 17;
const MOST_RUN_BYTES = 16 << 20;

async function* runsOf(batches: AsyncIterable<Batch>): AsyncIterable<Batch[]> {
  let run: Batch[] = [];
  let [rows, bytes, wanted] = [0, 0, FIRST_RUN_ROWS];
  for await (const whole of batches) {
    for (let start = 0; start < whole.length; ) {
      const batch =
        start === 0 && whole.length <= wanted
          ? whole
          : sliceBatch(whole, start, Math.min(start + wanted, whole.length));
      start += batch.length;
      rows += batch.length;
      bytes += batchSize(batch);
      run.push(batch);
      if (rows < wanted && bytes < MOST_RUN_BYTES) continue;
      yield run;
      [run, rows, bytes, wanted] = [[], 0, 0, Math.min(MOST_RUN_ROWS, Math.ceil(wanted * 1.5))];
    }
  }
  if (run.length > 0) yield run;
}

/** As in Spark, the functions never see the rows that a filter on other columns, or a limit, drops above them. */
export function narrowedUdfs(node: Udfs, columns: readonly Attribute[], pushed: Pushed | undefined): Udfs {
  if (!pushed || node.bindings.some(({ value }) => !value.udf.deterministic)) return node;
  const known = new Set(columns.map(({ id }) => id));
  for (const { attribute } of node.bindings) known.delete(attribute.id);
  let { input } = node;
  for (const condition of pushed.conditions) {
    const isAvailable = references(condition).every(({ id }) => known.has(id));
    if (isAvailable && !find(condition, ({ kind }) => kind === 'subquery'))
      input = { kind: 'filter', input, condition };
  }
  return { ...node, input: pushed.limit === undefined ? input : { kind: 'limit', input, count: pushed.limit } };
}

/** Some of the columns are the functions' results, and the others come from `node.input`. */
export async function openUdfs(node: Udfs, columns: readonly Attribute[], execution: Execution): Promise<string> {
  const isNeeded = ({ id }: Attribute): boolean => columns.some((column) => column.id === id);
  const bindings = node.bindings.filter(({ attribute }) => isNeeded(attribute));
  const results = bindings.map(({ attribute }) => attribute);
  const args = bindings.map(({ value }) => value.args as readonly Attribute[]);
  const passed = columns.filter(({ id }) => !results.some((result) => result.id === id));
  if (bindings.length === 0 && passed.length > 0) return execution.sql({ plan: node.input, output: passed });
  const read = [...new Map([...passed, ...args.flat()].map((column) => [column.id, column])).values()];
  const functions = await Promise.all(
    bindings.map(async ({ value }) => (await runtimeOf(value.udf)).scalar(value.udf, execution)),
  );
  const schema = schemaOf([...read, ...results]);

  async function withResults(run: Batch[]): Promise<Batch[]> {
    const argumentsOf = (i: number): Batch[] => run.map((batch) => pickColumns(batch, positionsIn(read, args[i])));
    const vectors = await Promise.all(functions.map((apply, i) => apply(argumentsOf(i))));
    return run.map(({ length, columns }, b) => ({
      schema,
      length,
      columns: [...columns, ...vectors.map((all) => all[b])],
    }));
  }

  const width = 2 * defaultParallelism(execution.env.settings);
  const batches = inParallel(runsOf(execution.stream({ plan: node.input, output: read })), width, withResults);
  return selectOf(execution.query, schema, batches, positionsIn([...read, ...results], columns));
}

/** The rows of an RDD. A checkpoint's source is a relation already. */
export function openExternal({ source, schema }: External, session: Session): Relation {
  if (!('dataset' in source)) return source as Relation;
  const { dataset } = source as RowSource;
  return {
    schema,
    description: `RDD[${dataset.id}]`,
    async scan(query, { columns }) {
      const { datasetBatches } = await import('./foreign/javascript.ts');
      const options = { signal: query.signal, readFrame: session.readFrame.bind(session) };
      return selectOf(query, schema, datasetBatches(session.host, dataset, schema, options), columns);
    },
  };
}
