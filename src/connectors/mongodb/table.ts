/** A collection, or a pipeline over one, opened for reading. */
import type { Document } from 'mongodb';
import type { Settings } from '../../core/settings.ts';
import { STRING, StructType } from '../../core/types.ts';
import type { ConnectorContext, ConnectorTable } from '../../engine/connector.ts';
import { defaultParallelism, isRemote } from '../../engine/job-settings.ts';
import type { SourceOptions } from '../../engine/options.ts';
import type { Read } from '../../plan/plan.ts';
import { Inference } from './infer.ts';
import { parseDocuments } from './shell-syntax.ts';
import { matchStages, projectStages, rangeStages } from './stages.ts';
import { type Driver, loadDriver, Mongo, mongoOptions, nameOf, TASKS, targetOf } from './target.ts';
import type { Split } from './tasks.entry.ts';

/** By default, inference sees the first documents up to these limits, and the newest. */
const SAMPLE_DOCUMENTS = 100_000;
const SAMPLE_BYTES = 64 << 20;
const NEWEST_DOCUMENTS = 1000;
const PARTITION_MEGABYTES = 64;
const MAX_PARTITIONS = 10_000;

/** The stages that treat each document alone, and so give the same over ranges of the collection. */
const PER_DOCUMENT = /^\$(match|project|addFields|set|unset|unwind|replaceRoot|replaceWith|redact|lookup|graphLookup)$/;

function pipelineOf(driver: Driver, options: SourceOptions): Document[] {
  const name = options.text('pipeline') === undefined ? 'aggregation.pipeline' : 'pipeline';
  let stages: unknown[];
  try {
    stages = [parseDocuments(driver, options.text(name)?.trim() || '[]')].flat();
  } catch (error) {
    return options.invalid(name, `Extended JSON (${(error as Error).message})`);
  }
  const isStage = (stage: unknown): stage is Document =>
    /^\$(?!(out|merge)$)\w+$/.test(Object.keys(stage ?? {}).join());
  return stages.every(isStage) ? stages : options.invalid(name, 'a stage or a list of stages, without $out or $merge');
}

async function inferSchema(
  mongo: Mongo,
  pipeline: readonly Document[],
  options: SourceOptions,
  isLegacy: boolean,
): Promise<StructType> {
  const inference = new Inference(mongo.driver, isLegacy ? new StructType().add('oid', STRING) : STRING);
  /** Tells whether it stopped at a limit. */
  async function look(stages: readonly Document[], maxDocuments: number, maxBytes: number): Promise<boolean> {
    let [documents, bytes] = [0, 0];
    for await (const reply of mongo.documents(stages)) {
      inference.add(reply);
      bytes += reply.bytes.length;
      documents += reply.starts.length;
      if (documents >= maxDocuments || bytes >= maxBytes) return true;
    }
    return false;
  }
  const size = options.count('sampleSize');
  if (size !== undefined) {
    const seesAll = pipeline.length === 0 && size >= (await mongo.collection.estimatedDocumentCount());
    await look(seesAll ? [] : [...pipeline, { $sample: { size } }], Infinity, Infinity);
  } else if ((await look(pipeline, SAMPLE_DOCUMENTS, SAMPLE_BYTES)) && (await canSplit(mongo, pipeline))) {
    await look([{ $sort: { _id: -1 } }, { $limit: NEWEST_DOCUMENTS }, ...pipeline], Infinity, SAMPLE_BYTES);
  }
  return inference.schema();
}

/** A text search must be the first stage. */
async function canSplit(mongo: Mongo, pipeline: readonly Document[]): Promise<boolean> {
  const isPerDocument = pipeline.every(
    (stage) => PER_DOCUMENT.test(Object.keys(stage)[0]) && !JSON.stringify(stage).includes('"$text"'),
  );
  return isPerDocument && (await mongo.info())?.type === 'collection';
}

async function partitionCount(mongo: Mongo, options: SourceOptions, settings: Settings): Promise<number> {
  const megabytes =
    options.count('partitioner.options.partition.size') ?? options.count('partitionerOptions.partitionSizeMB');
  const chosen =
    options.count('partitioner.options.max.number.of.partitions') ??
    options.count('partitionerOptions.numberOfPartitions');
  // Ranges cost the server more than one scan does, which pays only where there are cores to spare.
  const most = isRemote(settings) || megabytes ? MAX_PARTITIONS : defaultParallelism(settings) >> 1;
  if (chosen || most <= 1) return Math.min(chosen ?? 1, MAX_PARTITIONS);
  const shards = await mongo.collection.aggregate([{ $collStats: { storageStats: {} } }]).toArray();
  const bytes = shards.reduce((sum, { storageStats }) => sum + Number(storageStats.size), 0);
  return Math.min(most, Math.ceil(bytes / ((megabytes ?? PARTITION_MEGABYTES) << 20)));
}

export async function openCollection(
  read: Read,
  { settings, signal }: ConnectorContext,
): Promise<ConnectorTable<Split>> {
  const options = mongoOptions('read', read.options, settings);
  const target = targetOf(options);
  const driver = await loadDriver();
  const pipeline = pipelineOf(driver, options);
  if (options.text('mode')) options.choice('mode', ['FAILFAST']);
  const isLegacy = !/^mongodb$|\.connector\./i.test(read.format);
  const isInferred = !read.schema;
  const schema =
    read.schema ?? (await Mongo.using(target, signal, (mongo) => inferSchema(mongo, pipeline, options, isLegacy)));
  return {
    schema,
    description: `MongoDB ${nameOf(target)}`,
    tasks: TASKS,
    async splits({ columns, filters, limit }, context) {
      const isSingle = limit !== undefined || /SinglePartition/i.test(options.text('partitioner') ?? '');
      const ranges = isSingle
        ? [[]]
        : await Mongo.using(target, context.signal, async (mongo) =>
            (await canSplit(mongo, pipeline))
              ? rangeStages(mongo, await partitionCount(mongo, options, settings))
              : [[]],
          );
      const projection = projectStages(schema, columns, isInferred);
      const tail = [
        ...matchStages(driver, filters, schema, isInferred),
        ...(limit ? [{ $limit: limit }] : []),
        ...(projection ?? []),
      ];
      const unread = projection ? [] : schema.fieldNames().filter((_, i) => !columns.includes(i));
      return ranges.map((range) => ({
        target,
        isInferred,
        unread,
        pipeline: driver.BSON.serialize({ stages: [...range, ...pipeline, ...tail] }),
      }));
    },
  };
}
