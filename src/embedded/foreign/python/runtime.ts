/** Runs the Python functions of a plan. Rows go to the workers and come back as Arrow. */
import type { Foreign } from '../../../analyzer/logical.ts';
import type { Batch, FixedVector } from '../../../core/batch/batch.ts';
import { vectorOf } from '../../../core/batch/build.ts';
import { concatBatches, sliceBatch } from '../../../core/batch/reshape.ts';
import { integerSetting, TIME_ZONE } from '../../../core/settings.ts';
import { StructType, VOID } from '../../../core/types.ts';
import { requestedPartitioning } from '../../../engine/job-frames.ts';
import { defaultParallelism } from '../../../engine/job-settings.ts';
import type { Udf } from '../../../plan/expression.ts';
import type { ForeignCode } from '../../../plan/plan.ts';
import { decodeArrow, encodeArrow } from '../../../protocol/arrow.ts';
import type { Execution } from '../../execution.ts';
import { inParallel } from '../in-parallel.ts';
import type { ScalarFunction } from '../runtime.ts';
import { describedBy } from './code.ts';
import { runInPython } from './pool.ts';

const BATCH_ROWS = integerSetting('spark.sql.execution.arrow.maxRecordsPerBatch', '10000');
/** The rows of one task. To the function of `mapInPandas`, they are a partition. */
const TASK_ROWS = 1 << 17;

/** Arrow cannot count rows that have no columns. */
function countable(batch: Batch): Batch {
  if (batch.columns.length > 0) return batch;
  const columns = [vectorOf(VOID, new Array(batch.length).fill(null))];
  return { schema: new StructType().add('', VOID), length: batch.length, columns };
}

/** The output of one task, whose input comes in parts. */
async function* call(
  code: ForeignCode & Pick<Udf, 'keywords'>,
  parts: Iterator<readonly Batch[]> | AsyncIterator<readonly Batch[]>,
  output: StructType,
  { env: { settings }, query: { signal } }: Execution,
  partitionId = 0,
): AsyncIterable<Batch> {
  // The first part makes the steps below run, whose own functions must not wait for a worker that this task holds.
  let first: IteratorResult<readonly Batch[]> | undefined = await parts.next();
  if (first.done) return;
  const [{ schema }] = first.value;
  const timeZone = settings.read(TIME_ZONE);
  const details = {
    input: schema.jsonValue(),
    keywords: code.keywords,
    output: output.jsonValue(),
    timeZone,
    partitionId,
    batchRows: settings.read(BATCH_ROWS),
  };
  async function nextInput(): Promise<Uint8Array | undefined> {
    const part = first ?? (await parts.next());
    first = undefined;
    const rows = part.done ? undefined : countable(concatBatches(schema, part.value));
    return rows && encodeArrow(rows.schema, [rows], timeZone);
  }
  try {
    for await (const stream of runInPython(settings, { code, details, nextInput, signal })) {
      yield* decodeArrow(stream, output).batches;
    }
  } finally {
    await parts.return?.();
  }
}

async function callOnce(
  code: ForeignCode,
  input: readonly Batch[],
  output: StructType,
  execution: Execution,
  partitionId?: number,
): Promise<Batch[]> {
  const results: Batch[] = [];
  for await (const batch of call(code, [input].values(), output, execution, partitionId)) results.push(batch);
  return results;
}

export function scalar(udf: Udf, execution: Execution): ScalarFunction {
  const schema = new StructType().add(udf.name, udf.returnType);
  return async (args) => {
    const results = concatBatches(schema, await callOnce(udf, args, schema, execution));
    let end = 0;
    return args.map(({ length }) => {
      end += length;
      return sliceBatch(results, end - length, end).columns[0];
    });
  };
}

/** Where a task may end in a batch: with groups, only before the last one, which the next batch may go on with. */
function cutIn({ columns, length }: Batch, isGrouped: boolean): number {
  if (!isGrouped) return length;
  const groups = (columns[0] as FixedVector).values as Int32Array;
  return groups.indexOf(groups[length - 1]);
}

async function* tasksOf(batches: AsyncIterable<Batch>, isGrouped: boolean): AsyncGenerator<Batch[]> {
  let task: Batch[] = [];
  let rows = 0;
  // A group may be much work, so the first tasks are small enough to spread even a few thousand rows.
  let wanted = isGrouped ? 1 : TASK_ROWS;
  for await (const batch of batches) {
    rows += batch.length;
    const cut = rows < wanted ? 0 : cutIn(batch, isGrouped);
    if (cut > 0) yield [...task, sliceBatch(batch, 0, cut)];
    if (cut > 0) [task, wanted, rows] = [[], Math.min(TASK_ROWS, wanted + rows / 2), batch.length - cut];
    if (cut < batch.length) task.push(sliceBatch(batch, cut));
  }
  if (task.length > 0) yield task;
}

export function mapBatches({ code, inputs: [input] }: Foreign, execution: Execution): AsyncIterable<Batch> {
  const isGrouped = describedBy(code).shape === 'groups';
  const tasks = tasksOf(execution.stream(input), isGrouped);
  const { partitions, keys } = requestedPartitioning(code.inputs[0].plan);
  // After `coalesce(1)` or `repartition(key)`, the function counts on certain rows coming to one call. So all do.
  if (!isGrouped && (partitions === 1 || keys.length > 0)) return call(code, tasks, code.schema, execution);
  const width = defaultParallelism(execution.env.settings);
  let started = 0;
  return inParallel(tasks, width, (batches) => callOnce(code, batches, code.schema, execution, started++));
}
