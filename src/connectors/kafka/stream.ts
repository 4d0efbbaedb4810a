/** Kafka as the source and the sink of a stream. The driver holds the connections from batch to batch. */
import type { Batch } from '../../core/batch/batch.ts';
import { notImplemented } from '../../core/errors.ts';
import { damagedCheckpoint } from '../../engine/checkpoint/folder.ts';
import { SourceOptions } from '../../engine/options.ts';
import type { Offset, SourceContext, SourceRows, StreamFormat, StreamSource } from '../../engine/stream-source.ts';
import { Brokers } from './brokers.ts';
import { badOptions } from './client.ts';
import {
  EARLIEST,
  jsonOfOffsets,
  LATEST,
  limited,
  type Offsets,
  type OffsetsJson,
  offsetsOfJson,
  type Range,
  rangesOf,
} from './offsets.ts';
import { boundOf, describe, positiveOption, schemaOf } from './read-options.ts';
import { readRange } from './records.ts';
import { RecordWriter } from './writer.ts';

/** Without `maxOffsetsPerTrigger`, a batch is of about this many bytes, going by the size of the last records. */
const BATCH_BYTES = 128 << 20;
const ROW_BYTES = 64;
const FIRST_BATCH_OFFSETS = 10_000;
const INITIAL = 'initial-offsets';

function payloadBytes({ columns }: Batch): number {
  return columns.slice(0, 2).reduce((sum, column) => sum + (column.layout === 'bytes' ? column.bytes.length : 0), 0);
}

class KafkaSource implements StreamSource {
  readonly description: string;
  readonly #brokers: Brokers;
  readonly #context: SourceContext;
  readonly #maxOffsets: number | undefined;
  readonly #initial: Offsets;
  #fitting = FIRST_BATCH_OFFSETS;
  #frozen: Offsets | undefined;

  constructor(brokers: Brokers, context: SourceContext, initial: Offsets) {
    this.description = describe(brokers.options);
    this.#brokers = brokers;
    this.#context = context;
    this.#initial = initial;
    this.#maxOffsets = positiveOption(brokers.options, 'maxOffsetsPerTrigger');
  }

  async nextOffset(after: Offset | undefined): Promise<Offset | undefined> {
    const start = this.#offsets(after);
    const latest = this.#frozen ?? (await this.#latest());
    this.#checkLoss(start, latest);
    const limit = Math.min(this.#maxOffsets ?? this.#fitting, this.#context.limit?.() ?? Infinity);
    const end = limited(await this.#stillThere(start, latest), latest, limit);
    const isSame = end.size === start.size && [...end].every(([key, offset]) => start.get(key) === offset);
    return isSame ? undefined : jsonOfOffsets(end);
  }

  async read(after: Offset | undefined, end: Offset): Promise<SourceRows> {
    return { batches: this.#batches(rangesOf(this.#offsets(after), this.#offsets(end))) };
  }

  async freeze(): Promise<void> {
    this.#frozen = await this.#latest();
  }

  close(): Promise<void> {
    return this.#brokers.close();
  }

  #offsets(offset: Offset | undefined): Offsets {
    return offset === undefined ? this.#initial : offsetsOfJson(offset as OffsetsJson);
  }

  async #latest(): Promise<Offsets> {
    return this.#brokers.offsetsAt(await this.#brokers.partitions(), LATEST);
  }

  /** Where loss is allowed, offsets that have expired take no share of a batch. */
  async #stillThere(start: Offsets, latest: Offsets): Promise<Offsets> {
    if (this.#brokers.failsOnDataLoss) return start;
    const earliest = await this.#brokers.offsetsAt([...latest.keys()], EARLIEST);
    return new Map([...earliest].map(([key, offset]) => [key, Math.max(offset, start.get(key) ?? 0)]));
  }

  #checkLoss(start: Offsets, latest: Offsets): void {
    for (const [key, offset] of start) {
      const now = latest.get(key);
      if (now === undefined) {
        this.#brokers.dataLoss(
          'PARTITIONS_DELETED',
          `The partition ${key} is gone, with any records that were not read.`,
        );
      } else if (now < offset) {
        this.#brokers.dataLoss(
          'PARTITION_OFFSET_CHANGED',
          `${key} went back from offset ${offset} to ${now}, so records may be lost.`,
        );
      }
    }
  }

  async *#batches(ranges: readonly Range[]): AsyncIterable<Batch> {
    let [rows, bytes] = [0, 0];
    for (const range of ranges) {
      for await (const batch of readRange(this.#brokers, range, this.#context.schema)) {
        this.#context.signal.throwIfAborted();
        rows += batch.length;
        bytes += payloadBytes(batch);
        yield batch;
      }
    }
    if (rows > 0) this.#fitting = Math.ceil(BATCH_BYTES / (ROW_BYTES + bytes / rows));
  }
}

/** Where "latest" was at the first start holds for all restarts. */
async function initialOffsets(brokers: Brokers, { checkpoint }: SourceContext): Promise<Offsets> {
  const saved = await checkpoint.read<OffsetsJson>(INITIAL);
  if (saved) return offsetsOfJson(saved.value);
  if ((await checkpoint.names()).includes(INITIAL)) throw damagedCheckpoint(`${checkpoint.path}/${INITIAL}`);
  const offsets = await brokers.resolve(boundOf(brokers.options, 'starting', LATEST), await brokers.partitions());
  await checkpoint.write(INITIAL, jsonOfOffsets(offsets));
  return offsets;
}

export const kafka: StreamFormat = {
  source: {
    async schema(read) {
      const options = new SourceOptions(read.options);
      const ending = ['endingOffsets', 'endingTimestamp', 'endingOffsetsByTimestamp'].find((name) =>
        options.text(name),
      );
      if (ending) throw badOptions(`A stream has no end, so it takes no ${ending}.`);
      if (options.text('minOffsetsPerTrigger')) throw notImplemented('The option minOffsetsPerTrigger');
      return schemaOf(read);
    },
    async open(read, context) {
      const brokers = await Brokers.open(new SourceOptions(read.options));
      try {
        return new KafkaSource(brokers, context, await initialOffsets(brokers, context));
      } catch (error) {
        await brokers.close();
        throw error;
      }
    },
  },

  async sink({ options, schema, signal }) {
    const writer = await RecordWriter.open(new SourceOptions(options), schema);
    return {
      description: 'Kafka',
      addBatch: (batch) => writer.write(batch.batches(), signal),
      close: () => writer.close(),
    };
  },
};
