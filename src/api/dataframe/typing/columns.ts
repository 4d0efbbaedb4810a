/** What the compiler knows of a column, and how that is read against the row type of a frame. */
import type { Decimal } from '../../../core/values/decimal.ts';
import type { Column } from '../column.ts';

/** A row type or value type that is not known. It permits everything. */
// biome-ignore lint/suspicious/noExplicitAny: frames from SQL or inference are permissive on purpose
export type Untyped = any;

export type IfUntyped<T, Then, Else> = 0 extends 1 & T ? Then : Else;

/** A row of a frame whose columns the compiler does not know. */
export type Row = Record<string, Untyped>;

/** The rows that the actions of a `DataFrame<R>` give. */
export type RowOf<R> = { [K in keyof R]: R[K] } & {};

/** The name of one of a frame's columns. */
export type Name<R> = keyof R & string;

/** A name, or a star, path or quoted name, which only the analyzer can check. */
export type Reference<R> = Name<R> | '*' | `${string}.${string}` | `\`${string}\``;

/** A column that names only what the frame has. */
export type ColumnOf<R, T = Untyped> = Column<T> & { readonly '~uses'?: (names: Among<Reference<R>>) => void };

/** A set of names, which can stand for any set within it. */
export interface Among<Names> {
  readonly has: (name: Names) => void;
}

export type ColumnOrName<R = Untyped> = Reference<R> | ColumnOf<R>;

/** Arguments may come one by one or in arrays. */
export type Many<T> = readonly (T | readonly T[])[];

declare const marker: unique symbol;

/** Stands for the type of the column `K`, in whichever frame the expression is used. */
export interface Ref<K> {
  readonly [marker]: { readonly ref: K };
}

/** Stands for `Value`, and for null too where one of `Inputs` can be null. */
export interface Strict<Value, Inputs> {
  readonly [marker]: { readonly strict: [Value, Inputs] };
}

/** Stands for `T` without null. */
export interface Present<T> {
  readonly [marker]: { readonly present: T };
}

/** Stands for an array of the values of `T` that are not null. */
export interface ListOf<T> {
  readonly [marker]: { readonly list: T };
}

/** Stands for `Plain` where all `Inputs` are JavaScript numbers, or for a Decimal where all are that. */
export interface Numeric<Plain, Inputs> {
  readonly [marker]: { readonly numeric: [Plain, Inputs] };
}

type Lookup<R, K> = K extends keyof R
  ? R[K]
  : K extends `${infer Head extends Name<R>}.${infer Rest}`
    ? Lookup<NonNullable<R[Head]>, Rest> | Extract<R[Head], null>
    : Untyped;

type NumericOf<Plain, Inputs> = IfUntyped<
  Inputs,
  Untyped,
  [Inputs] extends [number | bigint | null] ? Plain : [Inputs] extends [Decimal | null] ? Decimal : Untyped
>;

type NullOf<T> = null extends T ? null : never;

/** The JavaScript type of an expression's values in a frame with rows `R`. */
export type Resolve<T, R> = 0 extends 1 & T
  ? Untyped
  : T extends { readonly [marker]: infer Meaning }
    ? Meaning extends { readonly ref: infer K }
      ? Lookup<R, K>
      : Meaning extends { readonly strict: [infer Value, infer Inputs] }
        ? Resolve<Value, R> | NullOf<Resolve<Inputs, R>>
        : Meaning extends { readonly numeric: [infer Plain, infer Inputs] }
          ? NumericOf<Resolve<Plain, R>, Resolve<Inputs, R>>
          : Meaning extends { readonly list: infer Element }
            ? Exclude<Resolve<Element, R>, null>[]
            : Meaning extends { readonly present: infer Value }
              ? Exclude<Resolve<Value, R>, null>
              : never
    : T extends undefined
      ? null
      : T;

/** The type of the values that a JavaScript value becomes. */
export type Widen<V> = V extends string
  ? string
  : V extends number
    ? number
    : V extends bigint
      ? number | bigint
      : V extends boolean
        ? boolean
        : V extends undefined
          ? null
          : V;

/** A literal string type, or nothing where the text is only known when the program runs. */
export type Known<S> = S extends string ? (Record<never, never> extends Record<S, 1> ? never : S) : never;

/** The value type of an operand, where a string is a literal. */
export type OperandValue<A> = A extends Column<infer T, string, Untyped> ? T : Widen<A>;

/** The names that an operand refers to. */
export type OperandUses<A> = A extends Column<Untyped, string, infer U> ? Known<U> : never;

/** The value type of a function's argument, where a string names a column. */
export type ArgumentValue<A> = A extends string ? ([Known<A>] extends [never] ? Untyped : Ref<A>) : OperandValue<A>;

/** The names that a function's argument refers to. */
export type ArgumentUses<A> = NamedBy<Spread<Spread<A>>>;

type Spread<A> = A extends readonly (infer E)[] ? E : A;
type NamedBy<A> = A extends string ? Known<A> : OperandUses<A>;

/** The name of the column that a reference selects. */
export type OutputName<S> = S extends `\`${infer Quoted}\``
  ? Quoted extends `${string}\`${string}`
    ? string
    : Quoted
  : S extends `${string}.${infer Rest}`
    ? Rest extends `${string}${'*' | '`'}${string}`
      ? string
      : OutputName<Rest>
    : S & string;
