import { callSite, SparkError } from '../../core/errors.ts';
import type { PartitionResult } from '../../executor/partition.ts';
import { alias, call } from '../../plan/build.ts';
import type { Expression } from '../../plan/expression.ts';
import type { Grouping, Plan } from '../../plan/plan.ts';
import { applyToGroups, CogroupedData, type GroupKey } from '../rdd/grouped-functions.ts';
import type { SchemaLike } from '../session/schemas.ts';
import { isPlainObject, textArgument, wrongArgument } from './arguments.ts';
import { Column, expressionOf, named, referenceOf } from './column.ts';
import type { DataFrame } from './dataframe.ts';
import type { Frame } from './frame.ts';
import { numericAggregates, pivotValues } from './rewrites/grouping.ts';
import { int, type Probe } from './rewrites/probe.ts';
import type { ColumnOf, ColumnOrName, Many, Name, Reference, RowOf, Untyped } from './typing/columns.ts';
import type { Aggregated } from './typing/rows.ts';
import type { RowOfSchema } from './typing/schemas.ts';

type ExplicitGrouping = Exclude<Grouping, { kind: 'all' }>;

interface Pivoting {
  readonly column: Expression;
  readonly values?: readonly Expression[];
}

/** Spark's own limit on the sets of a cube. */
const MOST_CUBE_KEYS = 12;

/** @internal */
export function rollupSets(keys: readonly Expression[]): Expression[][] {
  return Array.from({ length: keys.length + 1 }, (_, dropped) => keys.slice(0, keys.length - dropped));
}

/** @internal */
export function cubeSets(keys: readonly Expression[]): Expression[][] {
  if (keys.length > MOST_CUBE_KEYS) {
    const message = `A cube takes at most ${MOST_CUBE_KEYS} columns, and this one has ${keys.length}.`;
    throw new SparkError('GROUPING_SIZE_LIMIT_EXCEEDED', message, { origin: callSite() });
  }
  return keys.reduceRight<Expression[][]>((sets, key) => sets.map((set) => [key, ...set]).concat(sets), [[]]);
}

const SHORTHANDS: ReadonlyMap<string, string> = new Map([
  ['mean', 'avg'],
  ['average', 'avg'],
  ['std', 'stddev'],
  ['size', 'count'],
]);

function aggregateNamed([name, method]: [string, unknown]): Expression {
  const given = textArgument('exprs', method).toLowerCase();
  return call(SHORTHANDS.get(given) ?? given, name === '*' ? int(1) : named(name));
}

function aggregateOf(column: unknown): Expression {
  if (column instanceof Column) return column.expression;
  throw wrongArgument('NOT_COLUMN', 'exprs', "a Column, such as F.sum('amount')", column);
}

/**
 * The groups of a frame with rows `R`, waiting for an aggregation. `Keys` are the grouping columns.
 *
 * @example
 * df.groupBy('school').agg(F.avg('result').alias('mean'), F.count('*').alias('exams'));
 */
export class GroupedData<out R = Untyped, out Keys = Untyped> {
  /** The frame whose rows are grouped. */
  readonly frame: Frame;
  /** The keys, as a part of the plan. */
  readonly grouping: ExplicitGrouping;
  readonly #pivot: Pivoting | undefined;

  /** @internal */
  constructor(frame: Frame, grouping: ExplicitGrouping, pivot?: Pivoting) {
    this.frame = frame;
    this.grouping = grouping;
    this.#pivot = pivot;
  }

  /** One row for each group, with its keys and these aggregates. `{ age: 'max' }` is short for `F.max('age')`. */
  agg<const C extends Many<ColumnOf<R>>>(...exprs: C): DataFrame<Aggregated<R, Keys, C>>;
  agg(exprs: { readonly [K in Name<R> | '*']?: string }): DataFrame;
  agg(...exprs: unknown[]): DataFrame {
    const [first] = exprs;
    const results = isPlainObject(first) ? Object.entries(first).map(aggregateNamed) : exprs.flat().map(aggregateOf);
    if (results.length === 0) throw wrongArgument('CANNOT_BE_EMPTY', 'exprs', 'at least one aggregate', exprs);
    return this.#aggregate(results);
  }

