/** The source that `readStream` has for Kafka, as an input of DStreams. */
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type OptionValues, withOptions } from '../../api/session/options.ts';
import type { Batch } from '../../core/batch/batch.ts';
import { rowsOf } from '../../core/batch/rows.ts';
import { CheckpointFolder } from '../../engine/checkpoint/folder.ts';
import { streamFormats } from '../../engine/stream-source.ts';
import { RecordBuckets } from '../../executor/buckets.ts';
import type { Block } from '../../executor/stage.ts';
import type { Read } from '../../plan/plan.ts';
import { spread, unpack } from '../packed.ts';
import type { Input, InputBatch, InputContext, Reader } from './input.ts';

export interface KafkaRecord<Payload = string> {
  key: Payload | null;
  value: Payload | null;
  topic: string;
  partition: number;
  offset: number;
  timestamp: Date;
  timestampType: number;
  /** With the option `includeHeaders`. */
  headers?: { key: string; value: Uint8Array | null }[] | null;
}

const UTF8 = new TextDecoder('utf-8', { ignoreBOM: true });

function asText(bytes: unknown): string | null {
  return bytes === null ? null : UTF8.decode(bytes as Uint8Array);
}

async function packRows({ sc }: InputContext, batches: AsyncIterable<Batch>, isBinary: boolean): Promise<InputBatch> {
  const blocks: Block[] = [];
  const packer = new RecordBuckets(1, 0, Infinity, (_, block) => blocks.push(block));
  for await (const batch of batches) {
    for (const row of rowsOf(batch))
      packer.push(isBinary ? row : { ...row, key: asText(row.key), value: asText(row.value) });
  }
  const records = packer.flush();
  return { rdd: unpack(sc, spread(blocks, sc.defaultParallelism)), records };
}

async function openKafka(read: Read, isBinary: boolean, context: InputContext): Promise<Reader> {
  const { settings } = context.sc.engine;
  const format = (await streamFormats.get('kafka')!()).source!;
  const schema = await format.schema(read, settings);
  const checkpoint = context.checkpoint ?? CheckpointFolder.open(await mkdtemp(join(tmpdir(), 'faisca-kafka-')));
  // A graceful stop lets the running batch finish reading.
  const { signal } = new AbortController();
  const source = await format
    .open(read, { settings, schema, checkpoint, signal, limit: context.limit, wake() {} })
    .finally(() => {
      if (context.checkpoint) return undefined;
      checkpoint.close();
      return rm(checkpoint.path, { recursive: true, force: true });
    });
  return {
    next: (start) => source.nextOffset(start),
    async read(start, end) {
      const { batches } = (await source.read(start, end)) as { batches: AsyncIterable<Batch> };
      return packRows(context, batches, isBinary);
    },
    close: async () => source.close?.(),
  };
}

export function kafkaInput(options: OptionValues, isBinary: boolean): Input {
  const read: Read = { kind: 'read', format: 'kafka', paths: [], options: withOptions({}, options), streaming: true };
  return { shape: 'kafkaStream', open: (context) => openKafka(read, isBinary, context) };
}
