import { callSite, SparkError } from '../../core/errors.ts';
import { call } from '../../plan/build.ts';
import type { Join, JoinType, Plan, SetOperation } from '../../plan/plan.ts';
import { isPlainObject, textArgument, wrongArgument } from './arguments.ts';
import { type AsOfOptions, asOfArguments } from './as-of-options.ts';
import { type Column, conditionOf } from './column.ts';
import type { DataFrame } from './dataframe.ts';
import { Frame } from './frame.ts';
import { asOfJoin } from './rewrites/as-of-join.ts';
import { RowTransformations } from './row-transformations.ts';
import type { ColumnOf, IfUntyped, Name, Untyped } from './typing/columns.ts';
import type { Joined, JoinName, United, UnitedByName } from './typing/rows.ts';

const JOIN_TYPES: ReadonlyMap<string, JoinType> = new Map([
  ['inner', 'inner'],
  ['cross', 'cross'],
  ['outer', 'full'],
  ['full', 'full'],
  ['fullouter', 'full'],
  ['left', 'left'],
  ['leftouter', 'left'],
  ['right', 'right'],
  ['rightouter', 'right'],
  ['semi', 'semi'],
  ['leftsemi', 'semi'],
  ['anti', 'anti'],
  ['leftanti', 'anti'],
]);

/** Names that both sides have, or conditions over the columns of both. */
type JoinOn<L, R> = (Name<L> & Name<R>) | readonly (Name<L> & Name<R>)[] | ColumnOf<L & R> | readonly ColumnOf<L & R>[];

/** An untyped frame takes the join type as any string. */
type How<L> = IfUntyped<L, JoinName | (string & {}), JoinName>;

function joinTypeOf(how: unknown = 'inner'): JoinType {
  const type = JOIN_TYPES.get(textArgument('how', how).toLowerCase().replaceAll('_', ''));
  if (type) return type;
  const message = `The join type '${how}' is unknown. Use one of ${[...new Set(JOIN_TYPES.values())].join(', ')}.`;
  throw new SparkError('UNSUPPORTED_JOIN_TYPE', message, { origin: callSite() });
}

function criteriaOf(on: unknown): Pick<Join, 'condition' | 'using'> {
  const parts = [on ?? []].flat();
  if (parts.length === 0) return {};
  if (parts.every((part) => typeof part === 'string')) return { using: parts };
  return { condition: parts.map(conditionOf).reduce((all, next) => call('and', all, next)) };
}

function planOf(other: unknown): Plan {
  if (other instanceof Frame) return other.plan;
  throw wrongArgument('NOT_DATAFRAME', 'other', 'a DataFrame', other);
}

/** The transformations of a DataFrame that take a second frame. */
export abstract class Combinations<R> extends RowTransformations<R> {
  /**
   * Joins on columns that both frames have, or on a condition.
   *
   * @example
   * people.join(cities, 'city_id', 'left');
   * people.join(cities, people.col('city').equalTo(cities.col('name')));
   */
  join<O, const On extends JoinOn<R, O> = never, H extends How<R> = 'inner'>(
    other: DataFrame<O>,
    on?: On | null,
    how?: H | { readonly how: H },
  ): DataFrame<Joined<R, O, On, H>>;
  join<O, const On extends JoinOn<R, O> = never, H extends How<R> = 'inner'>(
    other: DataFrame<O>,
    options: { readonly on?: On; readonly how?: H },
  ): DataFrame<Joined<R, O, On, H>>;
  join(other: DataFrame, ...args: unknown[]): DataFrame {
    const [first, second] = args.map((arg) => (isPlainObject(arg) ? undefined : arg));
    const { on = first, how = second } = args.find(isPlainObject) ?? {};
    return this.derive({
      kind: 'join',
      left: this.plan,
      right: planOf(other),
      type: joinTypeOf(how),
      ...criteriaOf(on),
    });
  }

  /** Pairs every row with every row of the other frame. */
  crossJoin<O>(other: DataFrame<O>): DataFrame<Joined<R, O, never, 'cross'>> {
    return this.derive({ kind: 'join', left: this.plan, right: planOf(other), type: 'cross' });
  }

  /**
   * Joins each row with a frame that is computed from it. The other frame marks this one's columns by `outer()`.
   *
   * @example
   * df.lateralJoin(spark.tvf.explode(F.col('tags').outer()));
   */
  lateralJoin(
    other: DataFrame,
    on?: Column | null,
    how?: 'inner' | 'cross' | 'left' | 'leftouter' | 'left_outer',
  ): DataFrame {
    const sides = { left: this.plan, right: planOf(other) };
    return this.derive({
      kind: 'join',
      ...sides,
      type: joinTypeOf(how),
      condition: on ? conditionOf(on) : undefined,
      lateral: true,
    });
  }

  /**
   * Joins each row with the other frame's row that is closest in time, as pandas' `merge_asof` does. Neither frame
   * needs to be sorted.
   *
   * @example
   * trades.joinAsOf(quotes, 'time', { by: 'ticker', tolerance: '2 seconds' });
   */
  joinAsOf(other: DataFrame, options: AsOfOptions): DataFrame;
  joinAsOf(other: DataFrame, on: Name<R>, options?: AsOfOptions): DataFrame;
  joinAsOf(other: DataFrame, leftOn: Name<R>, rightOn: string, options?: AsOfOptions): DataFrame;
  joinAsOf(other: DataFrame, ...args: unknown[]): DataFrame {
    const asOf = asOfArguments(this.plan, planOf(other), args);
    return this.rewrite((probe) => asOfJoin(probe, ...asOf));
  }

  /** The rows of both frames, matching columns by position. Duplicates stay. */
  union<O>(other: DataFrame<O>): DataFrame<United<R, O>> {
    return this.#combine(other, { operator: 'union', all: true });
  }

  /** The same as `union`. */
  unionAll<O>(other: DataFrame<O>): DataFrame<United<R, O>> {
    return this.union(other);
  }

  /** The rows of both frames, matching columns by name. With `allowMissingColumns`, what one side lacks is null. */
  unionByName<O>(
    other: DataFrame<O>,
    options: boolean | { readonly allowMissingColumns?: boolean } = false,
  ): DataFrame<UnitedByName<R, O>> {
    const allowMissingColumns = typeof options === 'boolean' ? options : options.allowMissingColumns;
    return this.#combine(other, { operator: 'union', all: true, byName: true, allowMissingColumns });
  }

  /** The distinct rows that both frames have. */
  intersect(other: DataFrame): DataFrame<R> {
    return this.#combine(other, { operator: 'intersect', all: false });
  }

  /** The rows that both frames have, as often as both have them. */
  intersectAll(other: DataFrame): DataFrame<R> {
    return this.#combine(other, { operator: 'intersect', all: true });
  }

  /** The distinct rows that the other frame lacks. */
  subtract(other: DataFrame): DataFrame<R> {
    return this.#combine(other, { operator: 'except', all: false });
  }

  /** The same as `subtract`. */
  except(other: DataFrame): DataFrame<R> {
    return this.subtract(other);
  }

  /** The rows that remain when each row of the other frame takes away one equal row. */
  exceptAll(other: DataFrame): DataFrame<R> {
    return this.#combine(other, { operator: 'except', all: true });
  }

  #combine(other: unknown, how: Omit<SetOperation, 'kind' | 'left' | 'right'>): DataFrame<Untyped> {
    return this.derive({ kind: 'setOperation', left: this.plan, right: planOf(other), ...how });
  }
}
