import { SchemaMemory } from '../analyzer/analyze.ts';
import { Settings } from '../core/settings.ts';
import type { StructType } from '../core/types.ts';
import type { Engine, ExecuteOptions, ExplainMode, Result } from '../engine/engine.ts';
import type { Job, JobOptions, JobResult } from '../engine/job.ts';
import { ActiveStreams, type RunningStream, type StreamSpec } from '../engine/stream.ts';
import { isQuery } from '../parser/index.ts';
import type { Command } from '../plan/command.ts';
import type { Plan } from '../plan/plan.ts';
import { storedRelation } from './cache.ts';
import { createFrameView } from './catalog/views.ts';
import { explainPlan } from './explain.ts';
import { Host } from './host.ts';
import { Session } from './session.ts';
import { substituteVariables } from './variables.ts';

class EmbeddedEngine implements Engine {
  readonly settings: Settings;
  readonly relaysBatches = true;
  readonly #session: Session;
  readonly #streams = new ActiveStreams();
  #schemas = new SchemaMemory();
  #closed?: Promise<void>;

  constructor(host: Host) {
    host.retain();
    this.settings = new Settings(host.settings.entries());
    this.#session = new Session(host, this.settings);
  }

  async setting(key: string): Promise<string | undefined> {
    return this.settings.get(key);
  }

  async analyze(plan: Plan): Promise<StructType> {
    return (await this.#session.analyze(plan, {}, this.#schemas)).schema;
  }

  explain(plan: Plan, mode: ExplainMode): Promise<string> {
    return explainPlan(plan, mode, this.#session);
  }

  async inputFiles(plan: Plan): Promise<string[]> {
    return (await import('./input-files.ts')).inputFiles(plan, this.#session);
  }

  async execute(plan: Plan, options: ExecuteOptions = {}): Promise<Result> {
    const analyzed = await this.#session.analyze(plan, options);
    return { schema: analyzed.schema, batches: this.#session.stream(analyzed, options, plan) };
  }

  async command(command: Command, options: ExecuteOptions = {}): Promise<Plan | undefined> {
    const session = this.#session;
    this.#schemas = new SchemaMemory();
    switch (command.kind) {
      case 'sql': {
        const { parameters } = command;
        const text = substituteVariables(command.text, this.settings);
        return isQuery(text)
          ? session.catalog.pin({ kind: 'sql', text, parameters })
          : (await import('./catalog/statements.ts')).runStatement(text, parameters, session, options);
      }
      case 'pinViews':
        return session.catalog.pin(command.input);
      case 'checkpoint':
        return session.withSelect(command.input, options, async (sql, { schema }, { query }) => {
          const table = await (await session.host.database()).store(query, sql);
          return { kind: 'external', schema, source: storedRelation(schema, table) };
        });
      case 'createView':
        await createFrameView(session.catalog, command);
        break;
      case 'write':
        if (command.target.kind === 'path') await session.sources.write(command, options);
        else
          await (await import('./catalog/statements.ts')).runTableWrite(command, command.target.name, session, options);
        break;
      case 'persist':
        session.host.cache.add(command.input, session);
        break;
      case 'unpersist':
        await session.host.cache.remove(command.input);
        break;
      case 'registerUdf':
        session.udfs.set(command.udf.name.toLowerCase(), command.udf);
        break;
      case 'configure':
        if (command.value === undefined) this.settings.unset(command.key);
        else this.settings.set(command.key, command.value);
    }
    return undefined;
  }

  async runJob(job: Job, options?: JobOptions): Promise<JobResult> {
    const session = this.#session;
    return (await session.host.scheduler()).runJob(job, { ...options, readFrame: session.readFrame.bind(session) });
  }

  async isCached(name: readonly string[]): Promise<boolean> {
    return this.#session.catalog.isCached(name);
  }

  async isStreaming(plan: Plan): Promise<boolean> {
    const { isStreaming } = await import('./microbatch/stream-relation.ts');
    return isStreaming((await this.#session.analyze(plan)).plan);
  }

  async startStream(spec: StreamSpec): Promise<RunningStream> {
    const { MicroBatchQuery } = await import('./microbatch/query.ts');
    const query = this.#streams.add(new MicroBatchQuery(spec, this.#session, this));
    await query.started;
    return query;
  }

  async newSession(): Promise<Engine> {
    return new EmbeddedEngine(this.#session.host);
  }

  close(): Promise<void> {
    const { host } = this.#session;
    this.#closed ??= this.#streams
      .stopAll()
      .then(() => host.cache.invalidate(this.#session))
      .then(() => host.release());
    return this.#closed;
  }
}

export async function createEmbeddedEngine(settings: Settings): Promise<Engine> {
  return new EmbeddedEngine(new Host(settings));
}
