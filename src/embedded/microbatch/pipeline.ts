/** A query's sources, state, sink and checkpoint, and the way of one batch through them. */
import { SparkError } from '../../core/errors.ts';
import { booleanSetting, Settings, settingKind } from '../../core/settings.ts';
import type { StructType } from '../../core/types.ts';
import { CheckpointFolder } from '../../engine/checkpoint/folder.ts';
import type { StreamSpec } from '../../engine/stream.ts';
import type { Offset, SinkContext, StreamSink, StreamSource } from '../../engine/stream-source.ts';
import type { Plan } from '../../plan/plan.ts';
import type { Session } from '../session.ts';
import { BatchInput, microBatch, observedMetrics } from './batch.ts';
import { CompiledQuery } from './operators/compile.ts';
import type { BatchReport, Stopwatch } from './progress.ts';
import { openSink, THROWAWAY_SINKS } from './sinks/open.ts';
import { type BatchPlan, type Commit, QueryCheckpoint } from './state/checkpoint.ts';
import { StateTable } from './state/table.ts';
import { dropTables, Step } from './step.ts';
import type { StreamRelation } from './stream-relation.ts';

const CHECKPOINT_ROOT = 'spark.sql.streaming.checkpointLocation';
const NO_DATA_BATCHES = booleanSetting('spark.sql.streaming.noDataMicroBatches.enabled', 'true');
const WATERMARK_POLICY = settingKind('min or max', (text) =>
  (['min', 'max'] as const).find((policy) => policy === text.toLowerCase()),
)('spark.sql.streaming.multipleWatermarkPolicy', 'min');

export interface Surroundings {
  readonly session: Session;
  readonly engine: SinkContext['engine'];
  readonly runId: string;
  readonly signal: AbortSignal;
  wake(): void;
}

export class Pipeline {
  readonly #spec: StreamSpec;
  readonly #around: Surroundings;
  /** A query keeps the settings and the temp views that it started with. */
  readonly #settings: Settings;
  readonly #plan: Plan;
  readonly #cleanUps: (() => unknown)[] = [];
  readonly #sources: { readonly relation: StreamRelation; readonly reader: StreamSource }[] = [];
  #states: StateTable[] = [];
  #followsWatermark = false;
  #schema!: StructType;
  #checkpoint!: QueryCheckpoint;
  #sink!: StreamSink;

  constructor(spec: StreamSpec, around: Surroundings) {
    this.#spec = spec;
    this.#around = around;
    this.#settings = new Settings(around.session.settings.entries());
    this.#plan = around.session.catalog.pin(spec.input);
  }

  get queryId(): string {
    return this.#checkpoint.queryId;
  }

