/** The engine that runs a session on Apache Spark, through Spark Connect. */

import type { Batch } from '../core/batch/batch.ts';
import { internalError, SparkError } from '../core/errors.ts';
import { Settings, TIME_ZONE } from '../core/settings.ts';
import { StructType } from '../core/types.ts';
import { isConnector } from '../engine/connector.ts';
import type { Engine, ExecuteOptions, ExplainMode, Result } from '../engine/engine.ts';
import type { Job, JobEngine, JobOptions, JobResult } from '../engine/job.ts';
import { ActiveStreams, type RunningStream, type StreamSpec } from '../engine/stream.ts';
import { isQuery } from '../parser/index.ts';
import type { Command } from '../plan/command.ts';
import type { Plan, Sql } from '../plan/plan.ts';
import { decodeType } from '../protocol/data-types.ts';
import { AnalyzePlanRequest_Explain_ExplainMode as ExplainModes } from '../protocol/generated/base_pb.ts';
import { type Relation, relation, tablePath } from '../protocol/messages.ts';
import { type Address, parseAddress } from './client/address.ts';
import { Artifacts } from './client/artifacts.ts';
import { checkReachable } from './client/channel.ts';
import { commandExecution, execution } from './client/execution.ts';
import { RemoteSession } from './client/remote-session.ts';
import { batchesOf, outcomeOf, rowsOf } from './client/results.ts';
import type { Closures } from './closures.ts';
import { connectorView, notePersisted } from './connectors.ts';
import { Encoding, type EncodingServices, ServerRows, schemaOf } from './encoding.ts';
import { placeFailure } from './failing-step.ts';
import { LocalRows } from './local-rows.ts';
import { forget, retain } from './retained.ts';
import { runStatement } from './statements.ts';
import { startOnSpark } from './streams.ts';
import { GLOBAL_DATABASE, namesIn, Views } from './views.ts';
import { writeMessage } from './writes.ts';

const REMOTE = 'spark.remote';
/** These describe the driver, and mean nothing to a session on the server. */
const DRIVER_SETTINGS = /^spark\.(remote|master|files|app\.name)$/;

type Sent = Parameters<typeof commandExecution>[1];

function storageLevel(name: string) {
  const [useDisk, useMemory, useOffHeap] = [/DISK|OFF_HEAP/, /MEMORY|OFF_HEAP/, /OFF_HEAP/].map((part) =>
    part.test(name),
  );
  const deserialized = useMemory && !useOffHeap && !/_SER/.test(name);
  return { useDisk, useMemory, useOffHeap, deserialized, replication: Number(/\d$/.exec(name)?.[0] ?? 1) };
}

class ClusterEngine implements Engine, JobEngine {
  readonly settings: Settings;
  readonly #initialSettings: [string, string][];
  readonly #session: RemoteSession;
  readonly #services: EncodingServices;
  readonly relaysBatches = false;
  readonly #views: Views;
  readonly #streams = new ActiveStreams();
  readonly #unusedCheckpoints: FinalizationRegistry<Relation>;
  #closures: Closures | undefined;

