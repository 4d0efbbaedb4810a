/** A source that pushes its data: it is read in the driver, logged ahead, and paused while the job is behind. */
import { bytesSetting } from '../../core/settings.ts';
import { RecordBuckets } from '../../executor/buckets.ts';
import type { Block } from '../../executor/stage.ts';
import { bytesOf, spread, unpack } from '../packed.ts';
import { Pulse } from '../pulse.ts';
import type { Input, InputBatch, InputContext, Reader } from './input.ts';
import { ReceivedLog, recordsIn } from './received-log.ts';

const MAX_BUFFER = bytesSetting('spark.faisca.streaming.receiverBuffer', '32m');
/** The longest that a record waits for its write to the log to begin. */
const LOG_DELAY_MS = 50;

export interface Feed {
  readonly signal: AbortSignal;
  /** The number of records that earlier runs have logged. */
  readonly received: number;
  /** Takes a record. Where it gives a promise, the next record must wait for it. */
  push(record: unknown): Promise<void> | undefined;
  warn(error: Error): void;
}

/** Pushes records until there are no more, or the signal aborts. */
export type Receive = (feed: Feed) => Promise<void>;

class Receiver implements Reader<number> {
  readonly #context: InputContext<number>;
  readonly #log: ReceivedLog;
  readonly #maxBytes: number;
  readonly #room = new Pulse();
  readonly #packer = new RecordBuckets(1, 0, Infinity, (_, block) => this.#onBlock(block));
  #unlogged: Block[] = [];
  #writing: Promise<void> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;
  /** What has been taken in and is in no batch yet. */
  #records: number;
  #bytes: number;
  #isFinished = false;

  constructor(context: InputContext<number>, log: ReceivedLog, receive: Receive) {
    const { sc, signal, planned = 0, warn, fail } = context;
    const waiting = log.peek(planned, log.last);
    this.#context = context;
    this.#log = log;
    this.#maxBytes = sc.engine.settings.read(MAX_BUFFER);
    this.#records = recordsIn(waiting);
    this.#bytes = bytesOf(waiting.flat());
    signal.addEventListener('abort', () => this.#room.fire());
    const feed: Feed = { signal, received: log.total, push: (record) => this.#push(record), warn };
    receive(feed).catch((error) => signal.aborted || fail(error));
  }

  async next(start = 0): Promise<number> {
    await this.#flush();
    const end = this.#log.last;
    const taken = this.#log.peek(start, end);
    this.#records -= recordsIn(taken);
    this.#bytes -= bytesOf(taken.flat());
    this.#room.fire();
    return end;
  }

  async read(start: number | undefined, end: number): Promise<InputBatch> {
    const { sc } = this.#context;
    const taken = this.#log.take(start ?? 0, end);
    return { rdd: unpack(sc, spread(taken.flat(), sc.defaultParallelism)), records: recordsIn(taken) };
  }

  release(end: number): Promise<void> {
    return this.#log.release(end);
  }

  finish(): Promise<void> {
    this.#isFinished = true;
    return this.#flush();
  }

  holdsMore(start = 0): boolean {
    return this.#log.last > start;
  }

  get #hasRoom(): boolean {
    return this.#records < this.#context.limit() && this.#bytes < this.#maxBytes;
  }

  #push(record: unknown): Promise<void> | undefined {
    if (this.#isFinished) return undefined;
    this.#packer.push(record);
    this.#records++;
    this.#timer ??= setTimeout(() => this.#flush().catch(this.#context.fail), LOG_DELAY_MS);
    return this.#hasRoom ? undefined : this.#room.until(() => this.#hasRoom || this.#context.signal.aborted);
  }

  #onBlock(block: Block): void {
    this.#unlogged.push(block);
    this.#bytes += block.length;
  }

  /** Whatever arrives during one write goes into the next. */
  #flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#writing = this.#writing.then(async () => {
      this.#packer.flush();
      if (this.#unlogged.length > 0) await this.#log.append([this.#unlogged.splice(0)]);
    });
    return this.#writing;
  }
}

export function receiverInput(shape: string, receive: Receive): Input<number> {
  return { shape, open: async (context) => new Receiver(context, await ReceivedLog.open(context), receive) };
}
