import type { Metadata } from '../../core/types.ts';
import { alias, column } from '../../plan/build.ts';
import type { Expression } from '../../plan/expression.ts';
import { FrameFunctions } from '../rdd/frame-functions.ts';
import type { RDD } from '../rdd/rdd.ts';
import { planWithSchema, type SchemaLike } from '../session/schemas.ts';
import { settle } from '../session/settle.ts';
import { DataStreamWriter } from '../stream/writer.ts';
import { isPlainObject, textArgument, wrongArgument } from './arguments.ts';
import { Column, named, placed, referenceOf, referencesOf } from './column.ts';
import { cubeSets, GroupedData, rollupSets } from './grouped-data.ts';
import { type Conformance, conform } from './rewrites/conform.ts';
import { jsonLines } from './rewrites/json-lines.ts';
import { transpose } from './rewrites/transpose.ts';
import type {
  ColumnOf,
  ColumnOrName,
  IfUntyped,
  Many,
  Name,
  OutputName,
  Ref,
  Reference,
  Untyped,
} from './typing/columns.ts';
import type { Dropped, Nullable, Renamed, Selected, WithColumn, WithColumns } from './typing/rows.ts';
import type { RowOfSchema } from './typing/schemas.ts';

function entriesOf(name: string, record: unknown): [string, unknown][] {
  if (isPlainObject(record)) return Object.entries(record);
  if (record instanceof Map) return [...record];
  throw wrongArgument('NOT_DICT', name, 'an object whose keys are column names', record);
}

function assignment(name: string, col: unknown): { name: string; value: Expression } {
  if (col instanceof Column) return { name: textArgument('colName', name), value: col.expression };
  throw wrongArgument('NOT_COLUMN', 'col', 'a Column (F.lit makes one of a value)', col);
}

/**
 * Rows with named, typed columns, described lazily: nothing runs before an action such as `collect` or `show`. `R` is
 * the row type where the compiler knows it.
 *
 * @example
 * await exams.where('result > 70').groupBy('school').agg(F.avg('result').alias('mean')).show();
 */
export class DataFrame<out R = Untyped> extends FrameFunctions<R> {
  /** Starts a streaming query: `await df.writeStream.format('console').start()`. */
  get writeStream(): DataStreamWriter<R> {
    return new DataStreamWriter(this as DataFrame);
  }

  /** Whether the frame reads a stream. Such a frame takes `writeStream`, and no action. */
  isStreaming(): Promise<boolean> {
    return this.runtime.run(async (signal) => this.runtime.engine.isStreaming(await settle(this.plan, signal)));
  }

  /** A column of this very frame, which tells the sides of a join apart: `a.col('id').equalTo(b.col('id'))`. */
  col<const S extends Reference<R>>(name: S): Column<IfUntyped<R, Untyped, Ref<S>>, OutputName<S>, never> {
    return placed(named(textArgument('name', name), this.plan.planId)) as Column<Untyped, Untyped, never>;
  }

  /** The columns whose names match a regular expression in backticks: ``df.colRegex('`id.*`')``. */
  colRegex(colName: string): Column {
    const pattern = /^`(.+)`$/s.exec(textArgument('colName', colName))?.[1];
    return placed(pattern ? { kind: 'regexColumns', pattern } : named(colName, this.plan.planId));
  }

  /** Picks and computes columns: `df.select('name', F.col('age').plus(1).alias('next'))`. */
  select<const C extends Many<ColumnOrName<R>>>(...cols: C): DataFrame<Selected<R, C>> {
    return this.derive({ kind: 'project', input: this.plan, select: referencesOf(cols) });
  }

  /** `select` with SQL expressions: `df.selectExpr('name', 'age + 1 AS next')`. */
  selectExpr(...expr: Many<string>): DataFrame {
    const select = expr.flat().map((text): Expression => ({ kind: 'sqlExpression', text: textArgument('expr', text) }));
    return this.derive({ kind: 'project', input: this.plan, select });
  }

