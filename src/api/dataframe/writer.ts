import { callSite, notImplemented, SparkError } from '../../core/errors.ts';
import { parseTableName } from '../../parser/index.ts';
import type { SaveMode, Write } from '../../plan/command.ts';
import type { Options } from '../../plan/plan.ts';
import { OptionSetter, type OptionValue, type OptionValues, withOptions } from '../session/options.ts';
import { textArgument } from './arguments.ts';
import type { Frame } from './frame.ts';

export type SaveModeName = SaveMode | 'errorifexists' | 'default';

/** The options of a format, and maybe the mode, the partition columns and a signal that cancels the write. */
export interface WriteOptions {
  readonly mode?: SaveModeName;
  readonly format?: string;
  readonly partitionBy?: string | readonly string[];
  readonly signal?: AbortSignal;
  /** For `jdbc`: more options, such as `user` and `password`. */
  readonly properties?: OptionValues;
  readonly [option: string]: OptionValue | OptionValues | readonly string[] | AbortSignal;
}

function saveModeOf(name: string): SaveMode {
  const mode = textArgument('saveMode', name).toLowerCase();
  if (mode === 'errorifexists' || mode === 'default') return 'error';
  if (['error', 'append', 'overwrite', 'ignore', 'upsert'].includes(mode)) return mode as SaveMode;
  const message = `The save mode '${name}' is unknown. Use 'error', 'append', 'overwrite', 'ignore' or 'upsert'.`;
  throw new SparkError('INVALID_SAVE_MODE', message);
}

/**
 * Describes a write, which appears whole or not at all.
 *
 * @example
 * await df.write.mode('overwrite').partitionBy('year').parquet('out/');
 * await df.write.csv('out/', { header: true, mode: 'append' });
 */
export class DataFrameWriter extends OptionSetter {
  readonly #frame: Frame;
  #format: string | undefined;
  #mode: SaveMode = 'error';
  #partitionBy: readonly string[] = [];

  /** @internal */
  constructor(frame: Frame) {
    super();
    this.#frame = frame;
  }

  /** Names the format or connector. The default is `parquet`. */
  format(source: string): this {
    this.#format = textArgument('source', source);
    return this;
  }

  /** Says what happens where the target exists. The default is an error. */
  mode(saveMode: SaveModeName): this {
    this.#mode = saveModeOf(saveMode);
    return this;
  }

  /** Writes a folder such as `year=2024/` for each value of these columns. */
  partitionBy(...cols: (string | readonly string[])[]): this {
    this.#partitionBy = cols.flat().map((name) => textArgument('cols', name));
    return this;
  }

  /** Bucketed tables are not supported. */
  bucketBy(_numBuckets: number, ..._cols: (string | readonly string[])[]): never {
    throw notImplemented('Writing buckets with bucketBy', callSite());
  }

  /** Writes in the format that was named, here or by `format`. */
  async save(path?: string, options?: WriteOptions): Promise<void> {
    const { path: pathOption, ...rest } = this.#take(options);
    const target = path === undefined ? pathOption : textArgument('path', path);
    await this.#write({ kind: 'path', path: target }, rest, options);
  }

  /** Writes CSV files into a folder. */
  csv(path: string, options?: WriteOptions): Promise<void> {
    return this.format('csv').save(path, options);
  }

  /** Writes JSON Lines files into a folder. */
  json(path: string, options?: WriteOptions): Promise<void> {
    return this.format('json').save(path, options);
  }

  /** Writes Parquet files into a folder. */
  parquet(path: string, options?: WriteOptions): Promise<void> {
    return this.format('parquet').save(path, options);
  }

  /** Writes ORC files into a folder, which only a cluster can. */
  orc(path: string, options?: WriteOptions): Promise<void> {
    return this.format('orc').save(path, options);
  }

  /** Writes the one string column as lines. */
  text(path: string, options?: WriteOptions): Promise<void> {
    return this.format('text').save(path, options);
  }

  /** Writes a table of a SQL database: `df.write.jdbc(url, 'orders', { mode: 'append', user, password })`. */
  jdbc(url: string, table: string, { properties, ...options }: WriteOptions = {}): Promise<void> {
    return this.format('jdbc').save(undefined, { url, dbtable: table, ...properties, ...options });
  }

  /** Writes a table of the catalog, matching columns by name. */
  async saveAsTable(name: string, options?: WriteOptions): Promise<void> {
    await this.#write({ kind: 'saveAsTable', name: parseTableName(name) }, this.#take(options), options);
  }

  /** Adds the rows to an existing table, matching columns by position. */
  async insertInto(
    tableName: string,
    options: boolean | { overwrite?: boolean; signal?: AbortSignal } = {},
  ): Promise<void> {
    const { overwrite, signal } = typeof options === 'boolean' ? { overwrite: options, signal: undefined } : options;
    this.#mode = (overwrite ?? this.#mode === 'overwrite') ? 'overwrite' : 'append';
    await this.#write({ kind: 'insertInto', name: parseTableName(tableName) }, this.given, { signal });
  }

  /** Takes over what the options say of the writer, and gives all options of the format. */
  #take({ mode, format, partitionBy, signal: _, ...options }: WriteOptions = {}): Options {
    if (mode !== undefined) this.mode(mode);
    if (format !== undefined) this.format(format);
    if (partitionBy !== undefined) this.partitionBy(partitionBy);
    return withOptions(this.given, options as OptionValues);
  }

  #write(target: Write['target'], options: Options, { signal }: WriteOptions = {}): Promise<unknown> {
    const { plan: input, runtime } = this.#frame;
    const layout = { format: this.#format, mode: this.#mode, partitionBy: this.#partitionBy };
    return runtime.command({ kind: 'write', input, ...layout, options, target }, { signal });
  }
}
