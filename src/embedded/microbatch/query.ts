/** A running query: it triggers batches until it is stopped, fails or has no more to do. */
import { randomUUID } from 'node:crypto';
import { SparkError } from '../../core/errors.ts';
import { integerSetting } from '../../core/settings.ts';
import type { RunningStream, StreamingQueryProgress, StreamingQueryStatus, StreamSpec } from '../../engine/stream.ts';
import type { SinkContext } from '../../engine/stream-source.ts';
import { explainLogical } from '../explain.ts';
import type { Session } from '../session.ts';
import { Pipeline } from './pipeline.ts';
import { progressOf, Stopwatch } from './progress.ts';
import { durationSetting } from './sources/options.ts';

const KEPT_REPORTS = integerSetting('spark.sql.streaming.numRecentProgressUpdates', '100');
const POLLING_DELAY = durationSetting('spark.sql.streaming.pollingDelay', '10ms');
/** How long `stop` lets the batch at work go on, so that it need not be run again. */
const GRACE_MS = 2000;
/** An idle query waits this many times as long as its last look for data took. */
const IDLE_FACTOR = 10;
const LONGEST_IDLE_MS = 1000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export class MicroBatchQuery implements RunningStream {
  readonly runId = randomUUID();
  readonly ended: Promise<SparkError | undefined>;
  /** Rejects where the query is refused. */
  readonly started: Promise<void>;
  readonly #spec: StreamSpec;
  readonly #session: Session;
  readonly #pipeline: Pipeline;
  readonly #abort = new AbortController();
  readonly #reports: StreamingQueryProgress[] = [];
  /** Those who wait for a trigger that finds nothing to do. */
  readonly #waiting: ((caughtUp: boolean) => void)[] = [];
  #status: StreamingQueryStatus = { message: 'Initializing sources', isDataAvailable: false, isTriggerActive: false };
  #onProgress?: (progress: StreamingQueryProgress) => void;
  #endPause?: () => void;
  #woken = false;
  #stopping = false;
  #over = false;
  #lastTriggerAt?: number;

  constructor(spec: StreamSpec, session: Session, engine: SinkContext['engine']) {
    this.#spec = spec;
    this.#session = session;
    const { signal } = this.#abort;
    this.#pipeline = new Pipeline(spec, { session, engine, signal, runId: this.runId, wake: () => this.#wake() });
    this.started = this.#open();
    this.ended = this.started.then(
      () => this.#live(),
      () => undefined,
    );
  }

  get id(): string {
    return this.#pipeline.queryId;
  }

  watch(onProgress: (progress: StreamingQueryProgress) => void): void {
    this.#onProgress = onProgress;
  }

  caughtUp(): Promise<boolean> {
    return new Promise((resolve) => {
      if (this.#over) resolve(false);
      else this.#waiting.push(resolve);
      this.#wake();
    });
  }

  async status(): Promise<StreamingQueryStatus> {
    return { ...this.#status };
  }

  async recentProgress(): Promise<StreamingQueryProgress[]> {
    return [...this.#reports];
  }

  async explain(): Promise<string> {
    return explainLogical(await this.#session.analyze(this.#spec.input));
  }

  async stop(): Promise<void> {
    this.#stopping = true;
    this.#endPause?.();
    const timer = setTimeout(() => this.#abort.abort(), GRACE_MS);
    await this.ended;
    clearTimeout(timer);
  }

  async #open(): Promise<void> {
    try {
      await this.#pipeline.open();
      if (this.#spec.trigger.kind !== 'processingTime') await this.#pipeline.freeze();
    } catch (error) {
      await this.#pipeline.close().catch(() => {});
      throw error;
    }
  }

  async #live(): Promise<SparkError | undefined> {
    const failures: unknown[] = [];
    await this.#loop().catch((error) => this.#abort.signal.aborted || failures.push(error));
    this.#abort.abort();
    await this.#pipeline.close().catch((error) => failures.push(error));
    const [cause] = failures;
    const reason = failures.length > 0 ? String((cause as Error | undefined)?.message ?? cause) : undefined;
    const message = reason === undefined ? 'Stopped' : `Terminated with exception: ${reason}`;
    this.#status = { message, isDataAvailable: false, isTriggerActive: false };
    this.#over = true;
    for (const resolve of this.#waiting.splice(0)) resolve(false);
    if (reason === undefined) return undefined;
    return new SparkError('STREAM_FAILED', `The query ${this.#spec.name ?? this.id} failed: ${reason}`, { cause });
  }

  async #loop(): Promise<void> {
    const { trigger } = this.#spec;
    while (!this.#stopping) {
      const watch = new Stopwatch();
      const waitedBefore = this.#waiting.length;
      this.#woken = false;
      const ran = await this.#trigger(watch);
      this.#lastTriggerAt = watch.beganAt;
      if (trigger.kind === 'once' || (trigger.kind === 'availableNow' && !ran)) return;
      const intervalMs = trigger.kind === 'processingTime' ? trigger.intervalMs : 0;
      const message = intervalMs > 0 ? 'Waiting for next trigger' : 'Waiting for data to arrive';
      this.#status = { message, isDataAvailable: ran, isTriggerActive: false };
      // Who began to wait during this trigger may have added data that it did not see.
      if (!ran) for (const resolve of this.#waiting.splice(0, waitedBefore)) resolve(true);
      if (intervalMs > 0) await this.#pauseUntil((Math.floor(watch.beganAt / intervalMs) + 1) * intervalMs);
      else if (!ran && !this.#woken) await this.#pause(this.#idleMs(watch));
    }
  }

  /** Gives whether there was a batch to run. */
  async #trigger(watch: Stopwatch): Promise<boolean> {
    const plan = await watch.time('latestOffset', () => this.#pipeline.next(this.#spec.trigger.kind === 'once'));
    if (!plan) return false;
    this.#status = { message: 'Processing new data', isDataAvailable: true, isTriggerActive: true };
    const identity = { id: this.id, runId: this.runId, name: this.#spec.name ?? null };
    const progress = progressOf(identity, await this.#pipeline.run(plan, watch), watch, this.#lastTriggerAt);
    if (this.#reports.push(progress) > this.#session.settings.read(KEPT_REPORTS)) this.#reports.shift();
    this.#onProgress?.(progress);
    return true;
  }

  #idleMs({ elapsedMs }: Stopwatch): number {
    return Math.max(this.#session.settings.read(POLLING_DELAY), Math.min(IDLE_FACTOR * elapsedMs, LONGEST_IDLE_MS));
  }

  #wake(): void {
    this.#woken = true;
    this.#endPause?.();
  }

  async #pauseUntil(time: number): Promise<void> {
    while (!this.#stopping && Date.now() < time) await this.#pause(Math.min(time - Date.now(), LONGEST_TIMER_MS));
  }

  #pause(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, this.#stopping ? 0 : ms);
      this.#endPause = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }
}
