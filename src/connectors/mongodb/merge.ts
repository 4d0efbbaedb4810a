/** Adds the documents of a stage to a collection that exists, as nearly at once as the server allows. */
import type { AnyBulkWriteOperation, ClientSession, Collection, Document } from 'mongodb';
import { SparkError } from '../../core/errors.ts';
import { EXACT_VALUES, type Mongo } from './target.ts';

export interface Merge {
  /** The fields by which a document finds the one that it changes. */
  readonly keys: readonly string[];
  readonly whenMatched: 'fail' | 'replace' | 'merge';
  readonly whenNotMatched: 'insert' | 'discard';
  /** The frame gave no `_id`, so those of the stage are new. */
  readonly hasNewIds: boolean;
}

/** Beyond this, a transaction may outlast the server's limit of a minute, or outgrow its cache. */
const TRANSACTION_DOCUMENTS = 100_000;
const TRANSACTION_BYTES = 32 << 20;
const BULK_OPERATIONS = 1000;
const OLD = 'faisca_old';

const byKeys = (keys: readonly string[], value: (key: string, position: number) => unknown): Document =>
  Object.fromEntries(keys.map((key, position) => [key, value(key, position)]));

const keyFilter = (keys: readonly string[], document: Document): Document =>
  byKeys(keys, (key) => ({ $eq: document[key] }));

export async function hasUniqueIndex(collection: Collection, keys: readonly string[]): Promise<boolean> {
  if (keys.join() === '_id') return true;
  return (await collection.indexes()).some(({ key, unique, partialFilterExpression }) => {
    return (
      unique && !partialFilterExpression && Object.keys(key).length === keys.length && keys.every((name) => name in key)
    );
  });
}

async function checkKeys({ driver }: Mongo, stage: Collection, keys: readonly string[]): Promise<void> {
  if (keys.join() === '_id') return;
  if (await stage.findOne({ $or: keys.map((key) => ({ [key]: null })) })) {
    throw new SparkError('INVALID_UPSERT_KEYS', `A row to upsert has a null in its keys (${keys.join(', ')}).`);
  }
  const counting = [
    { $group: { _id: byKeys(keys, (key) => `$${key}`), rows: { $sum: 1 } } },
    { $match: { rows: { $gt: 1 } } },
    { $limit: 1 },
  ];
  const [repeated] = await stage.aggregate(counting, { allowDiskUse: true }).toArray();
  if (!repeated) return;
  const message = `Several rows to upsert have the keys ${driver.BSON.EJSON.stringify(repeated._id)}. Keep one, as with dropDuplicates.`;
  throw new SparkError('DUPLICATE_UPSERT_KEYS', message);
}

/** Whether documents get their `_id` from the one that they change, or from the server. */
const shedsIds = ({ keys, hasNewIds }: Merge): boolean => hasNewIds && !keys.includes('_id');

function operationOf(staged: Document, merge: Merge): AnyBulkWriteOperation {
  if (merge.whenMatched === 'fail') return { insertOne: { document: staged } };
  const { _id, ...rest } = staged;
  const document = shedsIds(merge) ? rest : staged;
  const match = { filter: keyFilter(merge.keys, staged), upsert: merge.whenNotMatched === 'insert' };
  return merge.whenMatched === 'replace'
    ? { replaceOne: { ...match, replacement: document } }
    : { updateOne: { ...match, update: { $set: document } } };
}

async function writeEach(
  target: Collection,
  documents: AsyncIterable<Document>,
  operation: (document: Document) => AnyBulkWriteOperation,
  session?: ClientSession,
): Promise<void> {
  const operations: AnyBulkWriteOperation[] = [];
  for await (const document of documents) {
    if (operations.push(operation(document)) === BULK_OPERATIONS)
      await target.bulkWrite(operations.splice(0), { session });
  }
  if (operations.length > 0) await target.bulkWrite(operations, { session });
}

async function fitsTransaction(mongo: Mongo, stage: Collection): Promise<boolean> {
  const { setName, msg } = await mongo.db.command({ hello: 1 });
  if (!setName && msg !== 'isdbgrid') return false;
  if ((await stage.estimatedDocumentCount()) > TRANSACTION_DOCUMENTS) return false;
  const [total] = await stage.aggregate([{ $group: { _id: 0, bytes: { $sum: { $bsonSize: '$$ROOT' } } } }]).toArray();
  return (total?.bytes ?? 0) <= TRANSACTION_BYTES;
}

/** Notes, for each staged document, its keys and the document that has them now. */
async function writeJournal(
  stage: Collection,
  target: Collection,
  journal: Collection,
  { keys }: Merge,
): Promise<void> {
  const [first, ...others] = keys;
  const sameKeys = { $and: others.map((key, i) => ({ $eq: [`$${key}`, `$$key${i}`] })) };
  const rest = others.length > 0 && {
    let: Object.fromEntries(others.map((key, i) => [`key${i}`, `$${key}`])),
    pipeline: [{ $match: { $expr: sameKeys } }],
  };
  await stage
    .aggregate([
      { $project: byKeys(keys, () => 1) },
      { $lookup: { from: target.collectionName, localField: first, foreignField: first, ...rest, as: OLD } },
      { $out: journal.collectionName },
    ])
    .toArray();
}

/** In reverse, so that each step restores a state that the unique indexes have allowed. */
function undo(journal: Collection, target: Collection, { keys, whenMatched }: Merge): Promise<void> {
  const entries = journal
    .find(whenMatched === 'fail' ? { [`${OLD}.0`]: { $exists: false } } : {}, EXACT_VALUES)
    .sort({ $natural: -1 });
  return writeEach(target, entries, (entry) => {
    const [old] = entry[OLD] ?? [];
    return old
      ? { replaceOne: { filter: keyFilter(['_id'], old), replacement: old } }
      : { deleteOne: { filter: keyFilter(keys, entry) } };
  });
}

/** `spare` names a collection that the caller drops. */
export async function mergeStage(mongo: Mongo, stage: Collection, spare: Collection, merge: Merge): Promise<void> {
  const { client, collection: target } = mongo;
  const { keys, whenMatched, whenNotMatched } = merge;
  const copyEach = (session?: ClientSession): Promise<void> =>
    writeEach(target, stage.find({}, EXACT_VALUES), (document) => operationOf(document, merge), session);
  await checkKeys(mongo, stage, keys);
  if (await fitsTransaction(mongo, stage))
    return client.withSession((session) => session.withTransaction(() => copyEach(session)));

  const changesNothing = merge.hasNewIds && whenMatched === 'fail';
  if (!changesNothing) await writeJournal(stage, target, spare, merge);
  try {
    if (!(await hasUniqueIndex(target, keys))) return await copyEach();
    // The server finishes this one operation even if the writer is killed.
    const $merge = { into: target.collectionName, on: keys, whenMatched, whenNotMatched };
    await stage.aggregate([...(shedsIds(merge) ? [{ $unset: '_id' }] : []), { $merge }]).toArray();
  } catch (error) {
    // Only a refusal is known to have ended the operation.
    if (error instanceof mongo.driver.MongoServerError) await undo(changesNothing ? stage : spare, target, merge);
    throw error;
  }
}
