/** What a task does with MongoDB: read one pipeline, or fill a collection of its own. */
import { randomBytes } from 'node:crypto';
import type { Batch } from '../../core/batch/batch.ts';
import { splitBatch } from '../../core/batch/reshape.ts';
import type { TaskScope } from '../../engine/connector.ts';
import { DocumentDecoder, type Strictness } from './decode.ts';
import { DocumentEncoder, type EncodeOptions } from './encode.ts';
import { EXACT_VALUES, Mongo, type Target } from './target.ts';

export interface Split extends Strictness {
  readonly target: Target;
  /** The BSON of `{ stages }`. */
  readonly pipeline: Uint8Array;
}

export interface Job extends EncodeOptions {
  readonly target: Target;
  /** Begins the name of each stage. */
  readonly prefix: string;
  /** The BSON of the options with which a stage is created. */
  readonly creation: Uint8Array;
  readonly batchSize?: number;
}

/** The server inserts these while the next is encoded. */
const INSERTS_UNDER_WAY = 2;
const INSERT_DOCUMENTS = 1024;

export async function* read(split: Split, { schema, signal }: TaskScope): AsyncIterable<Batch> {
  const mongo = await Mongo.open(split.target, signal);
  try {
    const decoder = new DocumentDecoder(mongo.driver, schema, split);
    const { stages } = mongo.driver.BSON.deserialize(split.pipeline, EXACT_VALUES);
    for await (const documents of mongo.documents(stages)) yield decoder.batchOf(documents);
  } catch (error) {
    throw mongo.failure(error);
  } finally {
    await mongo.close();
  }
}

/** Gives the name of the collection. */
export function stage(job: Job, batches: AsyncIterable<Batch>, { signal }: TaskScope): Promise<string> {
  return Mongo.using(job.target, signal, async ({ driver, db }) => {
    const name = job.prefix + randomBytes(6).toString('hex');
    const collection = await db.createCollection(name, driver.BSON.deserialize(job.creation));
    const encoder = new DocumentEncoder(driver, job);
    const inserts: Promise<unknown>[] = [];
    try {
      for await (const whole of batches) {
        for (const batch of splitBatch(whole, job.batchSize ?? INSERT_DOCUMENTS)) {
          if (batch.length === 0) continue;
          const insert = collection.insertMany(encoder.documentsOf(batch), { ignoreUndefined: true });
          insert.catch(() => {});
          if (inserts.push(insert) > INSERTS_UNDER_WAY) await inserts.shift();
          signal?.throwIfAborted();
        }
      }
      await Promise.all(inserts);
      return name;
    } finally {
      // A late insert would bring a dropped stage back.
      await Promise.allSettled(inserts);
    }
  });
}
