/** Sends rows as records, by the columns `topic`, `key`, `value`, `headers` and `partition`. */
import type { MessageToProduce, Producer } from '@platformatic/kafka';
import type { Batch } from '../../core/batch/batch.ts';
import { datumsOf } from '../../core/batch/read.ts';
import type { Datum } from '../../core/datum.ts';
import { SparkError } from '../../core/errors.ts';
import type { StructType } from '../../core/types.ts';
import type { SourceOptions } from '../../engine/options.ts';
import { badOptions, clientOptions, loadLibrary, withBrokers } from './client.ts';
import { HEADERS } from './read-options.ts';

const TYPES = {
  topic: ['string'],
  key: ['string', 'binary', 'void'],
  value: ['string', 'binary', 'void'],
  headers: [HEADERS.simpleString(), 'void'],
  partition: ['int', 'void'],
};

/** Half of what a broker takes in one record batch by default. */
const REQUEST_BYTES = 512 << 10;
const RECORD_OVERHEAD = 24;

/** The position of each column, or -1. */
type Columns = Record<keyof typeof TYPES, number>;

export function columnsToWrite(schema: StructType, options: SourceOptions): Columns {
  const names = schema.fieldNames().map((name) => name.toLowerCase());
  const entries = Object.entries(TYPES).map(([name, allowed]) => {
    const position = name === 'topic' && options.text('topic') ? -1 : names.indexOf(name);
    const type = schema.fields[position]?.dataType.simpleString();
    if (type === undefined || allowed.includes(type)) return [name, position];
    const message = `Kafka takes the column ${name} as ${allowed.slice(0, 2).join(' or ')}, and it is ${type}. Cast it.`;
    throw new SparkError('DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE', message);
  });
  const columns: Columns = Object.fromEntries(entries);
  if (columns.value < 0) throw badOptions('Writing to Kafka needs a column named value.');
  if (columns.topic < 0 && !options.text('topic'))
    throw badOptions('Writing to Kafka needs the option or the column topic.');
  return columns;
}

function bytesOf(datum: Datum | undefined): Buffer | undefined {
  return datum === null || datum === undefined ? undefined : Buffer.from(datum as string);
}

export class RecordWriter {
  readonly #options: SourceOptions;
  readonly #columns: Columns;
  readonly #producer: Producer;
  readonly #topic: string | undefined;

  static async open(options: SourceOptions, schema: StructType): Promise<RecordWriter> {
    const columns = columnsToWrite(schema, options);
    const library = await loadLibrary();
    let turn = 0;
    const producer = new library.Producer({
      ...clientOptions(options),
      autocreateTopics: true,
      acks: options.choice('kafka.acks', ['all', '-1', '1']) === '1' ? 1 : -1,
      compression: options.choice('kafka.compression.type', ['none', 'gzip', 'snappy', 'lz4', 'zstd']) ?? 'none',
      // A key goes where Java's producer puts it.
      partitioner: (message, key) => (key ? library.compatibilityPartitioner(message, key) : turn++),
    });
    return new RecordWriter(options, columns, producer);
  }

  private constructor(options: SourceOptions, columns: Columns, producer: Producer) {
    this.#options = options;
    this.#columns = columns;
    this.#producer = producer;
    this.#topic = options.text('topic')?.trim();
  }

  /** Resolves when the brokers have acknowledged every record. One request at a time keeps the order. */
  async write(batches: AsyncIterable<Batch>, signal?: AbortSignal): Promise<void> {
    const messages: MessageToProduce[] = [];
    let bytes = 0;
    for await (const batch of batches) {
      for (const row of datumsOf(batch)) {
        const message = this.#message(row);
        const parts = [message.key, message.value, ...[...((message.headers as Map<Buffer, Buffer>) ?? [])].flat()];
        const size = parts.reduce((sum, part) => sum + (part?.length ?? 0) + 2, RECORD_OVERHEAD);
        if (bytes + size > REQUEST_BYTES) {
          await this.#send(messages.splice(0), signal);
          bytes = 0;
        }
        messages.push(message);
        bytes += size;
      }
    }
    await this.#send(messages, signal);
  }

  close(): Promise<void> {
    return this.#producer.close();
  }

  #message(row: readonly Datum[]): MessageToProduce {
    const columns = this.#columns;
    const topic = this.#topic || (row[columns.topic] as string | null);
    if (topic === null) throw new SparkError('KAFKA_NULL_TOPIC_IN_DATA', 'A row has no topic. Set the option topic.');
    const headers = row[columns.headers] as [Datum, Datum][] | null | undefined;
    return {
      topic,
      key: bytesOf(row[columns.key]),
      value: bytesOf(row[columns.value]),
      partition: (row[columns.partition] as number | null) ?? undefined,
      headers: headers ? new Map(headers.map(([name, content]) => [bytesOf(name)!, bytesOf(content)!])) : undefined,
    };
  }

  async #send(messages: MessageToProduce[], signal: AbortSignal | undefined): Promise<void> {
    signal?.throwIfAborted();
    if (messages.length === 0) return;
    await withBrokers(this.#options, async () => {
      await this.#checkPartitions(messages.filter(({ partition }) => partition !== undefined));
      await this.#producer.send({ messages });
    });
  }

  /** The library would wrap a partition that is too large around. */
  async #checkPartitions(placed: readonly MessageToProduce[]): Promise<void> {
    if (placed.length === 0) return;
    const { topics } = await this.#producer.metadata({ topics: [...new Set(placed.map(({ topic }) => topic))] });
    const stray = placed.find(({ topic, partition }) => !topics.get(topic)!.partitions[partition!]);
    if (stray) throw badOptions(`The topic ${stray.topic} has no partition ${stray.partition}.`);
  }
}
