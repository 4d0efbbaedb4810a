import { TRAVEL, type Travel } from '../../closure/index.ts';
import { callSite, SparkError } from '../../core/errors.ts';
import { StructType } from '../../core/types.ts';
import type { Engine, RunOptions } from '../../engine/engine.ts';
import { addLocalFiles, listedFiles } from '../../executor/spark-files.ts';
import type { Plan } from '../../plan/plan.ts';
import { Catalog } from '../catalog/catalog.ts';
import { integerArgument, longArgument, textArgument } from '../dataframe/arguments.ts';
import { DataFrame } from '../dataframe/dataframe.ts';
import type { Untyped } from '../dataframe/typing/columns.ts';
import type { RowOfObjects, RowOfSchema } from '../dataframe/typing/schemas.ts';
import { DRIVER_ADVICE } from '../rdd/core.ts';
import { planOfRdd } from '../rdd/from-rdd.ts';
import { RDD } from '../rdd/rdd.ts';
import { SparkContext } from '../rdd/spark-context.ts';
import { UdfRegistration } from '../rdd/udf.ts';
import { StreamingQueryManager } from '../stream/manager.ts';
import { DataStreamReader } from '../stream/reader.ts';
import { type ArrowData, isArrowData, planOfArrow } from './arrow.ts';
import { SparkSessionBuilder } from './builder.ts';
import { SessionFileSystem } from './file-system.ts';
import { type LocalSchema, localPlan } from './local-data.ts';
import { Monitoring } from './monitoring.ts';
import { mayNameViews } from './plan-parts.ts';
import { DataFrameReader } from './reader.ts';
import { Runtime } from './runtime.ts';
import { RuntimeConfig } from './runtime-config.ts';
import type { SchemaLike } from './schemas.ts';
import { stepOf } from './settle.ts';
import { type SqlArguments, startStatement } from './statement.ts';
import { TableValuedFunction } from './table-functions.ts';

let nextPlanId = 0;

/**
 * The way into Faísca: it reads data, runs SQL and holds the temp views and settings.
 *
 * @example
 * await using spark = await SparkSession.builder.getOrCreate();
 * await spark.sql('SELECT 1 + 1 AS two').show();
 */
export class SparkSession implements AsyncDisposable {
  /**
   * The sessions that have not been stopped, oldest first.
   * @internal
   */
  static readonly running = new Set<SparkSession>();

  /** @internal */
  readonly runtime: Runtime;

  /** The settings of this session. */
  readonly conf: RuntimeConfig;

  /** The streaming queries of this session. */
  readonly streams: StreamingQueryManager;

  /** @internal */
  readonly monitoring: Monitoring;

  readonly #isChild: boolean;

  #context: SparkContext | undefined;

  /** @internal */
  constructor(engine: Engine, parent?: SparkSession) {
    this.runtime = new Runtime(engine);
    this.conf = new RuntimeConfig(this.runtime);
    this.monitoring = new Monitoring(engine.settings, parent?.monitoring);
    this.streams = new StreamingQueryManager(this.runtime, this.monitoring);
    this.#isChild = parent !== undefined;
    addLocalFiles(listedFiles(engine.settings.get('spark.files')));
    SparkSession.running.add(this);
  }

  /** Starts to describe a session: `await SparkSession.builder.appName('demo').getOrCreate()`. */
  static get builder(): SparkSessionBuilder {
    return new SparkSessionBuilder();
  }

