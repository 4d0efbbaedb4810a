/** A started StreamingContext: plans each batch, runs it and commits it, one at a time. */
import type { RDD } from '../api/rdd/rdd.ts';
import type { SparkContext } from '../api/rdd/spark-context.ts';
import { SparkError } from '../core/errors.ts';
import { endingOf, isWatchedInDetail, publish } from '../core/events.ts';
import type { Offset } from '../engine/stream-source.ts';
import { BackPressure } from './back-pressure.ts';
import { BatchActions } from './batch-actions.ts';
import { type BatchPlan, JobCheckpoint } from './checkpoint.ts';
import type { Clock } from './clock.ts';
import type { Input, Reader } from './inputs/input.ts';
import { type StreamingListener, tell } from './listener.ts';
import type { StreamBatch, StreamNode } from './node.ts';
import { Pulse } from './pulse.ts';

export interface JobDefinition {
  readonly sc: SparkContext;
  readonly clock: Clock;
  readonly interval: number;
  readonly remembered: number;
  readonly checkpoint: string | undefined;
  readonly nodes: readonly StreamNode[];
  readonly listeners: ReadonlySet<StreamingListener>;
}

interface Source {
  readonly name: string;
  readonly input: Input;
  readonly reader: Reader;
  readonly pressure: BackPressure;
}

/** Those without a name of their own are numbered in their order. A given name cannot start with a digit. */
function byName<Part>(nodes: readonly StreamNode[], kind: string, partOf: (node: StreamNode) => Part | undefined) {
  const parts = new Map<string, Part>();
  let unnamed = 0;
  for (const node of nodes.filter(partOf)) parts.set(`${kind}-${node.name ?? ++unnamed}`, partOf(node)!);
  return parts;
}

function streamFailure(what: string, cause: unknown): SparkError {
  const reason = cause instanceof Error ? cause.message : String(cause);
  return new SparkError('STREAM_FAILED', `${what} failed, and the job has stopped: ${reason}`, { cause });
}

export class StreamingJob {
  readonly #streamId = crypto.randomUUID();
  readonly #job: JobDefinition;
  readonly #sources: Source[] = [];
  /** No more batches are waited for. */
  readonly #stopping = new AbortController();
  /** Even the running batch is given up. */
  readonly #aborted = new AbortController();
  readonly #progress = new Pulse();
  #checkpoint: JobCheckpoint | undefined;
  #last: BatchPlan = { number: 0, time: -Infinity, offsets: {} };
  #firstTime = 0;
  #failure: SparkError | undefined;
  #isOver = false;

  constructor(job: JobDefinition) {
    this.#job = job;
  }

