/** A write to MongoDB. Each attempt of a task fills a collection of its own, and a commit renames or merges them. */
import { randomBytes } from 'node:crypto';
import type { Collection, CollectionInfo } from 'mongodb';
import { notImplemented, SparkError } from '../../core/errors.ts';
import type { StructType } from '../../core/types.ts';
import type { ConnectorContext, ConnectorWrite } from '../../engine/connector.ts';
import type { SourceOptions } from '../../engine/options.ts';
import type { SaveMode, Write } from '../../plan/command.ts';
import { hasUniqueIndex, type Merge, mergeStage } from './merge.ts';
import { loadDriver, Mongo, mongoOptions, nameOf, TASKS, targetOf } from './target.ts';
import type { Job } from './tasks.entry.ts';

/** A stage's name has the time of its write, and one this old was left by a writer that was killed. */
const STAGE = /^faisca_tmp_(\d{13})_/;
const ABANDONED_MILLISECONDS = 24 * 3600_000;

function mergeOf(mode: SaveMode, options: SourceOptions, schema: StructType): Merge {
  const names = schema.fieldNames();
  const hasNewIds = !names.includes('_id');
  const given = options.list(mode === 'upsert' ? 'keys' : 'idFieldList');
  const keys = given.length > 0 ? given : ['_id'];
  const missing = keys.find((key) => !names.includes(key) || /^\$|\./.test(key));
  if (missing && (mode === 'upsert' || missing !== '_id')) {
    throw new SparkError(
      'INVALID_UPSERT_KEYS',
      `The key '${missing}' should be a column of the frame, with no dot in its name.`,
    );
  }
  if (mode === 'upsert') return { keys, hasNewIds, whenMatched: 'merge', whenNotMatched: 'insert' };
  const usual = options.flag('replaceDocument') === false ? 'update' : 'replace';
  const operation = options.choice('operationType', ['insert', 'replace', 'update']) ?? usual;
  if (missing || operation === 'insert' || options.flag('forceInsert') || mode !== 'append') {
    return { keys: ['_id'], hasNewIds, whenMatched: 'fail', whenNotMatched: 'insert' };
  }
  const whenNotMatched = options.flag('upsertDocument') === false ? 'discard' : 'insert';
  return { keys, hasNewIds, whenMatched: operation === 'update' ? 'merge' : 'replace', whenNotMatched };
}

async function dropStages({ db }: Mongo, prefix: string): Promise<void> {
  for (const { name } of await db.listCollections({ name: STAGE }, { nameOnly: true }).toArray()) {
    const isAbandoned = Date.now() - Number(STAGE.exec(name)![1]) > ABANDONED_MILLISECONDS;
    if (isAbandoned || name.startsWith(prefix)) await db.dropCollection(name);
  }
}

/** Brings the documents of all stages into the first. */
async function gather({ db }: Mongo, [first, ...others]: readonly string[]): Promise<Collection> {
  for (const other of others)
    await db
      .collection(other)
      .aggregate([{ $merge: { into: first, whenMatched: 'fail' } }])
      .toArray();
  return db.collection(first);
}

async function replace({ db, collection }: Mongo, stage: Collection, exists: boolean): Promise<void> {
  const indexes = exists
    ? (await collection.indexes()).filter(({ name, clustered }) => name !== '_id_' && !clustered)
    : [];
  if (indexes.length > 0) await db.command({ createIndexes: stage.collectionName, indexes });
  await stage.rename(collection.collectionName, { dropTarget: exists });
}

async function checkTarget(mongo: Mongo, mode: SaveMode, { keys }: Merge): Promise<CollectionInfo | undefined> {
  const info = await mongo.info();
  if (info && info.type !== 'collection') throw notImplemented(`Writing to a MongoDB ${info.type}`);
  if (mode === 'upsert' && !(info ? await hasUniqueIndex(mongo.collection, keys) : keys.join() === '_id')) {
    throw new SparkError(
      'INVALID_UPSERT_KEYS',
      `The keys (${keys.join(', ')}) match no unique index of the collection.`,
    );
  }
  return info;
}

export async function startMongoWrite(
  write: Write,
  schema: StructType,
  { settings, signal }: ConnectorContext,
): Promise<ConnectorWrite<Job, string> | undefined> {
  const { mode } = write;
  const options = mongoOptions('write', write.options, settings);
  const target = targetOf(options);
  if (write.partitionBy.length > 0) throw notImplemented('partitionBy, for a mongodb write,');
  const merge = mergeOf(mode, options, schema);
  const info = await Mongo.using(target, signal, (mongo) => checkTarget(mongo, mode, merge));
  if (info && mode === 'ignore') return undefined;
  if (info && mode === 'error') {
    throw new SparkError(
      'TABLE_OR_VIEW_ALREADY_EXISTS',
      `${nameOf(target)} exists already. Use the mode append, overwrite, upsert or ignore.`,
    );
  }
  const { BSON } = await loadDriver();
  const prefix = `faisca_tmp_${Date.now()}_${randomBytes(6).toString('hex')}_`;
  // A stage that will take the collection's place has its validator, and any stage compares keys as it does.
  const creation = mode === 'overwrite' ? { ...info?.options } : { collation: info?.options?.collation };
  const convertJson = options.choice('convertJson', ['false', 'true', 'any', 'objectOrArrayOnly']) ?? 'false';
  const job: Job = {
    target,
    prefix,
    creation: BSON.serialize(creation),
    batchSize: options.count('maxBatchSize'),
    ignoreNullValues: options.flag('ignoreNullValues') ?? false,
    convertJson: convertJson === 'true' ? 'any' : convertJson,
  };

  async function publish(mongo: Mongo, stages: readonly string[]): Promise<void> {
    const { db } = mongo;
    const stage =
      stages.length > 0
        ? await gather(mongo, stages)
        : await db.createCollection(`${prefix}empty`, BSON.deserialize(job.creation));
    const exists = (await mongo.info()) !== undefined;
    if (mode === 'overwrite' || mode === 'error' || mode === 'ignore')
      await replace(mongo, stage, exists && mode === 'overwrite');
    else if (exists || merge.whenNotMatched === 'discard')
      await mergeStage(mongo, stage, db.collection(`${prefix}journal`), merge);
    else await replace(mongo, stage, false);
    // The write has happened, and a later one drops what this could not.
    await dropStages(mongo, prefix).catch(() => {});
  }

  return {
    tasks: TASKS,
    job: async () => job,
    async commit(stages) {
      // From here on, stopping would leave more in doubt than finishing.
      await Mongo.using(target, undefined, (mongo) => publish(mongo, stages));
    },
    abort: () => Mongo.using(target, undefined, (mongo) => dropStages(mongo, prefix)),
  };
}