  /** Checks the query, and takes it up where its checkpoint left off. The caller closes it, even after a failure. */
  async open(): Promise<void> {
    const { session, engine, signal, wake } = this.#around;
    const settings = this.#settings;
    const query = await this.#compile({ id: 0, timeMs: Date.now() });
    const folder = CheckpointFolder.open(await this.#location());
    this.#cleanUps.push(() => folder.close());
    this.#followsWatermark = query.followsWatermark && settings.read(NO_DATA_BATCHES);
    this.#schema = query.schema;
    this.#checkpoint = await QueryCheckpoint.open(folder, {
      sources: query.sources.map(({ read }) => read.format.toLowerCase()),
      states: query.states.map(
        ({ description, types }) => `${description} as ${types.map((type) => type.simpleString())}`,
      ),
    });
    await this.#restore(query);
    const { outputMode, partitionBy } = this.#spec;
    const { checkpointlocation: _, ...options } = this.#spec.options;
    const common = { settings, signal, engine, queryId: this.queryId };
    this.#sink = await openSink(
      this.#spec,
      { ...common, schema: query.schema, options, partitionBy, outputMode },
      session,
    );
    this.#cleanUps.push(() => this.#sink.close?.());
    for (const [i, relation] of query.sources.entries()) {
      const checkpoint = folder.child('sources', String(i));
      const reader = await relation.format.open(relation.read, {
        settings,
        schema: relation.schema,
        checkpoint,
        signal,
        wake,
      });
      this.#cleanUps.push(() => reader.close?.());
      this.#sources.push({ relation, reader });
    }
  }

  /** Stops the sources at what they have now. */
  async freeze(): Promise<void> {
    const ends = ((await this.#checkpoint.unfinished()) ?? this.#checkpoint.last)?.ends;
    for (const [i, { reader }] of this.#sources.entries()) await reader.freeze(ends?.[i] ?? undefined);
  }

  /** The batch to run now, if there are new rows or state to expire. With `whole`, it has all that the sources have. */
  async next(whole: boolean): Promise<BatchPlan | undefined> {
    const { last, nextId } = this.#checkpoint;
    const unfinished = await this.#checkpoint.unfinished();
    if (unfinished) return unfinished;
    const ends: (Offset | null)[] = [];
    let hasRows = false;
    for (const [i, { reader }] of this.#sources.entries()) {
      let end = last?.ends[i] ?? undefined;
      do {
        const further = await reader.nextOffset(end);
        if (further === undefined) break;
        end = further;
        hasRows = true;
      } while (whole);
      ends.push(end ?? null);
    }
    const watermark = last?.nextWatermark ?? 0;
    const expires = this.#followsWatermark && !whole && watermark > (last?.watermark ?? 0);
    return hasRows || expires ? { id: nextId, ends, timeMs: Date.now(), watermark } : undefined;
  }

  async run(plan: BatchPlan, watch: Stopwatch): Promise<BatchReport> {
    const { session, signal } = this.#around;
    const before = this.#checkpoint.last;
    // Nothing leaves the process until the sink has the batch, so the plan is logged while the batch is computed.
    const logged = watch.time('walCommit', () => this.#checkpoint.plan(plan));
    logged.catch(() => {});
    let step: Step | undefined;
    try {
      const inputs = await watch.time('getBatch', () => this.#inputs(before, plan));
      const query = await watch.time('queryPlanning', () => this.#compile(plan));
      step = new Step(await session.start(query.env, { signal }), {
        watermarks: { late: before?.watermark ?? 0, eviction: plan.watermark },
        states: this.#states,
        read: ({ read }, columns, at) =>
          inputs[this.#sources.findIndex(({ relation }) => relation.read === read)].from(columns, at),
      });
      const outcome = await this.#process(plan, query, step, logged, watch);
      await this.#release(before);
      const sources = this.#sources.map(({ reader }, i) => ({
        description: reader.description,
        startOffset: before?.ends[i] ?? null,
        endOffset: plan.ends[i],
        numInputRows: inputs[i].count,
      }));
      return {
        plan,
        sources,
        hasWatermark: query.delays.length > 0,
        eventTimes: step.eventTimes.get(0),
        stateOperators: step.operators,
        ...outcome,
      };
    } finally {
      await Promise.allSettled([logged, step?.close()]);
    }
  }

  /** Frees everything, and then throws the first failure. */
  async close(): Promise<void> {
    const failures: unknown[] = [];
    for (const cleanUp of this.#cleanUps.splice(0).reverse())
      await Promise.resolve()
        .then(cleanUp)
        .catch((error) => failures.push(error));
    if (failures.length > 0) throw failures[0];
  }

  async #process(
    plan: BatchPlan,
    query: CompiledQuery,
    step: Step,
    logged: Promise<void>,
    watch: Stopwatch,
  ): Promise<Pick<BatchReport, 'sink' | 'observedMetrics'>> {
    const journal = this.#checkpoint.journal(plan.id);
    for (const state of this.#states) state.begin(step.execution.query, journal);
    const outcome = await watch.time('addBatch', async () => {
      const result = await step.store(await query.run(step));
      const metrics = await observedMetrics(query, step);
      for (const evict of step.evictions) await evict();
      await logged;
      await this.#deliver(this.#sink.addBatch(microBatch(plan.id, this.#schema, result, step)));
      return { sink: { description: this.#sink.description, numOutputRows: result.count }, observedMetrics: metrics };
    });
    await watch.time('commitOffsets', () =>
      this.#checkpoint.commit(this.#advanced(plan, query, step), this.#states, journal),
    );
    return outcome;
  }

  /** The user's own function cannot be interrupted, so a query that is stopped leaves it behind. */
  #deliver(delivery: Promise<void>): Promise<void> {
    const { signal } = this.#around;
    if (!this.#spec.onBatch) return delivery;
    return new Promise((resolve, reject) => {
      const abort = (): void => reject(signal.reason);
      delivery.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
      if (signal.aborted) abort();
      else signal.addEventListener('abort', abort, { once: true });
    });
  }

  /** Each `withWatermark` trails the latest time that it has seen, and none of them ever goes back. */
  #advanced(plan: BatchPlan, { delays }: CompiledQuery, { eventTimes }: Step): Commit {
    const marks = delays.map((delay, i) =>
      Math.max(this.#checkpoint.last?.marks[i] ?? 0, (eventTimes.get(i)?.max ?? 0) - delay),
    );
    const chosen = marks.length > 0 ? Math[this.#settings.read(WATERMARK_POLICY)](...marks) : 0;
    return { ...plan, marks, nextWatermark: Math.max(plan.watermark, chosen) };
  }

  /** The sources keep the last batch, which is run again should its commit turn out torn. */
  async #release(before: Commit | undefined): Promise<void> {
    for (const [i, end] of before?.ends.entries() ?? []) if (end !== null) await this.#sources[i].reader.commit?.(end);
  }

  async #inputs(before: Commit | undefined, { ends }: BatchPlan): Promise<BatchInput[]> {
    const inputs: BatchInput[] = [];
    for (const [i, { relation, reader }] of this.#sources.entries()) {
      const [start, end] = [before?.ends[i] ?? null, ends[i]];
      const isEmpty = end === null || JSON.stringify(start) === JSON.stringify(end);
      const rows = isEmpty ? { batches: [] } : await reader.read(start ?? undefined, end);
      inputs.push(new BatchInput(this.#around.session, relation.schema, rows));
    }
    return inputs;
  }

  /** Each batch is analyzed anew, since it has its own `current_timestamp()` and random seeds. */
  async #compile({ id, timeMs }: Pick<BatchPlan, 'id' | 'timeMs'>): Promise<CompiledQuery> {
    const { session, signal } = this.#around;
    const options = { signal, settings: this.#settings, now: BigInt(timeMs) * 1000n, batchId: id };
    return new CompiledQuery(await session.analyze(this.#plan, options), this.#spec.outputMode);
  }

  async #restore({ states, env }: CompiledQuery): Promise<void> {
    const { session, signal } = this.#around;
    this.#states = states.map(({ types }, i) => new StateTable(i, types));
    this.#cleanUps.push(() =>
      dropTables(
        session.host,
        this.#states.map(({ name }) => name),
      ),
    );
    for (const state of this.#states)
      await session.using(env, { signal }, ({ query }) => state.restore(query, this.#checkpoint.replay));
  }

  async #location(): Promise<string> {
    const { options, name, format } = this.#spec;
    const root = this.#settings.get(CHECKPOINT_ROOT);
    const given = options.checkpointlocation ?? (root && `${root}/${name ?? this.#around.runId}`);
    if (given) return given;
    if (!THROWAWAY_SINKS.has(format)) {
      const message = `The sink ${format} needs the option checkpointLocation, or the setting ${CHECKPOINT_ROOT}.`;
      throw new SparkError('_LEGACY_ERROR_TEMP_1298', message);
    }
    const holder = (await this.#around.session.host.database()).query();
    this.#cleanUps.push(() => holder.close());
    return holder.scratchPath();
  }
}