  constructor(address: Address, settings: Settings) {
    const session = new RemoteSession(address, settings);
    const artifacts = new Artifacts(session);
    const closures = async (): Promise<Closures> => {
      const { Closures } = await import('./closures.ts');
      this.#closures ??= new Closures(this.#services, artifacts);
      return this.#closures;
    };
    this.settings = settings;
    this.#initialSettings = settings.entries();
    this.#session = session;
    this.#services = { session, localRows: new LocalRows(artifacts), closures };
    this.#unusedCheckpoints = new FinalizationRegistry((rows) => forget(session, rows));
    this.#views = new Views({
      copy: async (view, name) => {
        const input = await new Encoding(this.#services).relation(view);
        await outcomeOf(
          commandExecution(session, { case: 'createDataframeView', value: { input, name } }, { isQuiet: true }),
        );
      },
      drop: (name) => {
        const input = relation({ case: 'sql', value: { query: `DROP VIEW IF EXISTS ${tablePath([name])}` } });
        session.inBackground(() =>
          outcomeOf(commandExecution(session, { case: 'sqlCommand', value: { input } }, { isQuiet: true })),
        );
      },
    });
  }

  /** Spark passes over the settings that are fixed when its server starts. */
  static async open(address: Address, settings: Settings): Promise<ClusterEngine> {
    const engine = new ClusterEngine(address, settings);
    // The program's time zone is the driver's on both engines, wherever the cluster stands.
    const entries = new Map([[TIME_ZONE.key, settings.read(TIME_ZONE)], ...settings.entries()]);
    const pairs = [...entries].filter(([key]) => !DRIVER_SETTINGS.test(key)).map(([key, value]) => ({ key, value }));
    try {
      const session = engine.#session;
      const answers = await session.config({ case: 'isModifiable', value: { keys: pairs.map(({ key }) => key) } });
      // Only for a setting that a session may change is a refusal the user's mistake.
      for (const silent of [false, true]) {
        const chosen = pairs.filter((_, index) => (answers[index].value === 'false') === silent);
        if (chosen.length > 0) await session.config({ case: 'set', value: { pairs: chosen, silent } });
      }
      return engine;
    } catch (error) {
      await engine.close();
      throw error;
    }
  }

  async setting(key: string): Promise<string | undefined> {
    if (DRIVER_SETTINGS.test(key) && this.settings.has(key)) return this.settings.get(key);
    const [{ value }] = await this.#session.config({ case: 'getOption', value: { keys: [key] } });
    return value ?? this.settings.get(key);
  }

  analyze(plan: Plan): Promise<StructType> {
    return this.#resolving(plan, {}, (root, options) => schemaOf(this.#session, root, options));
  }

  inputFiles(plan: Plan): Promise<string[]> {
    return this.#resolving(plan, {}, async (root, options) => {
      const value = { plan: { opType: { case: 'root', value: root } } } as const;
      const result = await this.#session.analyze({ case: 'inputFiles', value }, options);
      if (result.case !== 'inputFiles') throw internalError('Spark gave no list of files.');
      return result.value.files;
    });
  }

  explain(plan: Plan, mode: ExplainMode): Promise<string> {
    return this.#resolving(plan, {}, async (root, options) => {
      const explainMode = ExplainModes[mode.toUpperCase() as Uppercase<ExplainMode>];
      const value = { plan: { opType: { case: 'root', value: root } }, explainMode } as const;
      const result = await this.#session.analyze({ case: 'explain', value }, options);
      if (result.case !== 'explain') throw internalError('Spark gave no explanation.');
      return result.value.explainString;
    });
  }

  /** Spark answers a query with its schema first, so starting it now saves analysing it twice. */
  execute(plan: Plan, options: ExecuteOptions = {}): Promise<Result> {
    return this.#resolving(plan, options, async (root, request) => {
      const responses = execution(this.#session, { case: 'root', value: root }, request);
      try {
        for (let next = await responses.next(); !next.done; next = await responses.next()) {
          if (!next.value.schema) continue;
          const schema = decodeType(next.value.schema) as StructType;
          return { schema, batches: this.#noticingLosses(batchesOf(responses, schema, options.onObserved)) };
        }
        throw internalError('Spark gave no schema.');
      } catch (error) {
        await responses.return(undefined);
        throw error;
      }
    });
  }

  async isCached(name: readonly string[]): Promise<boolean> {
    const question = relation({
      case: 'catalog',
      value: { catType: { case: 'isCached', value: { tableName: tablePath(name) } } },
    });
    const [[answer]] = await rowsOf(execution(this.#session, { case: 'root', value: question }, { isQuiet: true }));
    return answer === true;
  }

  async runJob(job: Job, options?: JobOptions): Promise<JobResult> {
    return (await this.#services.closures()).jobs.run(job, options);
  }

  async command(command: Command, options: ExecuteOptions = {}): Promise<Plan | undefined> {
    const encoding = new Encoding(this.#services, { signal: options.signal, description: command.kind });
    const send = (sent: Sent): Promise<unknown> =>
      outcomeOf(commandExecution(this.#session, sent, encoding.options), options.onObserved);
    switch (command.kind) {
      case 'sql': {
        const statement: Sql = { kind: 'sql', text: command.text, parameters: command.parameters };
        if (isQuery(command.text)) return this.#views.pin(statement, command.text);
        const view = connectorView(command.text);
        if (view)
          return this.command(view, options).then(() => ({ kind: 'local', schema: new StructType(), batches: [] }));
        return runStatement(statement, this.#session, this.#views, encoding);
      }
      case 'pinViews':
        return this.#views.pin(command.input, namesIn(command.input));
      case 'checkpoint': {
        const storage = { memory: true, disk: true, checkpoint: true };
        const rows = new ServerRows(
          await retain(this.#session, await encoding.relation(command.input), storage, encoding.options),
        );
        this.#unusedCheckpoints.register(rows, rows.relation);
        return rows.plan();
      }
      case 'write':
        if (isConnector(command.format) && command.target.kind === 'path') {
          await (await import('../engine/connector-run.ts')).runWrite(command, this, options);
          return;
        }
        await send({ case: 'writeOperation', value: writeMessage(command, await encoding.relation(command.input)) });
        return;
      case 'createView': {
        const { name, global: isGlobal, replace } = command;
        if (replace) await this.#views.retire(name);
        const input = await encoding.relation(command.input);
        await send({ case: 'createDataframeView', value: { input, name, isGlobal, replace } });
        this.#views.add(name, isGlobal ? GLOBAL_DATABASE : undefined);
        return;
      }
      case 'persist':
      case 'unpersist': {
        notePersisted(command.input);
        const level = command.kind === 'persist' ? { storageLevel: storageLevel(command.storageLevel) } : {};
        const value = { relation: await encoding.relation(command.input), ...level };
        await this.#session.analyze({ case: command.kind, value }, encoding.options);
        return;
      }
      case 'registerUdf':
        await send({ case: 'registerFunction', value: await (await this.#services.closures()).function(command.udf) });
        return;
      case 'configure':
        await this.#configure(command.key, command.value);
        return;
    }
  }

  isStreaming(plan: Plan): Promise<boolean> {
    return this.#resolving(plan, {}, async (root, options) => {
      const value = { plan: { opType: { case: 'root', value: root } } } as const;
      const result = await this.#session.analyze({ case: 'isStreaming', value }, options);
      return result.case === 'isStreaming' && result.value.isStreaming;
    });
  }

  async startStream(spec: StreamSpec): Promise<RunningStream> {
    if (spec.format === 'memory' && spec.name) await this.#views.retire(spec.name);
    const stream = await this.#resolving(spec.input, {}, (root) => startOnSpark(this.#session, spec, root));
    if (spec.format === 'memory') this.#views.add(spec.name!, undefined);
    return this.#streams.add(stream);
  }

  newSession(): Promise<Engine> {
    return ClusterEngine.open({ ...this.#session.address, sessionId: undefined }, new Settings(this.#initialSettings));
  }

  close(): Promise<void> {
    return this.#streams.stopAll().then(() => this.#session.close());
  }

  async #configure(key: string, value: string | undefined): Promise<void> {
    if (key === REMOTE) throw new SparkError('CANNOT_MODIFY_CONFIG', `"${key}" is fixed when the session starts.`);
    if (value === undefined) this.settings.unset(key);
    // Our own check of the value comes first, and leaves the setting alone if either side refuses.
    else new Settings([[key, value]]);
    const sent = value ?? (key === TIME_ZONE.key ? TIME_ZONE.fallback() : undefined);
    if (sent === undefined) await this.#session.config({ case: 'unset', value: { keys: [key] } });
    else if (!DRIVER_SETTINGS.test(key))
      await this.#session.config({ case: 'set', value: { pairs: [{ key, value: sent }] } });
    if (value !== undefined) this.settings.set(key, value);
  }

  /** Encodes a plan and has Spark resolve it, with the temp views held still in between. */
  async #resolving<T>(
    plan: Plan,
    { signal }: ExecuteOptions,
    send: (root: Relation, options: Encoding['options']) => Promise<T>,
  ): Promise<T> {
    const release = await this.#views.hold();
    try {
      const encoding = new Encoding(this.#services, { signal });
      const root = await encoding.relation(plan);
      return await send(root, encoding.options).catch(async (error) => {
        await placeFailure(error, plan, async (step) =>
          schemaOf(this.#session, await encoding.relation(step), { signal }),
        );
        throw error;
      });
    } finally {
      release();
    }
  }

  async *#noticingLosses(batches: AsyncIterable<Batch>): AsyncGenerator<Batch> {
    try {
      yield* batches;
    } catch (error) {
      this.#closures?.jobs.noticeLoss(error);
      throw error;
    }
  }
}

/** Opens a session at the address in the setting `spark.remote`, which from then on shows no token. */
export async function connectCluster(settings: Settings): Promise<Engine> {
  const address = parseAddress(settings.get(REMOTE)!);
  settings.set(REMOTE, `sc://${address.authority}`);
  await checkReachable(address);
  return ClusterEngine.open(address, settings);
}
