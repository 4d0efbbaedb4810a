import { notImplemented, SparkError } from '../../core/errors.ts';
import type { StreamSpec, Trigger } from '../../engine/stream.ts';
import type { OutputMode } from '../../engine/stream-source.ts';
import { parseTableName } from '../../parser/index.ts';
import { textArgument } from '../dataframe/arguments.ts';
import type { DataFrame } from '../dataframe/dataframe.ts';
import type { RowOf, Untyped } from '../dataframe/typing/columns.ts';
import { functionArgument } from '../rdd/arguments.ts';
import { OptionSetter, type OptionValue, type OptionValues } from '../session/options.ts';
import {
  type BatchFunction,
  consoleSink,
  type ForeachWriter,
  guarded,
  partitionWriter,
  writerArgument,
} from './driver-sinks.ts';
import type { StreamingQuery } from './query.ts';
import { type TriggerOptions, triggerOf } from './trigger.ts';

/** The options of a sink, and maybe what the writer's methods would set. */
export interface StreamOptions {
  readonly format?: string;
  readonly outputMode?: OutputMode;
  readonly queryName?: string;
  readonly partitionBy?: string | readonly string[];
  readonly checkpointLocation?: string;
  readonly [option: string]: OptionValue | readonly string[];
}

const OUTPUT_MODES: readonly OutputMode[] = ['append', 'update', 'complete'];

/**
 * Describes where a stream's results go, and starts the query.
 *
 * @example
 * const query = await counts.writeStream.outputMode('update').format('console').start();
 * await query.awaitTermination();
 */
export class DataStreamWriter<R = Untyped> extends OptionSetter {
  readonly #frame: DataFrame;
  #format = 'parquet';
  #mode: OutputMode = 'append';
  #trigger: Trigger = { kind: 'processingTime', intervalMs: 0 };
  #partitionBy: readonly string[] = [];
  #name?: string;
  #batchFunction?: BatchFunction;
  #rowWriter?: ForeachWriter<Untyped>;

  /** @internal */
  constructor(frame: DataFrame) {
    super();
    this.#frame = frame;
  }

  /** Names the sink: a file format, `console`, `memory`, `noop` or a connector. The default is `parquet`. */
  format(source: string): this {
    this.#format = textArgument('source', source).toLowerCase();
    return this;
  }

  /** Says what each batch gives: the rows that are final (the default), those that changed, or the whole result. */
  outputMode(outputMode: OutputMode): this {
    const mode = OUTPUT_MODES.find((one) => one === textArgument('outputMode', outputMode).toLowerCase());
    if (!mode) {
      const message = `The output mode '${outputMode}' is unknown. Use 'append', 'update' or 'complete'.`;
      throw new SparkError('STREAMING_OUTPUT_MODE.INVALID', message);
    }
    this.#mode = mode;
    return this;
  }

  /** Says when batches run: `trigger({ processingTime: '10 seconds' })`. By default, as soon as there is data. */
  trigger(options: TriggerOptions): this {
    this.#trigger = triggerOf(options);
    return this;
  }

  /** Names the query, and with the sink `memory` its temp view. */
  queryName(queryName: string): this {
    if (textArgument('queryName', queryName).trim() === '')
      throw new SparkError('VALUE_NOT_NON_EMPTY_STR', "A query's name cannot be empty.");
    this.#name = queryName;
    return this;
  }

  /** Writes a folder such as `year=2024/` for each value of these columns. */
  partitionBy(...cols: (string | readonly string[])[]): this {
    this.#partitionBy = cols.flat().map((name) => textArgument('cols', name));
    return this;
  }

  /** Calls a function for each row, on the executors: `foreach((row) => send(row))`. */
  foreach(f: ForeachWriter<RowOf<R>> | ((row: RowOf<R>) => unknown)): this {
    this.#rowWriter = writerArgument(f);
    return this.format('foreach');
  }

  /**
   * Calls a function with each batch's result, in the driver. The batch counts once the function's promise resolves.
   *
   * @example
   * df.writeStream.foreachBatch((batch, id) => batch.write.mode('overwrite').parquet(`out/${id}`));
   */
  foreachBatch(func: BatchFunction<R>): this {
    functionArgument('func', func);
    this.#batchFunction = guarded(func);
    return this.format('foreachBatch');
  }

  /** Starts the query, which then runs in the background. What it cannot do is refused here. */
  async start(path?: string, options?: StreamOptions): Promise<StreamingQuery> {
    this.#take({ ...options, ...(path !== undefined && { path: textArgument('path', path) }) });
    return this.#start();
  }

  /** Starts the query, writing to a table of the catalog, which is created if need be. */
  async toTable(tableName: string, options?: StreamOptions): Promise<StreamingQuery> {
    this.#take(options);
    return this.#start(parseTableName(textArgument('tableName', tableName)));
  }

  #take({ format, outputMode, queryName, partitionBy, ...options }: StreamOptions = {}): void {
    if (format !== undefined) this.format(format);
    if (outputMode !== undefined) this.outputMode(outputMode);
    if (queryName !== undefined) this.queryName(queryName);
    if (partitionBy !== undefined) this.partitionBy(partitionBy);
    this.options(options as OptionValues);
  }

  #start(table?: readonly string[]): Promise<StreamingQuery> {
    const { sparkSession, runtime, plan: input } = this.#frame;
    const layout = { options: this.given, partitionBy: this.#partitionBy, outputMode: this.#mode };
    const spec = { input, name: this.#name, format: this.#format, trigger: this.#trigger, table, ...layout };
    return sparkSession.streams.start({
      ...spec,
      ...(runtime.engine.relaysBatches ? this.#inDriver() : this.#onCluster()),
    });
  }

  #taker(): BatchFunction | undefined {
    const writer = this.#rowWriter;
    if (this.#format === 'console') return consoleSink(this.given);
    if (this.#format === 'foreach' && writer) return (batch, id) => batch.foreachPartition(partitionWriter(writer, id));
    return this.#format === 'foreachbatch' ? this.#batchFunction : undefined;
  }

  #inDriver(): Partial<StreamSpec> {
    const take = this.#taker();
    const { sparkSession } = this.#frame;
    return { onBatch: take && (async (rows, id) => void (await take(sparkSession.frame(rows), id))) };
  }

  /** Spark runs the query itself, so a function of the user's can only be a step of its plan. */
  #onCluster(): Partial<StreamSpec> {
    const writer = this.#rowWriter;
    if (this.#format === 'foreachbatch') {
      const problem = 'foreachBatch is not supported on a cluster, where Spark would call it on its own server.';
      throw new SparkError('NOT_IMPLEMENTED', `${problem} Use foreach, or a sink such as parquet, delta or kafka.`);
    }
    if (this.#format !== 'foreach' || !writer) return {};
    if ((writer.open?.length ?? 0) > 1) throw notImplemented("The epochId of a foreach writer's open, on a cluster,");
    return {
      input: this.#frame.mapPartitions(partitionWriter(writer, Number.NaN), 'written int').plan,
      format: 'noop',
    };
  }
}
