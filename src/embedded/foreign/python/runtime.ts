/** Runs the Python functions of a plan. Rows go to the workers and come back as Arrow. */
import { schemaOf } from '../../../analyzer/frame.ts';
import type { Foreign } from '../../../analyzer/logical.ts';
import type { Batch, FixedVector } from '../../../core/batch/batch.ts';
import { vectorOf } from '../../../core/batch/build.ts';
import { concatBatches, sliceBatch } from '../../../core/batch/reshape.ts';
import { integerSetting, TIME_ZONE } from '../../../core/settings.ts';
import { StructType, VOID } from '../../../core/types.ts';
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

async function call(
  code: ForeignCode,
  input: StructType,
  batches: readonly Batch[],
  output: StructType,
  { env: { settings }, query: { signal } }: Execution,
): Promise<Batch[]> {
  const timeZone = settings.read(TIME_ZONE);
  const details = { input: input.jsonValue(), timeZone, batchRows: settings.read(BATCH_ROWS) };
  const rows = countable(concatBatches(input, batches));
  const nextInput = async (): Promise<Uint8Array> => encodeArrow(rows.schema, [rows], timeZone);
  const results: Batch[] = [];
  for await (const stream of runInPython(settings, { code, details, nextInput, signal })) {
    for (const batch of decodeArrow(stream, output).batches) results.push(batch);
  }
  return results;
}

export function scalar(udf: Udf, execution: Execution): ScalarFunction {
  const schema = new StructType().add(udf.name, udf.returnType);
  return async (args) => {
    const results = concatBatches(schema, await call(udf, args[0].schema, args, schema, execution));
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

async function* tasksOf(batches: AsyncIterable<Batch>, isGrouped: boolean): AsyncIterable<Batch[]> {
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
  const tasks = tasksOf(execution.stream(input), describedBy(code).shape === 'groups');
  const work = (batches: Batch[]) => call(code, schemaOf(input.output), batches, code.schema, execution);
  return inParallel(tasks, defaultParallelism(execution.env.settings), work);
}
