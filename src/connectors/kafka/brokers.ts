/** The questions that a read asks of a Kafka cluster. It joins no consumer group. */
import { setTimeout } from 'node:timers/promises';
import type { Admin, BaseOptions, Consumer, fetchV12, GenericError } from '@platformatic/kafka';
import { SparkError } from '../../core/errors.ts';
import type { SourceOptions } from '../../engine/options.ts';
import { badOptions, clientOptions, type Library, loadLibrary, withBrokers } from './client.ts';
import { EARLIEST, LATEST, type Offsets, partitionKey, partitionOfKey } from './offsets.ts';
import { type Bound, subscriptionOf } from './read-options.ts';

export type Fetched = fetchV12.FetchResponsePartition;

const FETCH_BYTES = 4 << 20;
const FETCH_WAIT_MS = 500;
const NO_EPOCH = -1;

export class Brokers {
  readonly options: SourceOptions;
  readonly failsOnDataLoss: boolean;
  readonly #library: Library;
  readonly #settings: BaseOptions;
  readonly #consumer: Consumer;
  readonly #isolationLevel: number;
  #admin: Admin | undefined;

  static async open(options: SourceOptions): Promise<Brokers> {
    return new Brokers(options, await loadLibrary());
  }

  private constructor(options: SourceOptions, library: Library) {
    const isolation = options.choice('kafka.isolation.level', ['read_uncommitted', 'read_committed']);
    this.options = options;
    this.failsOnDataLoss = options.flag('failOnDataLoss') ?? true;
    this.#library = library;
    this.#settings = clientOptions(options);
    this.#consumer = new library.Consumer({ ...this.#settings, groupId: 'faisca' });
    this.#isolationLevel = isolation === 'read_committed' ? 1 : 0;
  }

  /** The keys of the subscribed partitions that exist now. */
  partitions(): Promise<string[]> {
    const subscription = subscriptionOf(this.options);
    if (subscription.kind === 'assign') return Promise.resolve([...subscription.partitions]);
    return withBrokers(this.options, async () => {
      const topics =
        subscription.kind === 'subscribe' ? [...subscription.topics] : await this.#matching(subscription.pattern);
      if (topics.length === 0) return [];
      const metadata = await this.#consumer.metadata({ topics, forceUpdate: true });
      return [...metadata.topics].flatMap(([topic, { partitions }]) =>
        partitions.map((_, index) => partitionKey(topic, index)),
      );
    });
  }

  /** At `EARLIEST`, at `LATEST`, or at a time. It is `LATEST` where no record is that late. */
  offsetsAt(keys: readonly string[], at: number): Promise<Offsets> {
    return withBrokers(this.options, async () => {
      const wanted = keys.map(partitionOfKey);
      const topics = [...new Set(wanted.map(({ topic }) => topic))];
      if (topics.length === 0) return new Map();
      const found = await this.#retrying(() =>
        this.#consumer.listOffsets({ topics, timestamp: BigInt(at), isolationLevel: this.#isolationLevel }),
      );
      return new Map(
        wanted.map(({ topic, partition }, index) => {
          const offset = found.get(topic)?.[partition];
          if (offset === undefined) throw badOptions(`The topic ${topic} has no partition ${partition}.`);
          return [keys[index], Number(offset)];
        }),
      );
    });
  }

  async resolve({ option, isTime, at }: Bound, keys: readonly string[]): Promise<Offsets> {
    if (typeof at !== 'number' && (at.size !== keys.length || !keys.every((key) => at.has(key)))) {
      throw badOptions(`The option ${option} must name exactly the partitions that are read: ${keys.join(', ')}.`);
    }
    const offsets = new Map(keys.map((key) => [key, typeof at === 'number' ? at : at.get(key)!]));
    const lookUp = async (value: number): Promise<[string, number][]> => [
      ...(await this.offsetsAt(
        keys.filter((key) => offsets.get(key) === value),
        value,
      )),
    ];
    const store = async (values: readonly number[]): Promise<void> => {
      for (const [key, offset] of (await Promise.all(values.map(lookUp))).flat()) offsets.set(key, offset);
    };
    if (isTime) await store([...new Set(offsets.values())]);
    const unmatched = isTime && option.startsWith('starting') && keys.find((key) => offsets.get(key) === LATEST);
    if (unmatched && this.options.choice('startingOffsetsByTimestampStrategy', ['error', 'latest']) !== 'latest') {
      throw badOptions(
        `No record of ${unmatched} is as late as ${option}. Set startingOffsetsByTimestampStrategy to latest.`,
      );
    }
    await store([EARLIEST, LATEST]);
    return offsets;
  }

  /**
   * Some record batches from an offset on, or `undefined` where the partition has no such offset. This goes below the
   * library's `fetch`, whose filter lets through the records of an aborted transaction that spans two responses.
   */
  fetch(topic: string, partition: number, offset: number): Promise<Fetched | undefined> {
    const wanted = { partition, fetchOffset: BigInt(offset), partitionMaxBytes: FETCH_BYTES };
    const topics = [
      { topicId: topic, partitions: [{ ...wanted, currentLeaderEpoch: NO_EPOCH, lastFetchedEpoch: NO_EPOCH }] },
    ];
    const attempt = async (): Promise<Fetched | undefined> => {
      const { leader } = (await this.#consumer.metadata({ topics: [topic] })).topics.get(topic)!.partitions[partition];
      const connection = (await this.#consumer.connectToBrokers([leader])).get(leader)!;
      const { api } = this.#library.fetchV12;
      try {
        const response = await api.async(
          connection,
          FETCH_WAIT_MS,
          1,
          FETCH_BYTES,
          this.#isolationLevel,
          0,
          -1,
          topics,
          [],
          '',
        );
        return response.responses[0].partitions[0];
      } catch (error) {
        if ((error as GenericError).findBy?.('apiId', 'OFFSET_OUT_OF_RANGE')) return undefined;
        throw error;
      }
    };
    return withBrokers(this.options, () => this.#retrying(attempt));
  }

  /** Fails, or with `failOnDataLoss` off only warns. */
  dataLoss(condition: string, what: string): void {
    if (!this.failsOnDataLoss) process.emitWarning(`Kafka: ${what} The read goes on without them.`);
    else
      throw new SparkError(
        `KAFKA_DATA_LOSS.${condition}`,
        `${what} Set failOnDataLoss to false to go on without them.`,
      );
  }

  async close(): Promise<void> {
    await Promise.all([this.#consumer.close(), this.#admin?.close()]);
  }

  async #matching(pattern: RegExp): Promise<string[]> {
    this.#admin ??= new this.#library.Admin(this.#settings);
    return (await this.#admin.listTopics()).filter((topic) => pattern.test(topic));
  }

  /** A partition's leader may have moved. */
  async #retrying<T>(request: () => Promise<T>): Promise<T> {
    for (let left = this.#settings.retries as number; ; left--) {
      try {
        return await request();
      } catch (error) {
        if (left <= 0) throw error;
        await setTimeout(this.#settings.retryDelay as number);
        this.#consumer.clearMetadata();
      }
    }
  }
}
