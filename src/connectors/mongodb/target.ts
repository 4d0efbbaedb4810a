/** Which collection the options mean, and a connection to it. No message here quotes a URI, since it may hold a password. */
import { unescape as decoded } from 'node:querystring';
import { setImmediate } from 'node:timers/promises';
import type { AggregateOptions, Collection, CollectionInfo, Db, Document, MongoClient } from 'mongodb';
import { SparkError } from '../../core/errors.ts';
import type { Settings } from '../../core/settings.ts';
import type { TaskModule } from '../../engine/connector.ts';
import { optionalPackage } from '../../engine/connector-package.ts';
import { SourceOptions } from '../../engine/options.ts';
import type { Options } from '../../plan/plan.ts';

import { type Reply, replyOf } from './bson.ts';

export type Driver = typeof import('mongodb');

export const TASKS: TaskModule = { specifier: '#dist/connectors/mongodb/tasks.entry.js', packages: ['mongodb'] };

/** Reads values so that writing them again gives the same BSON. */
export const EXACT_VALUES = { promoteValues: false, bsonRegExp: true } as const;

export function loadDriver(): Promise<Driver> {
  return optionalPackage('MongoDB', TASKS.packages, () => import('mongodb'));
}

const PREFIXES = {
  read: ['spark.mongodb.', 'spark.mongodb.input.', 'spark.mongodb.read.'],
  write: ['spark.mongodb.', 'spark.mongodb.output.', 'spark.mongodb.write.'],
};

/** The session's settings under the options, each with or without its prefix. The more specific wins. */
export function mongoOptions(use: keyof typeof PREFIXES, options: Options, settings: Settings): SourceOptions {
  const under = (entries: [string, string][], prefix: string): [string, string][] =>
    entries
      .filter(([key]) => key.startsWith(prefix))
      .map(([key, value]) => [
        key
          .slice(prefix.length)
          .toLowerCase()
          .replace(/^connection\.uri$/, 'uri'),
        value,
      ]);
  const inherited = PREFIXES[use].flatMap((prefix) => under(settings.entries(), prefix));
  const own = [...PREFIXES[use], ''].flatMap((prefix) => under(Object.entries(options), prefix));
  return new SourceOptions(Object.fromEntries([...inherited, ...own]));
}

export interface Target {
  readonly uri: string;
  /** Free of secrets. */
  readonly hosts: string;
  readonly database: string;
  readonly collection: string;
}

/** The options that are also parameters of a URI, by their names there. */
const URI_OPTIONS = {
  readPreference: 'readPreference.name',
  readConcernLevel: 'readConcern.level',
  w: 'writeConcern.w',
  journal: 'writeConcern.journal',
  wTimeoutMS: 'writeConcern.wTimeoutMS',
};

const invalid = (problem: string): SparkError =>
  new SparkError('INVALID_OPTION_VALUE', `The format mongodb ${problem}.`);

/** As with Spark's connector, the URI's path may name a database and, after a dot, a collection. */
export function targetOf(options: SourceOptions): Target {
  const form = /^(mongodb(?:\+srv)?:\/\/(?:[^/?@]*@)?([^/?@]+))(?:\/([^.?@]*)(?:\.([^?@]*))?)?(?:\?(.*))?$/s;
  const [, server, hosts, path = '', ownCollection = '', query] = form.exec(options.text('uri')?.trim() ?? '') ?? [];
  if (!server) {
    throw invalid(
      'needs the option connection.uri, such as mongodb://host:27017, with special characters of a password percent-encoded',
    );
  }
  const database = options.text('database') ?? decoded(path);
  const collection = options.text('collection') ?? decoded(ownCollection);
  if (!database || !collection) throw invalid('needs the options database and collection');
  const parameters = Object.entries(URI_OPTIONS).flatMap(([parameter, option]) => {
    const value = options.text(option);
    return value === undefined ? [] : `${parameter}=${encodeURIComponent(value)}`;
  });
  const uri = `${server}/${path}?${[query ?? [], parameters].flat().join('&')}`.replace(/\?$/, '');
  return { uri, hosts, database, collection };
}

