/** The row type that each transformation gives. An untyped frame stays untyped. */
import type { Column } from '../column.ts';
import type { ArgumentValue, IfUntyped, Known, OutputName, Resolve, Row, Untyped } from './columns.ts';

type Typed<R, Result> = IfUntyped<R, Untyped, Result>;

interface Entry<K, V> {
  readonly name: K;
  readonly value: V;
}

type KnownNames<R> = string extends keyof R ? keyof { [K in keyof R as Known<K>]: never } : keyof R;
type Entries<R, K> = K extends keyof R ? Entry<K, R[K]> : never;
type FromEntries<E extends Entry<PropertyKey, unknown>> = { [Each in E as Each['name']]: Each['value'] };

/** The compiler works out the keys of a type with an `as` clause anew at each use. Here they are given. */
type Listed<T, Names extends PropertyKey> = { [K in Names]: (T & Record<PropertyKey, unknown>)[K] };

/**
 * Works out each column's type now. A mapped type would put that off, and in a long chain of calls the compiler would
 * later run out of depth, going back through every step.
 */
type Settled<R, Names extends PropertyKey = KnownNames<R>> = Listed<FromEntries<Entries<R, Names>>, Names> &
  (string extends keyof R ? Row : unknown);

/** A column whose name is not known opens the row to any name, and leaves the known columns their types. */
type Field<K extends string, V> = [Known<K>] extends [never] ? Row : { [P in K]: V };

type Output<R, C> = C extends readonly unknown[]
  ? Outputs<R, C>
  : C extends Column<infer T, infer N, Untyped>
    ? N extends '*'
      ? R
      : Field<N, Resolve<T, R>>
    : C extends '*'
      ? R
      : Field<OutputName<C>, Resolve<ArgumentValue<C>, R>>;

type Outputs<R, Columns extends readonly unknown[], Done = unknown> = Columns extends readonly []
  ? Done
  : Columns extends readonly [infer First, ...infer Rest]
    ? Outputs<R, Rest, Done & Output<R, First>>
    : Done & Row;

export type Selected<R, Columns extends readonly unknown[]> = Typed<R, Outputs<R, Columns>>;

/** A new name is only an intersection, which costs the compiler far less than going over all columns. */
type Merge<R, New> = [keyof New & keyof R] extends [never] ? R & New : Without<R, keyof New> & New;

type Without<R, K> = [K] extends [never] ? R : Settled<R, Exclude<KnownNames<R>, K>>;

export type WithColumn<R, K extends string, T> = Typed<
  R,
  [Known<K>] extends [never] ? Untyped : Merge<R, Field<K, Resolve<T, R>>>
>;

export type WithColumns<R, Columns> = Typed<
  R,
  string extends keyof Columns
    ? Untyped
    : Merge<R, Settled<{ [K in keyof Columns]: Resolve<ArgumentValue<Columns[K]>, R> }>>
>;

type NamesIn<C> = C extends readonly (infer E)[] ? NamesIn<E> : Known<C>;

/** A Column may mean one of two columns of a name, so only strings take a name out of the type. */
export type Dropped<R, Columns> = Typed<R, Without<R, NamesIn<Columns>>>;

export type Renamed<R, Renames> = Typed<
  R,
  string extends keyof Renames | Renames[keyof Renames]
    ? Untyped
    : Settled<{ [P in keyof R as P extends keyof Renames ? Renames[P] & string : P]: R[P] }>
>;

export type Nullable<R> = Typed<R, { [K in keyof R]: R[K] | null }>;

/** These columns can no longer be null. */
export type NotNull<R, K> = Typed<R, { [P in keyof R]: P extends K ? Exclude<R[P], null> : R[P] }>;

type Keys<On> = On extends readonly (infer E)[] ? Keys<E> : On extends string ? On : never;

/** Outside the join keys, a name that both sides have can only be reached through its side. */
type SideBySide<L, R> = [keyof L & keyof R] extends [never]
  ? L & R
  : Without<L, keyof R> & Without<R, keyof L> & Settled<{ [K in keyof L & keyof R]: L[K] | R[K] }>;

type Outer<R, On> = Settled<{ [K in keyof R]: K extends Keys<On> ? R[K] : R[K] | null }>;

type LeftJoin = 'left' | 'leftouter' | 'left_outer';
type RightJoin = 'right' | 'rightouter' | 'right_outer';
type FullJoin = 'outer' | 'full' | 'fullouter' | 'full_outer';
type FilteringJoin = 'semi' | 'leftsemi' | 'left_semi' | 'anti' | 'leftanti' | 'left_anti';

export type JoinName = 'inner' | 'cross' | LeftJoin | RightJoin | FullJoin | FilteringJoin;

export type Joined<L, R, On, How> = [How] extends [FilteringJoin]
  ? L
  : Typed<
      L | R,
      SideBySide<
        [How & (RightJoin | FullJoin)] extends [never] ? L : Outer<L, On>,
        [How & (LeftJoin | FullJoin)] extends [never] ? R : Outer<R, On>
      >
    >;

/** A union by position keeps the left names. Where the right has other names, its types cannot be matched up. */
export type United<L, R> = Typed<L | R, Settled<{ [K in keyof L]: K extends keyof R ? L[K] | R[K] : Untyped }>>;

export type UnitedByName<L, R> = Typed<
  L | R,
  Settled<{ [K in keyof L | keyof R]: (K extends keyof L ? L[K] : null) | (K extends keyof R ? R[K] : null) }>
>;

export type Aggregated<R, Keys, Columns extends readonly unknown[]> = Typed<R | Keys, Keys & Outputs<R, Columns>>;
