import { type Analyzed, analyze, type Moment, type SchemaMemory } from '../analyzer/analyze.ts';
import type { Catalog } from '../analyzer/context.ts';
import type { Batch } from '../core/batch/batch.ts';
import { internalError } from '../core/errors.ts';
import type { Settings } from '../core/settings.ts';
import type { ExecuteOptions, RunOptions } from '../engine/engine.ts';
import type { Dataset } from '../engine/job.ts';
import type { Environment } from '../functions/environment.ts';
import type { Udf } from '../plan/expression.ts';
import type { Plan } from '../plan/plan.ts';
import { SessionCatalog } from './catalog/session-catalog.ts';
import { Execution } from './execution.ts';
import { openExternal } from './foreign.ts';
import type { Host } from './host.ts';
import { QueryReport } from './query-report.ts';
import { Sources } from './sources.ts';

/** A micro-batch has the settings that its query started with. */
export interface AnalysisOptions extends RunOptions, Moment {
  readonly settings?: Settings;
}

/** One session's state, and the two things that every action does with it: analyze a plan, and run it. */
export class Session {
  readonly host: Host;
  readonly settings: Settings;
  readonly catalog: SessionCatalog;
  readonly sources: Sources;
  readonly udfs = new Map<string, Udf>();

  constructor(host: Host, settings: Settings) {
    this.host = host;
    this.settings = settings;
    this.catalog = new SessionCatalog(this);
    this.sources = new Sources(this);
  }

  analyze(plan: Plan, options: AnalysisOptions = {}, memory?: SchemaMemory): Promise<Analyzed> {
    const { catalog, host } = this;
    const lookUps: Catalog = {
      database: catalog.currentDatabase,
      temporaryView: (key) => catalog.temporaryView(key),
      read: (node) => (node.kind === 'read' ? this.sources.open(node, options) : openExternal(node, this)),
      table: catalog.tables(),
      udf: (name) => this.udfs.get(name),
      cacheKey: (node) => (host.cache.has(node) ? node : undefined),
      compute: (value, env) => this.using(env, options, (execution) => execution.evaluate(value)),
    };
    return analyze(plan, options.settings ?? this.settings, lookUps, memory, options);
  }

  /** The caller closes the execution's query. */
  async start(env: Environment, options: RunOptions): Promise<Execution> {
    return new Execution(this.host, (await this.host.database()).query(options), env);
  }

  async using<T>(env: Environment, options: RunOptions, work: (execution: Execution) => Promise<T>): Promise<T> {
    const execution = await this.start(env, options);
    try {
      return await work(execution);
    } finally {
      await execution.query.close();
    }
  }

  /** The rows of the query behind an RDD. */
  async *readFrame({ definition }: Dataset, signal: AbortSignal): AsyncIterable<Batch> {
    if (definition.kind !== 'frame') throw internalError('Only a frame has rows to read.');
    yield* this.stream(await this.analyze(definition.plan, { signal }), { signal });
  }

  async *stream(analyzed: Analyzed, options: ExecuteOptions, plan?: Plan): AsyncIterable<Batch> {
    const execution = await this.start(analyzed.env, options);
    const report = QueryReport.start(execution.query, analyzed, plan, options);
    try {
      await observe(analyzed, execution, options);
      for await (const batch of execution.stream(analyzed)) {
        report?.count(batch.length);
        yield batch;
      }
    } catch (error) {
      report?.fail(error);
      throw error;
    } finally {
      await execution.query.close();
    }
  }

  /** Analyzes a plan and hands its SELECT to `work`, for a command that stores the rows. */
  async withSelect<T>(
    plan: Plan,
    options: ExecuteOptions,
    work: (sql: string, analyzed: Analyzed, execution: Execution) => Promise<T>,
  ): Promise<T> {
    const analyzed = await this.analyze(plan, options);
    return this.using(analyzed.env, options, async (execution) => {
      const report = QueryReport.start(execution.query, analyzed, plan, options);
      try {
        await observe(analyzed, execution, options);
        return await work(await execution.sql(analyzed), analyzed, execution);
      } catch (error) {
        report?.fail(error);
        throw error;
      }
    });
  }
}

/** Reports the metrics of `observe`, each from a query of its own. */
export async function observe(
  { observations }: Analyzed,
  execution: Execution,
  { onObserved }: ExecuteOptions,
): Promise<void> {
  if (!onObserved) return;
  for (const observation of observations) {
    for await (const metrics of execution.stream(observation)) onObserved(observation.name, metrics);
  }
}