  /** The session that was built last and still runs, if any. */
  static getActiveSession(): SparkSession | undefined {
    return [...SparkSession.running].findLast((session) => !session.#isChild);
  }

  /** Like `getActiveSession`, but an error where there is none. */
  static active(): SparkSession {
    const session = SparkSession.getActiveSession();
    if (session) return session;
    throw new SparkError('NO_ACTIVE_OR_DEFAULT_SESSION', 'No session is running. Build one with SparkSession.builder.');
  }

  /** The version of Spark whose answers Faísca gives. */
  get version(): string {
    return '4.1.2';
  }

  /** Whether `stop` has been called. */
  get isStopped(): boolean {
    return this.runtime.isStopped;
  }

  /** The address of the monitoring page, or null while it is off. `spark.ui.enabled` turns it on. */
  get uiWebUrl(): string | null {
    return this.monitoring.url;
  }

  /** Makes RDDs, broadcast variables and accumulators. */
  get sparkContext(): SparkContext {
    this.#context ??= new SparkContext(this);
    return this.#context;
  }

  /** Names functions for SQL: `spark.udf.register('twice', (n: number) => n * 2, 'bigint')`. */
  get udf(): UdfRegistration {
    return new UdfRegistration(this.runtime);
  }

  /** The databases, tables, views and functions: `await spark.catalog.listTables()`. */
  get catalog(): Catalog {
    return new Catalog(this);
  }

  /** Lists folders, on this machine and in object stores: `await spark.fs.ls('s3a://sales/2024')`. */
  get fs(): SessionFileSystem {
    return new SessionFileSystem(this.runtime);
  }

  /** Reads files and tables: `spark.read.csv('exams.csv', { header: true })`. */
  get read(): DataFrameReader {
    return new DataFrameReader(this);
  }

  /** Reads data that keeps coming: `spark.readStream.schema('id int').json('incoming/')`. */
  get readStream(): DataStreamReader {
    return new DataStreamReader(this);
  }

  /** The functions that give a table: `spark.tvf.explode(F.lit([1, 2]))`. */
  get tvf(): TableValuedFunction {
    return new TableValuedFunction(this);
  }

  /** A frame with no rows and no columns. */
  get emptyDataFrame(): DataFrame {
    return this.frame({ kind: 'local', schema: new StructType(), batches: [] });
  }

  /**
   * A query or a command. The result chains at once; awaiting it checks a query, or waits for a command, which starts
   * now and runs once. Values reach `?` and `:name` markers as values, never as text.
   *
   * @example
   * await spark.sql('SELECT id FROM exams WHERE result > :min', { min: 70 }).collect();
   */
  sql(text: string, args?: SqlArguments, options?: RunOptions): DataFrame & PromiseLike<DataFrame> {
    return startStatement(this, textArgument('sqlQuery', text), args, options);
  }

  /** A table or a view. The frame keeps the temp view that the name means now. */
  table(name: string): DataFrame {
    return this.read.table(name);
  }

  /** One bigint column `id`, from `start` up to but without `end`: `spark.range(5)`, `spark.range(10, 0, -2)`. */
  range(start: number | bigint, end?: number | bigint, step: number | bigint = 1, numPartitions?: number): DataFrame {
    return this.frame({
      kind: 'range',
      start: end === undefined ? 0n : longArgument('start', start),
      end: longArgument('end', end ?? start),
      step: longArgument('step', step),
      partitions: numPartitions === undefined ? undefined : integerArgument('numPartitions', numPartitions, 1),
    });
  }

  /**
   * A frame of objects, arrays, single values or Arrow data. The schema is a DDL string, a StructType, the promise of one, or
   * just the column names; without types, they are inferred from all rows.
   *
   * @example
   * spark.createDataFrame([{ id: 1, name: 'Ana' }]);
   * spark.createDataFrame([[1, 'Ana']], 'id int, name string');
   */
  createDataFrame(table: ArrowData, schema?: SchemaLike | readonly string[]): DataFrame;
  createDataFrame<T>(data: Iterable<T> | RDD<T>): DataFrame<RowOfObjects<T>>;
  createDataFrame<const S extends LocalSchema>(
    data: Iterable<unknown> | RDD<unknown>,
    schema: S,
  ): DataFrame<RowOfSchema<S>>;
  createDataFrame(data: Iterable<unknown> | RDD<unknown>, schema?: LocalSchema): DataFrame;
  createDataFrame(data: Iterable<unknown> | RDD<unknown> | ArrowData, schema?: LocalSchema): DataFrame {
    if (data instanceof RDD) return this.frame(planOfRdd(data, schema));
    if (!isArrowData(data)) return this.frame(localPlan(data, schema));
    const frame = this.frame(stepOf(planOfArrow(data)));
    return Array.isArray(schema) ? frame.toDF(schema) : schema ? frame.to(schema as SchemaLike) : frame;
  }

  /** A session on the same engine, with temp views and settings of its own. Stopping it frees only those. */
  newSession(): Promise<SparkSession> {
    return this.runtime.run(async () => new SparkSession(await this.runtime.engine.newSession(), this));
  }

  /** Cancels every action and command of this session that is running or waiting. */
  interruptAll(): void {
    this.runtime.interrupt();
  }

  /** Waits for the commands already called, cancels the actions that still run, and frees the session. */
  stop(): Promise<void> {
    SparkSession.running.delete(this);
    // A batch at work may still need the session, to finish in.
    const queries = this.streams.active;
    const stop = (): Promise<void> => this.runtime.stop().finally(() => this.monitoring.stop());
    return queries.length === 0 ? stop() : Promise.allSettled(queries.map((query) => query.stop())).then(stop);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }

  /** @internal */
  [TRAVEL](): Travel {
    return { refusal: 'a SparkSession, which works on the driver only', advice: DRIVER_ADVICE };
  }

  /**
   * Makes a frame whose root is this new step, marked with the line of the user's program that is calling.
   * @internal
   */
  frame<R = Untyped>(step: Plan): DataFrame<R> {
    const origin = callSite();
    const root = mayNameViews(step) ? this.runtime.pinViews({ ...step, origin }) : step;
    return this.frameAt({ ...root, planId: nextPlanId++, origin });
  }

  /**
   * Another object for the frame that has this root.
   * @internal
   */
  frameAt<R = Untyped>(root: Plan): DataFrame<R> {
    return new DataFrame(this, root);
  }
}
