import { sortOrder } from '../../plan/build.ts';
import type { Expression, SortOrder } from '../../plan/expression.ts';
import { integerArgument, splitOptions, textArgument, wrongArgument } from './arguments.ts';
import { conditionOf, expressionOf, referencesOf, sortOrderOf } from './column.ts';
import type { DataFrame } from './dataframe.ts';
import { int } from './rewrites/probe.ts';
import { Storage } from './storage.ts';
import type { ColumnOf, ColumnOrName, Many, Name } from './typing/columns.ts';

export interface SortOptions {
  /** One direction for all columns, or one for each. */
  readonly ascending?: boolean | readonly boolean[];
}

/** A number is a column's position, counted from 1, and sorts downwards where it is negative. */
type SortKeys<R> = Many<ColumnOrName<R> | number> | [...Many<ColumnOrName<R> | number>, SortOptions];

function orderOf(args: readonly unknown[]): SortOrder[] {
  const [keys, { ascending = true }] = splitOptions<SortOptions>(args);
  if (keys.length === 0) throw wrongArgument('CANNOT_BE_EMPTY', 'cols', 'at least one column', keys);
  if (Array.isArray(ascending) && ascending.length !== keys.length) {
    throw wrongArgument('LENGTH_SHOULD_BE_THE_SAME', 'ascending', `${keys.length} directions`, ascending);
  }
  return keys.map((key, index) => {
    const order =
      typeof key === 'number' ? sortOrder(int(Math.abs(integerArgument('cols', key))), key < 0) : sortOrderOf(key);
    return (Array.isArray(ascending) ? ascending[index] : ascending) ? order : sortOrder(order.child, true);
  });
}

/** The transformations of a DataFrame that pick, order or place rows, and keep the columns. */
export abstract class RowTransformations<R> extends Storage<R> {
  /** Keeps the rows for which a condition holds: `df.filter(F.col('age').gt(17))`, `df.filter('age > 17')`. */
  filter(condition: ColumnOf<R> | string): DataFrame<R> {
    const test: Expression =
      typeof condition === 'string' ? { kind: 'sqlExpression', text: condition } : conditionOf(condition);
    return this.derive({ kind: 'filter', input: this.plan, condition: test });
  }

  /** The same as `filter`. */
  where(condition: ColumnOf<R> | string): DataFrame<R> {
    return this.filter(condition);
  }

  /** Sorts the rows: `df.orderBy('school', F.desc('result'))`, `df.orderBy('result', { ascending: false })`. */
  orderBy(...cols: SortKeys<R>): DataFrame<R> {
    return this.derive({ kind: 'sort', input: this.plan, order: orderOf(cols), global: true });
  }

  /** The same as `orderBy`. */
  sort(...cols: SortKeys<R>): DataFrame<R> {
    return this.orderBy(...cols);
  }

  /** Sorts the rows of each partition. */
  sortWithinPartitions(...cols: SortKeys<R>): DataFrame<R> {
    return this.derive({ kind: 'sort', input: this.plan, order: orderOf(cols), global: false });
  }

  /** Keeps the first rows. */
  limit(num: number): DataFrame<R> {
    return this.derive({ kind: 'limit', input: this.plan, count: int(integerArgument('num', num)) });
  }

  /** Skips the first rows. */
  offset(num: number): DataFrame<R> {
    return this.derive({ kind: 'offset', input: this.plan, count: int(integerArgument('num', num)) });
  }

  /** Keeps one of each set of equal rows. */
  distinct(): DataFrame<R> {
    return this.derive({ kind: 'distinct', input: this.plan });
  }

  /** Keeps one of each set of rows that agree in these columns, or in all: `df.dropDuplicates(['id'])`. */
  dropDuplicates(...subset: Many<Name<R>>): DataFrame<R> {
    return this.#deduplicate(subset);
  }

  /** The same as `dropDuplicates`. */
  drop_duplicates(...subset: Many<Name<R>>): DataFrame<R> {
    return this.#deduplicate(subset);
  }

  /** `dropDuplicates` for a stream, which remembers a row only as long as the watermark's delay. */
  dropDuplicatesWithinWatermark(...subset: Many<Name<R>>): DataFrame<R> {
    return this.#deduplicate(subset, true);
  }

  /** Says how late the rows of a stream may come: `df.withWatermark('time', '10 minutes')`. */
  withWatermark(eventTime: Name<R>, delayThreshold: string): DataFrame<R> {
    const delay = textArgument('delayThreshold', delayThreshold);
    return this.derive({ kind: 'watermark', input: this.plan, column: textArgument('eventTime', eventTime), delay });
  }

  /** Gives the frame a name that qualifies its columns: `df.alias('a').select('a.id')`. */
  alias(alias: string): DataFrame<R> {
    return this.derive({ kind: 'subqueryAlias', input: this.plan, name: textArgument('alias', alias) });
  }

  /** Advises the planner: `small.hint('broadcast')`. It never changes the rows. */
  hint(name: string, ...parameters: unknown[]): DataFrame<R> {
    const hint = { name: textArgument('name', name), parameters: parameters.flat().map(expressionOf) };
    return this.derive({ kind: 'hint', input: this.plan, ...hint });
  }

  /** Spreads the rows over partitions, evenly or by the hash of columns: `df.repartition(8, 'school')`. */
  repartition(
    numPartitions: number | ColumnOrName<R> | readonly ColumnOrName<R>[],
    ...cols: Many<ColumnOrName<R>>
  ): DataFrame<R> {
    return this.#repartition([numPartitions, ...cols], referencesOf);
  }

  /** Spreads the rows over partitions that each hold a range of the columns' values. */
  repartitionByRange(
    numPartitions: number | ColumnOrName<R> | readonly ColumnOrName<R>[],
    ...cols: Many<ColumnOrName<R>>
  ): DataFrame<R> {
    return this.#repartition([numPartitions, ...cols], orderOf);
  }

  /** Merges partitions until there are at most this many, with no shuffle. */
  coalesce(numPartitions: number): DataFrame<R> {
    const partitions = integerArgument('numPartitions', numPartitions, 1);
    return this.derive({ kind: 'repartition', input: this.plan, partitions, by: [], shuffle: false });
  }

  #deduplicate(subset: readonly unknown[], withinWatermark?: boolean): DataFrame<R> {
    const given = subset.filter((each) => each !== undefined);
    const columns = given.length === 0 ? undefined : given.flat().map((name) => textArgument('subset', name));
    return this.derive({ kind: 'distinct', input: this.plan, columns, withinWatermark });
  }

  #repartition(args: unknown[], keysOf: (cols: unknown[]) => Expression[]): DataFrame<R> {
    const partitions = typeof args[0] === 'number' ? integerArgument('numPartitions', args.shift(), 1) : undefined;
    return this.derive({ kind: 'repartition', input: this.plan, partitions, by: keysOf(args), shuffle: true });
  }
}
