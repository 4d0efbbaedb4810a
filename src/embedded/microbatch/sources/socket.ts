/** Lines from a TCP connection. A batch's lines are logged before it runs, and an offset is the number of that entry. */
import { connect, type Socket } from 'node:net';
import type { Batch } from '../../../core/batch/batch.ts';
import { batchOfDatums } from '../../../core/batch/build.ts';
import { decodeBatch, encodeBatch } from '../../../core/batch/serialize.ts';
import type { Datum } from '../../../core/datum.ts';
import { SparkError } from '../../../core/errors.ts';
import { STRING, StructType, TIMESTAMP } from '../../../core/types.ts';
import { CheckpointLog } from '../../../engine/checkpoint/log.ts';
import type { Offset, SourceContext, SourceRows, StreamSource } from '../../../engine/stream-source.ts';
import type { Read } from '../../../plan/plan.ts';
import { FileOptions } from '../../files/options.ts';
import type { SourceFormat } from '../stream-relation.ts';
import { countOption, fixedSchema, missingOption } from './options.ts';

/** With this many characters waiting, reading pauses, and TCP slows the sender down. */
const BUFFERED = 4 << 20;
const LONGEST_LINE = 64 << 20;

function addressOf(read: Read): { host: string; port: number } {
  const options = new FileOptions(read.options);
  const port = countOption(options, 'port', 1) ?? missingOption(read, 'port');
  if (port > 0xffff) options.invalid('port', 'at most 65535');
  return { host: options.text('host') ?? missingOption(read, 'host'), port };
}

class SocketSource implements StreamSource {
  readonly description: string;
  readonly #context: SourceContext;
  readonly #log: CheckpointLog<null>;
  readonly #socket: Socket;
  #received: Batch[] = [];
  #buffered = 0;
  #unfinished = '';
  #afterReturn = false;
  #failure?: SparkError;
  #frozen = false;

  constructor(read: Read, context: SourceContext, log: CheckpointLog<null>) {
    const address = addressOf(read);
    this.description = `TextSocketV2[host: ${address.host}, port: ${address.port}]`;
    this.#context = context;
    this.#log = log;
    this.#socket = connect(address).setEncoding('utf8');
    this.#socket.on('data', (text: string) => this.#receive(text));
    this.#socket.on('end', () => this.#unfinished && this.#receive('\n'));
    this.#socket.on('error', (cause) => {
      const message = `Cannot read from ${address.host}:${address.port}: ${cause.message || (cause as NodeJS.ErrnoException).code}`;
      this.#failure = new SparkError('STREAM_SOURCE_FAILED', message, { cause });
      context.wake();
    });
  }

  /** Resolves when the connection stands or has failed. */
  connected(): Promise<unknown> {
    return new Promise((resolve) => this.#socket.once('connect', resolve).once('error', resolve));
  }

  async nextOffset(start: Offset = -1): Promise<Offset | undefined> {
    const next = Number(start) + 1;
    if (next <= (this.#log.last ?? -1)) return next;
    if (this.#received.length === 0) {
      if (this.#failure) throw this.#failure;
      return undefined;
    }
    const received = this.#received;
    this.#received = [];
    this.#buffered = 0;
    if (!this.#frozen) this.#socket.resume();
    await this.#log.write(next, null, received.map(encodeBatch));
    return next;
  }

  async read(start: Offset = -1, end: Offset): Promise<SourceRows> {
    const batches: Batch[] = [];
    for (let entry = Number(start) + 1; entry <= Number(end); entry++) {
      for (const blob of (await this.#log.read(entry)).blobs) batches.push(decodeBatch(this.#context.schema, blob));
    }
    return { batches };
  }

  async freeze(): Promise<void> {
    this.#frozen = true;
    this.#socket.pause();
  }

  commit(end: Offset): Promise<void> {
    // The last entry stays, since the next is numbered after it.
    return this.#log.dropBefore(Number(end));
  }

  /** What was received and is in no batch yet is logged for the next run. */
  async close(): Promise<void> {
    this.#socket.destroy();
    if (this.#received.length > 0)
      await this.#log.write((this.#log.last ?? -1) + 1, null, this.#received.map(encodeBatch));
  }

  #receive(text: string): void {
    const lines = text.slice(Number(this.#afterReturn && text[0] === '\n')).split(/\r\n?|\n/);
    this.#afterReturn = text.endsWith('\r');
    lines[0] = this.#unfinished + lines[0];
    this.#unfinished = lines.pop()!;
    if (this.#unfinished.length > LONGEST_LINE) this.#socket.destroy(new Error('A line is longer than 64 MiB.'));
    if (lines.length === 0) return;
    const { schema, wake } = this.#context;
    const now = BigInt(Date.now()) * 1000n;
    const row = (line: string): Datum[] => (schema.fields.length > 1 ? [line, now] : [line]);
    this.#received.push(batchOfDatums(schema, lines.map(row)));
    this.#buffered += text.length + lines[0].length;
    if (this.#buffered >= BUFFERED) this.#socket.pause();
    wake();
  }
}

export const socket: SourceFormat = {
  async schema(read) {
    addressOf(read);
    const lines = new StructType().add('value', STRING);
    const stamped = new FileOptions(read.options).flag('includeTimestamp');
    return fixedSchema(read, stamped ? lines.add('timestamp', TIMESTAMP) : lines);
  },
  async open(read, context) {
    const source = new SocketSource(read, context, await CheckpointLog.open(context.checkpoint));
    await source.connected();
    return source;
  },
};
