import type { StructType } from '../../core/types.ts';
import { parseTableName } from '../../parser/index.ts';
import type { Options, Plan } from '../../plan/plan.ts';
import { splitOptions, textArgument } from '../dataframe/arguments.ts';
import type { DataFrame } from '../dataframe/dataframe.ts';
import type { Untyped } from '../dataframe/typing/columns.ts';
import type { RowOfSchema } from '../dataframe/typing/schemas.ts';
import { libsvmFrame } from './libsvm.ts';
import { OptionSetter, type OptionValue, type OptionValues, withOptions } from './options.ts';
import { planWithSchema, type SchemaLike } from './schemas.ts';
import type { SparkSession } from './spark-session.ts';

/** A file, a folder or a glob, or several. */
export type Paths = string | readonly string[];

/** The options of a format, and maybe the schema. */
export interface ReadOptions<S extends SchemaLike = SchemaLike> {
  readonly schema?: S;
  readonly [option: string]: OptionValue | SchemaLike;
}

export type Read<R, S> = DataFrame<[S] extends [never] ? R : RowOfSchema<S>>;

interface ReaderState {
  readonly format: string;
  readonly options: Options;
  readonly schema?: SchemaLike;
  readonly streaming?: boolean;
}

/** What a reader was told, with the arguments of its last call laid over that. */
export function readPlan(reader: ReaderState, path: Paths, given: ReadOptions): Plan {
  const { schema = reader.schema, format = reader.format, ...rest } = given;
  const { path: pathOption, ...options } = withOptions(reader.options, rest as OptionValues);
  const paths = [pathOption ?? [], path].flat().map((each) => textArgument('path', each));
  const { streaming } = reader;
  const read = (known?: StructType): Plan => ({
    kind: 'read',
    format: String(format),
    paths,
    options,
    schema: known,
    streaming,
  });
  return schema === undefined ? read() : planWithSchema(schema, read);
}

/** The options of `jdbc`, some of them under the names of PySpark's arguments. */
export interface JdbcOptions {
  /** The `partitionColumn`. */
  readonly column?: string;
  /** One condition for each partition, in the database's SQL. */
  readonly predicates?: readonly string[];
  /** More options, such as `user` and `password`. */
  readonly properties?: OptionValues;
  readonly [option: string]: OptionValue | OptionValues | readonly string[];
}

/**
 * Describes a read. Nothing is opened before the first action.
 *
 * @example
 * spark.read.csv('exams.csv', { header: true, inferSchema: true });
 * spark.read.format('json').schema('id int, name string').load('people/*.json');
 */
export class DataFrameReader<R = Untyped> extends OptionSetter {
  readonly #session: SparkSession;
  #format = 'parquet';
  #schema: SchemaLike | undefined;

  /** @internal */
  constructor(session: SparkSession) {
    super();
    this.#session = session;
  }

  /** Names the format or connector. The default is `parquet`. */
  format(source: string): this {
    this.#format = textArgument('source', source);
    return this;
  }

  /** Gives the schema, so that none is inferred. A literal DDL string also types the frame. */
  schema<S extends SchemaLike>(schema: S): DataFrameReader<RowOfSchema<S>> {
    this.#schema = schema;
    return this as DataFrameReader<Untyped>;
  }

  /** Reads in the format that was named, here or by `format`. */
  load<S extends SchemaLike = never>(path: Paths = [], options: ReadOptions<S> = {}): Read<R, S> {
    const read = readPlan({ format: this.#format, options: this.given, schema: this.#schema }, path, options);
    if (read.kind !== 'read' || read.format.toLowerCase() !== 'libsvm') return this.#session.frame(read);
    return libsvmFrame(this.#session.frame({ ...read, format: 'text', schema: undefined }), read.options);
  }

  /** Reads CSV: `spark.read.csv('exams.csv', { header: true, sep: ';' })`. */
  csv<S extends SchemaLike = never>(path: Paths, options?: ReadOptions<S>): Read<R, S> {
    return this.format('csv').load(path, options);
  }

  /** Reads JSON Lines, or with `multiLine` one document a file. */
  json<S extends SchemaLike = never>(path: Paths, options?: ReadOptions<S>): Read<R, S> {
    return this.format('json').load(path, options);
  }

  /** Reads Parquet: `spark.read.parquet('2024/', '2025/', { mergeSchema: true })`. */
  parquet(...paths: Paths[] | [...Paths[], ReadOptions]): DataFrame<R> {
    const [files, options] = splitOptions<ReadOptions>(paths);
    return this.format('parquet').load(files as string[], options) as DataFrame;
  }

  /** Reads ORC, which only a cluster can. */
  orc<S extends SchemaLike = never>(path: Paths, options?: ReadOptions<S>): Read<R, S> {
    return this.format('orc').load(path, options);
  }

  /** Reads lines into one string column, `value`. */
  text(path: Paths, options?: OptionValues): DataFrame<R> {
    return this.format('text').load(path, options);
  }

  /** Reads a table of a SQL database: `spark.read.jdbc(url, 'orders', { user, password })`. */
  jdbc(url: string, table: string, options: JdbcOptions = {}): DataFrame<R> {
    const { column: partitionColumn, predicates, properties, ...rest } = options;
    const partitions = { partitionColumn, predicates: predicates && JSON.stringify(predicates) };
    return this.format('jdbc').load([], {
      url,
      dbtable: table,
      ...partitions,
      ...properties,
      ...(rest as OptionValues),
    });
  }

  /** Reads a table or a view. */
  table(tableName: string): DataFrame {
    const name = parseTableName(textArgument('tableName', tableName));
    const options = Object.keys(this.given).length > 0 ? this.given : undefined;
    return this.#session.frame(this.#session.runtime.pinViews({ kind: 'table', name, options }));
  }
}
