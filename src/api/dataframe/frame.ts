import { inspect } from 'node:util';
import type { StructType } from '../../core/types.ts';
import type { ExplainMode, RunOptions } from '../../engine/engine.ts';
import type { Plan } from '../../plan/plan.ts';
import type { Runtime } from '../session/runtime.ts';
import { settle } from '../session/settle.ts';
import type { SparkSession } from '../session/spark-session.ts';
import { choiceArgument, textArgument } from './arguments.ts';
import type { DataFrame } from './dataframe.ts';
import { schemaTree } from './display/schema-tree.ts';
import type { Probe } from './rewrites/probe.ts';
import type { Untyped } from './typing/columns.ts';

const EXPLAIN_MODES = ['simple', 'extended', 'formatted', 'cost', 'codegen'] as const;

/**
 * The base of DataFrame: a plan in a session. The class is built up in layers, one a file: Frame, FrameActions,
 * Storage, RowTransformations, Combinations, Exploration, FrameFunctions, DataFrame.
 */
export abstract class Frame {
  /** The session that made this frame. */
  readonly sparkSession: SparkSession;

  /**
   * It may hold deferred nodes: `runtime` settles them on the way to the engine.
   * @internal
   */
  readonly plan: Plan;

  /** @internal */
  constructor(session: SparkSession, plan: Plan) {
    this.sparkSession = session;
    this.plan = plan;
  }

  /** @internal */
  get runtime(): Runtime {
    return this.sparkSession.runtime;
  }

  /** The names and types of the columns. It also checks every step so far. */
  schema(options?: RunOptions): Promise<StructType> {
    return this.runtime.run((signal) => this.runtime.analyze(this.plan, signal), options);
  }

  /** The name and type of each column: `[['id', 'bigint']]`. */
  async dtypes(): Promise<[name: string, type: string][]> {
    return (await this.schema()).fields.map((field) => [field.name, field.dataType.simpleString()]);
  }

  /** Prints the schema as a tree, down to `level`. */
  async printSchema(level?: number): Promise<void> {
    console.log(schemaTree(await this.schema(), level));
  }

  /** The URIs of all the files that the frame's sources have, whatever it filters. */
  inputFiles(): Promise<string[]> {
    return this.runtime.run(async (signal) => this.runtime.engine.inputFiles(await settle(this.plan, signal)));
  }

  /** The plan that the engine would run, as text. */
  explainString(mode: ExplainMode = 'simple'): Promise<string> {
    return this.runtime.run(async (signal) =>
      this.runtime.engine.explain(await settle(this.plan, signal), choiceArgument('mode', mode, EXPLAIN_MODES)),
    );
  }

  /** Prints the plan that the engine would run: `explain()`, `explain(true)`, `explain('formatted')`. */
  async explain(how: boolean | ExplainMode | { extended?: boolean; mode?: ExplainMode } = false): Promise<void> {
    const mode = typeof how === 'object' ? (how.mode ?? how.extended) : how;
    console.log(await this.explainString(typeof mode === 'string' ? mode : mode ? 'extended' : 'simple'));
  }

  /** Names this frame for SQL in this session. The name must be free. */
  createTempView(name: string): Promise<void> {
    return this.#createView(name, { global: false, replace: false });
  }

  /** Names this frame for SQL in this session: `await df.createOrReplaceTempView('exams')`. */
  createOrReplaceTempView(name: string): Promise<void> {
    return this.#createView(name, { global: false, replace: true });
  }

  /** Names this frame `global_temp.name` for all sessions of the engine. The name must be free. */
  createGlobalTempView(name: string): Promise<void> {
    return this.#createView(name, { global: true, replace: false });
  }

  /** Names this frame `global_temp.name` for all sessions of the engine. */
  createOrReplaceGlobalTempView(name: string): Promise<void> {
    return this.#createView(name, { global: true, replace: true });
  }

  /**
   * The plan would fill the screen, and its options may hold passwords.
   * @internal
   */
  [inspect.custom](): string {
    return 'DataFrame (lazy: see its rows with `await df.show()`)';
  }

  /**
   * The frame of a new step in the same session.
   * @internal
   */
  derive<Next = Untyped>(step: Plan): DataFrame<Next> {
    return this.sparkSession.frame(step);
  }

  /**
   * The frame of a step that can only be built once this frame's schema or rows are known.
   * @internal
   */
  rewrite<Next = Untyped>(build: (probe: Probe, input: Plan) => Promise<Plan>): DataFrame<Next> {
    return this.derive(this.runtime.defer((probe) => build(probe, this.plan)));
  }

  async #createView(name: string, how: { global: boolean; replace: boolean }): Promise<void> {
    await this.runtime.command({ kind: 'createView', name: textArgument('name', name), input: this.plan, ...how });
  }
}
