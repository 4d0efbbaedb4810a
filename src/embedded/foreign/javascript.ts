/** Runs the JavaScript functions of a plan on the executors. Rows pass through the driver only as bytes. */
import { schemaOf } from '../../analyzer/frame.ts';
import type { Foreign, Selection } from '../../analyzer/logical.ts';
import type { Batch, Vector } from '../../core/batch/batch.ts';
import { decodeBatch, encodeBatch } from '../../core/batch/serialize.ts';
import { StructField, StructType } from '../../core/types.ts';
import type { Dataset } from '../../engine/job.ts';
import { datasetOf } from '../../engine/job-datasets.ts';
import { ForeignFunction } from '../../engine/job-foreign.ts';
import { requestedPartitioning } from '../../engine/job-frames.ts';
import { defaultParallelism } from '../../engine/job-settings.ts';
import type { Udf } from '../../plan/expression.ts';
import type { Execution } from '../execution.ts';
import type { Host } from '../host.ts';
import type { SchedulerOptions } from '../scheduler/scheduler.ts';
import type { ScalarFunction } from './runtime.ts';

/** `inputs` were made for this one run, and are freed after it. */
export async function* datasetBatches(
  host: Host,
  dataset: Dataset,
  schema: StructType,
  options: SchedulerOptions,
  inputs: readonly Dataset[] = [],
): AsyncIterable<Batch> {
  const scheduler = await host.scheduler();
  try {
    for await (const block of scheduler.batchBlocks(dataset, options)) yield decodeBatch(schema, block);
  } finally {
    for (const input of inputs) scheduler.release(input);
  }
}

export function scalar({ payload, name, returnType }: Udf, { host, query, env }: Execution): ScalarFunction {
  const foreign = new ForeignFunction(payload);
  const schema = new StructType([new StructField(name, returnType)]);
  return async (args) => {
    const input = datasetOf('arguments', 1, { kind: 'local', blocks: [args.map(encodeBatch)] });
    const dataset = foreign.over([{ dataset: input, schema: args[0].schema }], schema, env);
    const results = datasetBatches(host, dataset, schema, { signal: query.signal, description: name }, [input]);
    const vectors: Vector[] = [];
    for await (const { columns } of results) vectors.push(columns[0]);
    return vectors;
  };
}

export function mapBatches({ code, inputs }: Foreign, execution: Execution): AsyncIterable<Batch> {
  const { settings } = execution.env;
  const cores = defaultParallelism(settings);
  const selections = new Map<Dataset, Selection>();
  const sources = inputs.map(({ plan, output, keys }, i) => {
    const unresolved = code.inputs[i].plan;
    const partitions = requestedPartitioning(unresolved).partitions ?? cores;
    const dataset = datasetOf('DataFrame', partitions, { kind: 'frame', plan: unresolved });
    const selection = { plan, output: [...(keys ?? []), ...output] };
    selections.set(dataset, selection);
    return { dataset, schema: schemaOf(selection.output), keyColumns: keys?.length };
  });
  const dataset = new ForeignFunction(code.payload).over(sources, code.schema, { settings, shuffleInto: cores });
  const readFrame = (frame: Dataset): AsyncIterable<Batch> => execution.stream(selections.get(frame)!);
  const options = { signal: execution.query.signal, description: 'DataFrame function', readFrame };
  return datasetBatches(execution.host, dataset, code.schema, options, [...selections.keys()]);
}