  /** Recovers from the checkpoint, and opens the sources. */
  async open(): Promise<void> {
    const { nodes, clock, interval, checkpoint } = this.#job;
    const inputs = byName(nodes, 'source', (node) => node.definition.input);
    const keepers = byName(nodes, 'state', (node) => node.definition.keeper);
    try {
      if (checkpoint !== undefined) {
        const shapes = [...inputs, ...keepers].map(([name, part]) => [name, part.shape]);
        this.#checkpoint = new JobCheckpoint(checkpoint);
        await this.#checkpoint.recover({ interval: `${interval} ms`, ...Object.fromEntries(shapes) }, keepers);
        this.#last = this.#checkpoint.committed ?? this.#last;
        clock.resume?.((this.#checkpoint.unfinished.at(-1) ?? this.#last).time);
      }
      for (const [name, input] of inputs) await this.#openSource(name, input);
    } catch (error) {
      await this.#close();
      throw error;
    }
    this.#firstTime = (Math.floor(clock.now() / interval) + 1) * interval;
    await this.#job.sc.session.monitoring.startForStream();
  }

  /** Resolves when the job has been stopped, and rejects when it fails. */
  async run(): Promise<void> {
    publish('streamStart', { streamId: this.#streamId, name: `DStreams, every ${this.#job.interval} ms` });
    try {
      await this.#runBatches();
    } catch (error) {
      if (!this.#aborted.signal.aborted) this.#fail(`The batch of ${new Date(this.#nextTime).toISOString()}`, error);
    }
    await this.#close().catch((error) => this.#fail('Closing the sources', error));
    this.#isOver = true;
    publish('streamEnd', { streamId: this.#streamId, ...endingOf(this.#failure) });
    this.#progress.fire();
    if (this.#failure) throw this.#failure;
  }

  stop(isGraceful: boolean): void {
    this.#stopping.abort();
    if (!isGraceful) this.#aborted.abort();
  }

  async caughtUp(): Promise<void> {
    const isIdle = (): boolean => !this.#failure && !this.isReplaying && this.#nextTime > this.#job.clock.now();
    await this.#progress.until(() => this.#isOver || isIdle());
    if (this.#failure) throw this.#failure;
  }

  get isReplaying(): boolean {
    return Boolean(this.#checkpoint?.unfinished.length);
  }

  /** The time for which the job was down has no batches. */
  get #nextTime(): number {
    return this.#checkpoint?.unfinished[0]?.time ?? Math.max(this.#last.time + this.#job.interval, this.#firstTime);
  }

  async #openSource(name: string, input: Input): Promise<void> {
    const { sc, interval, listeners } = this.#job;
    const pressure = new BackPressure(sc.engine.settings, interval);
    const reader = await input.open({
      sc,
      checkpoint: this.#checkpoint?.folder.child('sources', name),
      committed: this.#last.offsets[name],
      planned: (this.#checkpoint?.unfinished.at(-1) ?? this.#last).offsets[name],
      signal: this.#stopping.signal,
      limit: () => pressure.limit,
      warn: (error) => tell(listeners, (listener) => listener.onReceiverError?.(error)),
      fail: (error) => this.#fail(`The source ${input.shape}`, error),
    });
    this.#sources.push({ name, input, reader, pressure });
  }

  #fail(what: string, cause: unknown): void {
    this.#failure ??= streamFailure(what, cause);
    this.stop(false);
  }

  async #runBatches(): Promise<void> {
    const { signal: stopping } = this.#stopping;
    const unfinished = this.#checkpoint?.unfinished ?? [];
    while (unfinished.length > 0) await this.#runBatch(unfinished[0]);
    for (;;) {
      await this.#job.clock.sleepUntil(this.#nextTime, stopping);
      if (stopping.aborted) break;
      await this.#runBatch();
    }
    // A graceful stop works off what was received, without waiting for the clock.
    const holdsMore = ({ name, reader }: Source): boolean => reader.holdsMore?.(this.#last.offsets[name]) ?? false;
    for (const { reader } of this.#sources) await reader.finish?.();
    while (this.#sources.some(holdsMore)) await this.#runBatch();
  }

  async #plan(): Promise<BatchPlan> {
    const offsets: Record<string, Offset | undefined> = {};
    for (const { name, reader } of this.#sources) {
      offsets[name] = (await reader.next(this.#last.offsets[name])) ?? this.#last.offsets[name];
    }
    const plan = { number: this.#last.number + 1, time: this.#nextTime, offsets };
    await this.#checkpoint?.begin(plan);
    return plan;
  }

  async #runBatch(replayed?: BatchPlan): Promise<void> {
    const { clock, listeners, nodes, remembered } = this.#job;
    const { signal } = this.#aborted;
    signal.throwIfAborted();
    const began = clock.now();
    const plan = replayed ?? (await this.#plan());
    const { rdds, counts } = await this.#read(plan);
    const info = {
      batchTime: new Date(plan.time),
      batchNumber: plan.number,
      numRecords: counts.reduce((sum, count) => sum + count, 0),
      schedulingDelay: Math.max(0, began - plan.time),
    };
    tell(listeners, (listener) => listener.onBatchStarted?.(info));
    signal.throwIfAborted();
    await new BatchActions().run(() => this.#step(plan, rdds), signal);
    await this.#commit(plan);
    const processingDelay = clock.now() - began;
    for (const [index, { pressure }] of this.#sources.entries()) pressure.observe(counts[index], processingDelay);
    for (const node of nodes) node.forgetBefore(plan.time - remembered);
    if (replayed) this.#checkpoint!.unfinished.shift();
    this.#last = plan;
    const completed = { ...info, processingDelay, totalDelay: info.schedulingDelay + processingDelay };
    tell(listeners, (listener) => listener.onBatchCompleted?.(completed));
    publish('streamBatch', {
      streamId: this.#streamId,
      batchId: plan.number,
      inputRows: info.numRecords,
      inputRate: (info.numRecords * 1000) / this.#job.interval,
      processingTime: processingDelay,
      schedulingDelay: info.schedulingDelay,
    });
    this.#progress.fire();
  }

  async #read(plan: BatchPlan): Promise<{ rdds: Map<Input, RDD<unknown>>; counts: number[] }> {
    const { sc, listeners } = this.#job;
    const rdds = new Map<Input, RDD<unknown>>();
    const counts: number[] = [];
    for (const { name, input, reader } of this.#sources) {
      const [start, end] = [this.#last.offsets[name], plan.offsets[name]];
      const isNew = end !== undefined && JSON.stringify(start) !== JSON.stringify(end);
      const { rdd, records } = isNew ? await reader.read(start, end) : { rdd: sc.emptyRDD(), records: 0 };
      rdds.set(input, rdd);
      counts.push(records ?? (listeners.size > 0 || isWatchedInDetail() ? await rdd.count(this.#aborted) : 0));
    }
    return { rdds, counts };
  }

  async #step({ number, time }: BatchPlan, rdds: ReadonlyMap<Input, RDD<unknown>>): Promise<void> {
    const batch: StreamBatch = {
      number,
      time,
      isDurable: this.#checkpoint !== undefined,
      rddOf: (input) => rdds.get(input)!,
      save: async (keeper, entry, keepFrom) => this.#checkpoint?.save(keeper, number, entry(), keepFrom),
    };
    for (const node of this.#job.nodes) {
      this.#aborted.signal.throwIfAborted();
      await node
        .step(batch)
        .catch((error) => Promise.reject(error instanceof SparkError ? error.at(node.origin) : error));
    }
  }

  /** What the batch before needs is kept, so that a torn commit can be done again. */
  async #commit(plan: BatchPlan): Promise<void> {
    const previous = this.#checkpoint?.committed;
    await this.#checkpoint?.commit(plan);
    if (previous) await this.#checkpoint!.dropBefore(previous);
    for (const { name, reader } of this.#sources) {
      const offset = this.#last.offsets[name];
      if (offset !== undefined) await reader.release?.(offset);
    }
  }

  async #close(): Promise<void> {
    this.stop(false);
    const closed = await Promise.allSettled(
      this.#sources.map(async ({ reader }) => {
        await reader.finish?.();
        await reader.close?.();
      }),
    );
    this.#checkpoint?.folder.close();
    for (const outcome of closed) if (outcome.status === 'rejected') throw outcome.reason;
  }
}