  /** The number of rows in each group, as the column `count`. */
  count(): DataFrame<Aggregated<R, Keys, [Column<number, 'count'>]>> {
    return this.#aggregate([alias(call('count', int(1)), 'count')]);
  }

  /** The sum of these numeric columns, or of all. */
  sum(...cols: Many<Reference<R>>): DataFrame {
    return this.#numeric('sum', cols);
  }

  /** The mean of these numeric columns, or of all. */
  avg(...cols: Many<Reference<R>>): DataFrame {
    return this.#numeric('avg', cols);
  }

  /** The same as `avg`. */
  mean(...cols: Many<Reference<R>>): DataFrame {
    return this.#numeric('avg', cols);
  }

  /** The least value of these numeric columns, or of all. */
  min(...cols: Many<Reference<R>>): DataFrame {
    return this.#numeric('min', cols);
  }

  /** The greatest value of these numeric columns, or of all. */
  max(...cols: Many<Reference<R>>): DataFrame {
    return this.#numeric('max', cols);
  }

  /**
   * Turns the values of a column into columns. Without `values`, the first action runs a query to find them.
   *
   * @example
   * df.groupBy('year').pivot('course', ['Java', 'Go']).sum('earnings');
   */
  pivot(pivotCol: ColumnOrName<R>, values?: readonly unknown[]): GroupedData<R, Untyped> {
    if (this.#pivot || this.grouping.kind !== 'keys') {
      const condition = this.#pivot ? 'REPEATED_CLAUSE' : 'UNSUPPORTED_FEATURE.PIVOT_AFTER_GROUP_BY';
      throw new SparkError(condition, 'A pivot can only follow groupBy, and only once.', { origin: callSite() });
    }
    return new GroupedData(this.frame, this.grouping, {
      column: referenceOf(pivotCol),
      values: values?.map(expressionOf),
    });
  }

  /**
   * Calls a function with all rows of each group, on all cores. It gives rows of `schema`.
   *
   * @example
   * df.groupBy('school').applyInGroups((rows, { school }) => [{ school, exams: rows.length }], 'school string, exams int');
   */
  applyInGroups<const S extends SchemaLike>(
    f: (rows: RowOf<R>[], key: GroupKey<Keys>) => PartitionResult<unknown>,
    schema: S,
  ): DataFrame<RowOfSchema<S>> {
    return applyToGroups([this], f, schema);
  }

  /** Sets the groups of another frame beside these, for `applyInGroups`. */
  cogroup<Other, OtherKeys>(other: GroupedData<Other, OtherKeys>): CogroupedData<R, Other, Keys> {
    if (other instanceof GroupedData) return new CogroupedData(this, other);
    throw wrongArgument('NOT_GROUPED_DATA', 'other', 'the result of groupBy', other);
  }

  #numeric(name: string, cols: readonly unknown[]): DataFrame {
    const columns = cols.flat().map((col) => named(textArgument('cols', col)));
    return this.frame.rewrite(async (probe, input) =>
      this.#step(await numericAggregates(probe, input, name, columns), await this.#values(probe)),
    );
  }

  #aggregate(results: readonly Expression[]): DataFrame {
    if (!this.#pivot || this.#pivot.values) return this.frame.derive(this.#step(results, this.#pivot?.values));
    return this.frame.rewrite(async (probe) => this.#step(results, await this.#values(probe)));
  }

  async #values(probe: Probe): Promise<readonly Expression[] | undefined> {
    return this.#pivot && (this.#pivot.values ?? pivotValues(probe, this.frame.plan, this.#pivot.column));
  }

  #step(aggregates: readonly Expression[], values: readonly Expression[] = []): Plan {
    const { grouping } = this;
    const input = this.frame.plan;
    if (!this.#pivot) return { kind: 'aggregate', input, grouping, select: [...grouping.keys, ...aggregates] };
    return { kind: 'pivot', input, groupBy: grouping.keys, column: this.#pivot.column, values, aggregates };
  }
}