  /** Adds a column, or replaces the one of this name: `df.withColumn('adult', F.col('age').geq(18))`. */
  withColumn<K extends string, T>(colName: K, col: ColumnOf<R, T>): DataFrame<WithColumn<R, K, T>> {
    return this.derive({ kind: 'withColumns', input: this.plan, columns: [assignment(colName, col)] });
  }

  /** Adds or replaces several columns: `df.withColumns({ a: F.lit(1), b: F.col('x') })`. */
  withColumns<C extends Readonly<Record<string, ColumnOf<R>>>>(colsMap: C): DataFrame<WithColumns<R, C>> {
    const columns = entriesOf('colsMap', colsMap).map(([name, col]) => assignment(name, col));
    return this.derive({ kind: 'withColumns', input: this.plan, columns });
  }

  /** Renames a column, if the frame has it. */
  withColumnRenamed<From extends Name<R>, To extends string>(
    existing: From,
    name: To,
  ): DataFrame<Renamed<R, Record<From, To>>> {
    const renames = [[textArgument('existing', existing), textArgument('new', name)] as const];
    return this.derive({ kind: 'rename', input: this.plan, renames });
  }

  /** Renames several columns, one after the other: `df.withColumnsRenamed({ nome: 'name' })`. */
  withColumnsRenamed<const M extends { readonly [K in keyof M]: K extends Name<R> ? string : never }>(
    colsMap: M,
  ): DataFrame<Renamed<R, M>> {
    const renames = entriesOf('colsMap', colsMap).map(([from, to]) => [from, textArgument('colsMap', to)] as const);
    return this.derive({ kind: 'rename', input: this.plan, renames });
  }

  /** Takes columns away, if the frame has them. */
  drop<const C extends Many<Name<R> | ColumnOf<R>>>(...cols: C): DataFrame<Dropped<R, C>> {
    const columns = (cols.flat() as unknown[]).map((col) => (typeof col === 'string' ? col : referenceOf(col)));
    return this.derive({ kind: 'drop', input: this.plan, columns });
  }

  /** Names all columns by position: `df.toDF('id', 'name')`. */
  toDF(...cols: Many<string>): DataFrame {
    if (cols.length === 0) return this.sparkSession.frameAt(this.plan);
    return this.derive({
      kind: 'nameColumns',
      input: this.plan,
      names: cols.flat().map((name) => textArgument('cols', name)),
    });
  }

  /** Sets the metadata of a column. */
  withMetadata(columnName: Name<R>, metadata: Metadata): DataFrame<R> {
    const name = textArgument('columnName', columnName);
    const value = { ...alias(column(name), name), metadata };
    return this.derive({ kind: 'withColumns', input: this.plan, columns: [{ name, value }] });
  }

  /**
   * Checks that the frame has the schema's columns, keeps just those, and types it. A number may widen, and nothing
   * else is converted. A null in a NOT NULL column fails the action. Given a plain name, it is `alias`.
   *
   * @example
   * const exams = spark.sql('SELECT * FROM exams').as('id bigint not null, result double');
   */
  as<S extends SchemaLike>(schema: S): DataFrame<RowOfSchema<S>> {
    if (typeof schema === 'string' && !/[\s:<]/.test(schema)) return this.alias(schema) as DataFrame;
    return this.#conform(schema, 'as');
  }

  /** Orders, drops, adds and casts columns and nested fields by name, until the frame has this schema. */
  to<S extends SchemaLike>(schema: S): DataFrame<RowOfSchema<S>> {
    return this.#conform(schema, 'to');
  }

  /** The same frame with no row type, for column names that are only known when the program runs. */
  untyped(): DataFrame {
    return this.toDF();
  }

  /**
   * Turns columns into rows of a name and a value. With null for `values`, it turns all that are not among `ids`.
   *
   * @example
   * df.unpivot('id', ['q1', 'q2'], 'quarter', 'sales');
   */
  unpivot(
    ids: ColumnOrName<R> | readonly ColumnOrName<R>[],
    values: ColumnOrName<R> | readonly ColumnOrName<R>[] | null,
    variableColumnName: string,
    valueColumnName: string,
  ): DataFrame {
    return this.derive({
      kind: 'unpivot',
      input: this.plan,
      ids: referencesOf([ids]),
      groups: values ? referencesOf([values]).map((value) => ({ columns: [value] })) : undefined,
      nameColumn: textArgument('variableColumnName', variableColumnName),
      valueColumns: [textArgument('valueColumnName', valueColumnName)],
      includeNulls: true,
    });
  }