export function nameOf({ hosts, database, collection }: Target): string {
  return `mongodb://${hosts}/${database}.${collection}`;
}

const REPLY_DOCUMENTS = 8192;
/** The driver's own 30 seconds are a long wait for a mistyped port. */
const FIND_SERVER_MILLISECONDS = 10_000;

export class Mongo {
  readonly driver: Driver;
  readonly client: MongoClient;
  readonly db: Db;
  readonly collection: Collection;
  readonly #target: Target;
  readonly #signal?: AbortSignal;

  /** The caller closes it, and passes its failures through `failure`. */
  static async open(target: Target, signal?: AbortSignal): Promise<Mongo> {
    const driver = await loadDriver();
    try {
      return new Mongo(driver, target, signal);
    } catch (error) {
      const { message } = error as Error;
      throw invalid(`cannot use this connection.uri or name${message.includes('://') ? '' : `: ${message}`}`);
    }
  }

  static async using<T>(
    target: Target,
    signal: AbortSignal | undefined,
    work: (mongo: Mongo) => Promise<T>,
  ): Promise<T> {
    const mongo = await Mongo.open(target, signal);
    try {
      signal?.throwIfAborted();
      return await work(mongo);
    } catch (error) {
      throw mongo.failure(error);
    } finally {
      await mongo.close();
    }
  }

  private constructor(driver: Driver, target: Target, signal?: AbortSignal) {
    const patience = /serverSelectionTimeoutMS=/i.test(target.uri)
      ? {}
      : { serverSelectionTimeoutMS: FIND_SERVER_MILLISECONDS };
    this.driver = driver;
    this.client = new driver.MongoClient(target.uri, { ...patience, forceServerObjectId: true });
    this.db = this.client.db(target.database);
    this.collection = this.db.collection(target.collection);
    this.#target = target;
    this.#signal = signal;
    signal?.addEventListener('abort', this.close);
  }

  /** Missing where the collection does not exist. */
  async info(): Promise<CollectionInfo | undefined> {
    const [found] = await this.db.listCollections({ name: this.#target.collection }, { nameOnly: false }).toArray();
    return found;
  }

  failure(error: unknown): SparkError {
    const signal = this.#signal;
    if (signal?.aborted)
      return new SparkError('OPERATION_CANCELED', 'The query was canceled.', { cause: signal.reason });
    if (error instanceof SparkError) return error;
    const { message } = error as Error;
    const { MongoNetworkError, MongoServerSelectionError } = this.driver;
    if (error instanceof MongoNetworkError || error instanceof MongoServerSelectionError) {
      return new SparkError('FAILED_MONGODB.CONNECTION', `Could not reach ${nameOf(this.#target)}: ${message}`);
    }
    return new SparkError('FAILED_MONGODB.UNCLASSIFIED', `${nameOf(this.#target)} failed: ${message}`);
  }

  readonly close = (): Promise<void> => {
    this.#signal?.removeEventListener('abort', this.close);
    return this.client.close().catch(() => {});
  };

  /** The documents as BSON, a reply at a time. The server works on the next while the caller decodes this one. */
  async *documents(pipeline: readonly Document[], options: AggregateOptions = {}): AsyncIterable<Reply> {
    const cursor = this.collection.aggregate([...pipeline], {
      allowDiskUse: true,
      batchSize: REPLY_DOCUMENTS,
      ...options,
      raw: true,
    });
    try {
      for (let more = cursor.hasNext(); await more; ) {
        // Asking the cursor for each document would parse them all, which takes longer than the whole of our decoding.
        const { documents } = cursor as unknown as { documents: { toBytes(): Buffer; clear(): void } };
        const reply = replyOf(documents.toBytes());
        documents.clear();
        more = cursor.hasNext();
        more.catch(() => {});
        await setImmediate();
        yield reply;
      }
      this.#signal?.throwIfAborted();
    } finally {
      await cursor.close().catch(() => {});
    }
  }
}
