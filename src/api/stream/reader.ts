import { parseTableName } from '../../parser/index.ts';
import { textArgument } from '../dataframe/arguments.ts';
import type { DataFrame } from '../dataframe/dataframe.ts';
import type { Untyped } from '../dataframe/typing/columns.ts';
import type { RowOfSchema } from '../dataframe/typing/schemas.ts';
import { OptionSetter, type OptionValues } from '../session/options.ts';
import { type Read, type ReadOptions, readPlan } from '../session/reader.ts';
import type { SchemaLike } from '../session/schemas.ts';
import type { SparkSession } from '../session/spark-session.ts';

/**
 * Describes a stream to read. Nothing is read before `writeStream.start()`.
 *
 * @example
 * spark.readStream.schema('time timestamp, word string').json('incoming/');
 * spark.readStream.format('socket').options({ host: 'localhost', port: 9999 }).load();
 */
export class DataStreamReader<R = Untyped> extends OptionSetter {
  readonly #session: SparkSession;
  #format = 'parquet';
  #schema: SchemaLike | undefined;

  /** @internal */
  constructor(session: SparkSession) {
    super();
    this.#session = session;
  }

  /** Names the source: a file format, `socket`, `rate`, `rate-micro-batch` or a connector. The default is `parquet`. */
  format(source: string): this {
    this.#format = textArgument('source', source);
    return this;
  }

  /** Gives the schema, which a stream of files needs. A literal DDL string also types the frame. */
  schema<S extends SchemaLike>(schema: S): DataStreamReader<RowOfSchema<S>> {
    this.#schema = schema;
    return this as DataStreamReader<Untyped>;
  }

  /** Reads from the source that was named, here or by `format`. */
  load<S extends SchemaLike = never>(path?: string, options: ReadOptions<S> = {}): Read<R, S> {
    const base = { format: this.#format, options: this.given, schema: this.#schema, streaming: true };
    return this.#session.frame(readPlan(base, path ?? [], options));
  }

  /** Reads the CSV files that appear in a folder. */
  csv<S extends SchemaLike = never>(path: string, options?: ReadOptions<S>): Read<R, S> {
    return this.format('csv').load(path, options);
  }

  /** Reads the JSON files that appear in a folder. */
  json<S extends SchemaLike = never>(path: string, options?: ReadOptions<S>): Read<R, S> {
    return this.format('json').load(path, options);
  }

  /** Reads the Parquet files that appear in a folder. */
  parquet<S extends SchemaLike = never>(path: string, options?: ReadOptions<S>): Read<R, S> {
    return this.format('parquet').load(path, options);
  }

  /** Reads the ORC files that appear in a folder, which only a cluster can. */
  orc<S extends SchemaLike = never>(path: string, options?: ReadOptions<S>): Read<R, S> {
    return this.format('orc').load(path, options);
  }

  /** Reads the lines of the files that appear in a folder, as one string column, `value`. */
  text(path: string, options?: OptionValues): DataFrame<R> {
    return this.format('text').load(path, options);
  }

  /** Reads what is added to a table of the catalog. */
  table(tableName: string): DataFrame {
    const name = parseTableName(textArgument('tableName', tableName));
    return this.#session.frame(
      this.#session.runtime.pinViews({ kind: 'table', name, options: this.given, streaming: true }),
    );
  }
}
