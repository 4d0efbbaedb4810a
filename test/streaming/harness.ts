import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after } from 'node:test';
import { type DStream, Seconds, StreamingContext } from 'faisca/streaming';
import { ManualClock } from 'faisca/testing';
import { spark } from '../session.ts';

export const sc = spark.sparkContext;
export const add = (a: number, b: number) => a + b;

const root = mkdtempSync(join(tmpdir(), 'faisca-dstreams-'));
after(() => rmSync(root, { recursive: true, force: true }));

export const newFolder = () => mkdtempSync(join(root, 'folder-'));

export const sorted = <T>(records: T[]) => records.toSorted((a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1));

/** A job of one-second batches on a manual clock. */
export function newJob({
  checkpoint,
  now = 0,
  context = sc,
}: {
  checkpoint?: string;
  now?: number;
  context?: typeof sc;
} = {}) {
  const clock = new ManualClock(now);
  const ssc = new StreamingContext(context, Seconds(1), { clock });
  if (checkpoint) ssc.checkpoint(checkpoint);
  const run = async (batches: number) => {
    await ssc.start();
    await clock.advance(Seconds(batches));
    await ssc.stop(false);
  };
  return { ssc, clock, run };
}

/** Fills with the sorted records of each of the stream's RDDs. */
export function record<T>(stream: DStream<T>) {
  const batches: T[][] = [];
  stream.foreachRDD(async (rdd) => batches.push(sorted(await rdd.collect())));
  return batches;
}
