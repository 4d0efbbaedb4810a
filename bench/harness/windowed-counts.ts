/** The streaming workloads, which differ only in the size of a batch. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { functions as F, type SparkSession, type StreamingQueryProgress } from 'faisca';
import { startFaisca } from './faisca.ts';
import { type Workload, workload } from './workload.ts';

interface Input {
  readonly rows: number;
  readonly batches: number;
}

/** Starts a query from a new checkpoint, and gives the rows that its first batches put out. */
async function run(spark: SparkSession, { rows, batches }: Input): Promise<number> {
  const checkpointLocation = mkdtempSync(join(tmpdir(), 'faisca-bench-'));
  const query = await spark.readStream
    .format('rate-micro-batch')
    .option('rowsPerBatch', rows)
    .load()
    .withWatermark('timestamp', '10 seconds')
    .groupBy(F.window('timestamp', '10 seconds'), F.expr('value % 1000'))
    .count()
    .writeStream.start(undefined, { format: 'noop', outputMode: 'update', checkpointLocation });
  let reports: StreamingQueryProgress[] = [];
  while (reports.length < batches && !(await query.awaitTermination(0.02))) reports = await query.recentProgress();
  await query.stop();
  rmSync(checkpointLocation, { recursive: true });
  return reports.slice(0, batches).reduce((sum, { stateOperators }) => sum + stateOperators[0].numRowsUpdated, 0);
}

export function windowedCounts(rows: number, batches: number): Workload<Input> {
  return workload({
    summary: `Counts by window and key, checkpointed: ${batches} micro-batches of ${rows.toLocaleString('en')} rows`,
    prepare: async ({ scale }) => ({ rows: Math.max(1000, Math.round(rows * scale)), batches }),
    contestants: {
      async faisca(input) {
        const spark = await startFaisca();
        return [{ name: `${batches} batches`, run: () => run(spark, input) }];
      },
    },
    pyspark: 'windowed_counts.py',
  });
}
