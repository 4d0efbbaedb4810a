/** A table as the sink of a stream. Each batch is one commit, which records its id, so that none is written twice. */
import { SparkError } from '../../core/errors.ts';
import type { SinkContext, StreamSink } from '../../engine/stream-source.ts';
import type { SaveMode } from '../../plan/command.ts';
import type { Options, Plan } from '../../plan/plan.ts';

export async function openSink(context: SinkContext): Promise<StreamSink> {
  const { outputMode, partitionBy, queryId, schema, engine, signal } = context;
  if (outputMode === 'update')
    throw new SparkError('DELTA_UNSUPPORTED_OUTPUT_MODE', 'A Delta table takes the output modes append and complete.');
  const write = async (input: Plan, mode: SaveMode, own: Options = {}): Promise<void> => {
    const options = { ...context.options, partitionoverwritemode: 'static', ...own };
    await engine.command(
      { kind: 'write', format: 'delta', input, mode, options, partitionBy, target: { kind: 'path' } },
      { signal },
    );
  };
  // This makes the table, or refuses one that does not fit, before the query starts.
  await write({ kind: 'local', schema, batches: [] }, outputMode === 'append' ? 'append' : 'ignore');
  return {
    description: `DeltaSink[${context.options.path}]`,
    async addBatch({ plan, id, count }) {
      const transaction = { txnappid: queryId, txnversion: String(id) };
      if (outputMode === 'complete') await write(plan, 'overwrite', transaction);
      else if (count > 0) await write(plan, 'append', transaction);
    },
  };
}
