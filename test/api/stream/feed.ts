import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { DataFrame } from 'faisca';
import { newPath } from '../../embedded/files/folder.ts';
import { spark } from '../../session.ts';

/** A folder of JSON files, read as a stream. A field `t` is a time, in seconds. */
export function feed(schema = 'k string, v int, t timestamp', options = {}) {
  const folder = newPath();
  mkdirSync(folder);
  let files = 0;
  return {
    folder,
    frame: spark.readStream.schema(schema).json(folder, options) as DataFrame,
    add(...rows: object[]) {
      writeFileSync(join(folder, '.draft'), rows.map((row) => JSON.stringify(row)).join('\n'));
      renameSync(join(folder, '.draft'), join(folder, `${String(files++).padStart(4, '0')}.json`));
    },
  };
}

export const sorted = (rows: unknown[][]) => rows.toSorted((a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1));

/** Runs a query over what its sources have now, and gives the sorted rows of each batch. */
export async function drain(frame: DataFrame, outputMode = 'append', checkpointLocation?: string) {
  const batches: unknown[][][] = [];
  const query = await frame.writeStream
    .trigger({ availableNow: true })
    .foreachBatch(async (rows) => batches.push(sorted((await rows.collect()).map(Object.values))))
    .start(undefined, { outputMode, checkpointLocation });
  await query.awaitTermination();
  return batches;
}