  /** The same as `unpivot`. */
  melt(...args: Parameters<DataFrame<R>['unpivot']>): DataFrame {
    return this.unpivot(...args);
  }

  /** Swaps rows and columns. The values of the index column, by default the first, become the column names. */
  transpose(indexColumn?: ColumnOrName<R>): DataFrame {
    const index = indexColumn === undefined ? undefined : referenceOf(indexColumn);
    return this.rewrite((probe, input) => transpose(probe, input, index));
  }

  /** This frame, of one column and at most one row, as a value: `df.where(F.col('pay').gt(mean.scalar()))`. */
  scalar(): Column {
    return placed({ kind: 'subquery', form: 'scalar', plan: this.plan });
  }

  /** Whether this frame has a row, as a condition. It marks the columns of the frame that uses it by `outer()`. */
  exists(): Column<boolean> {
    return placed({ kind: 'subquery', form: 'exists', plan: this.plan });
  }

  /** Each row as a line of JSON that loses nothing: `await df.toJSON().collect()`. As in Spark, nulls are left out. */
  toJSON(): RDD<string> {
    return this.rewrite<{ value: string }>(jsonLines).rdd.map((row) => row.value);
  }

  /** Groups the rows for an aggregation: `df.groupBy('school').agg(F.avg('result'))`. */
  groupBy<const C extends Many<ColumnOrName<R>>>(...cols: C): GroupedData<R, Selected<R, C>> {
    return new GroupedData(this, { kind: 'keys', keys: referencesOf(cols) });
  }

  /** The same as `groupBy`. */
  groupby<const C extends Many<ColumnOrName<R>>>(...cols: C): GroupedData<R, Selected<R, C>> {
    return this.groupBy(...cols);
  }

  /** Groups by all these columns, then by all but the last, and so on up to the grand total. */
  rollup<const C extends Many<ColumnOrName<R>>>(...cols: C): GroupedData<R, Nullable<Selected<R, C>>> {
    const keys = referencesOf(cols);
    return new GroupedData(this, { kind: 'sets', keys, sets: rollupSets(keys) });
  }

  /** Groups by every subset of these columns. */
  cube<const C extends Many<ColumnOrName<R>>>(...cols: C): GroupedData<R, Nullable<Selected<R, C>>> {
    const keys = referencesOf(cols);
    return new GroupedData(this, { kind: 'sets', keys, sets: cubeSets(keys) });
  }

  /** Groups by each of these sets of columns: `df.groupingSets([['city', 'model'], ['city'], []], 'city', 'model')`. */
  groupingSets<const C extends Many<ColumnOrName<R>>>(
    groupingSets: readonly (readonly ColumnOrName<R>[])[],
    ...cols: C
  ): GroupedData<R, Nullable<Selected<R, C>>> {
    return new GroupedData(this, { kind: 'sets', keys: referencesOf(cols), sets: groupingSets.map(referencesOf) });
  }

  /** Aggregates all rows: `df.agg(F.max('age'))`, `df.agg({ age: 'max' })`. */
  agg<const C extends Many<ColumnOf<R>>>(...exprs: C): DataFrame<Selected<R, C>>;
  agg(exprs: { readonly [K in Name<R> | '*']?: string }): DataFrame;
  agg(...exprs: Untyped[]): DataFrame {
    return this.groupBy().agg(...exprs);
  }

  /** Applies a function to this frame, to keep a chain flowing: `df.transform(withAge, 2027)`. */
  transform<Args extends unknown[], Result>(func: (df: DataFrame<R>, ...args: Args) => Result, ...args: Args): Result {
    return func(this, ...args);
  }

  #conform(schema: SchemaLike, mode: Conformance): DataFrame {
    return this.derive(
      planWithSchema(schema, (struct) => this.runtime.defer((probe) => conform(probe, this.plan, struct, mode))),
    );
  }
}
