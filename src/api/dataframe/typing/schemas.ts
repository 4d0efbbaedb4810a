/** The row type of a literal DDL string, and of the objects that a frame is made from. */
import type { Decimal } from '../../../core/values/decimal.ts';
import type { IfUntyped, Known, Untyped, Widen } from './columns.ts';

interface Scalars {
  boolean: boolean;
  tinyint: number;
  byte: number;
  smallint: number;
  short: number;
  int: number;
  integer: number;
  bigint: number | bigint;
  long: number | bigint;
  float: number;
  real: number;
  double: number;
  decimal: Decimal;
  dec: Decimal;
  numeric: Decimal;
  string: string;
  char: string;
  varchar: string;
  binary: Uint8Array;
  date: Date;
  timestamp: Date;
  timestamp_ltz: Date;
  timestamp_ntz: Date;
  void: null;
}

type Space = ' ' | '\n' | '\t' | '\r';
type Mark = ',' | '<' | '>' | ':';

/** Cuts the text into words and marks. What stands in brackets or quotes says nothing of the JavaScript type. */
type Tokens<S, Word extends string = '', Done extends string[] = []> = S extends `${infer C}${infer Rest}`
  ? C extends Space
    ? Tokens<Rest, '', Push<Done, Word>>
    : C extends Mark
      ? Tokens<Rest, '', [...Push<Done, Word>, C]>
      : C extends '`' | "'" | '('
        ? Rest extends `${infer Inner}${Closing<C>}${infer After}`
          ? Tokens<After, C extends '`' ? Inner : Word, Done>
          : never
        : Rest extends `${infer Next}${infer After}`
          ? Next extends Space | Mark | '('
            ? Tokens<Rest, `${Word}${C}`, Done>
            : Tokens<After, `${Word}${C}${Next}`, Done>
          : Push<Done, `${Word}${C}`>
  : Push<Done, Word>;

type Closing<C extends string> = C extends '(' ? ')' : C;

type Push<Done extends string[], Word extends string> = Word extends '' ? Done : [...Done, Word];

/** Reads a type, and gives it with the tokens that follow. */
type ReadType<T> = T extends [infer Head extends string, ...infer Rest]
  ? [Lowercase<Head>, Rest] extends [infer Kind, ['<', ...infer Inner]]
    ? Kind extends 'struct'
      ? ReadFields<Inner> extends [infer Fields, ['>', ...infer After]]
        ? [{ [K in keyof Fields]: Fields[K] }, After]
        : never
      : ReadType<Inner> extends [infer First, infer Next]
        ? Next extends ['>', ...infer After]
          ? [(First | null)[], After]
          : Next extends [',', ...infer Second]
            ? ReadType<Second> extends [infer Value, ['>', ...infer After]]
              ? [Map<First, Value | null>, After]
              : never
            : never
        : never
    : [Lowercase<Head> extends keyof Scalars ? Scalars[Lowercase<Head>] : Untyped, Rest]
  : never;

/** Passes the words after a field's type, and gives the null that the field may hold. */
type ReadTail<T, Null = null> = T extends [infer Head extends string, ...infer Rest]
  ? Head extends ',' | '>'
    ? [Null, T]
    : ReadTail<Rest, Lowercase<Head> extends 'not' ? never : Null>
  : [Null, T];

type ReadFields<T, Done = unknown> = T extends [infer K extends string, ...infer Rest]
  ? ReadType<Rest extends [':', ...infer Type] ? Type : Rest> extends [infer Value, infer Tail]
    ? ReadTail<Tail> extends [infer Null, infer After]
      ? After extends [',', ...infer More]
        ? ReadFields<More, Done & { [P in K]: Value | Null }>
        : [Done & { [P in K]: Value | Null }, After]
      : never
    : never
  : never;

type FieldsOf<T> = T extends [string, '<', ...unknown[]] ? ReadType<T> : ReadFields<T>;

type RowOfParsed<Parsed> = [Parsed] extends [never]
  ? Untyped
  : Parsed extends [infer Fields, []]
    ? Fields extends unknown[] | Map<unknown, unknown>
      ? Untyped
      : { [K in keyof Fields]: Fields[K] }
    : Untyped;

/**
 * The rows of a schema. Only a literal DDL string, or a literal list of names, tells the compiler anything.
 *
 * @example
 * type Person = RowOfSchema<'id int not null, name string'>; // { id: number; name: string | null }
 */
export type RowOfSchema<S> = [S] extends [string]
  ? [Known<S>] extends [never]
    ? Untyped
    : RowOfParsed<FieldsOf<Tokens<S>>>
  : [S] extends [readonly (infer K extends string)[]]
    ? string extends K
      ? Untyped
      : Record<K, Untyped>
    : Untyped;

type AnyKey<T> = T extends unknown ? keyof T : never;
type Member<T, K> = T extends unknown ? (K extends keyof T ? Widen<T[K]> : null) : never;

/** The rows of a frame made from objects of type `T`: what is missing or undefined comes back as null. */
export type RowOfObjects<T> = IfUntyped<
  T,
  Untyped,
  [T] extends [readonly unknown[] | Date | Uint8Array | Decimal | Map<unknown, unknown>]
    ? Untyped
    : [T] extends [object]
      ? string extends keyof T
        ? Untyped
        : { [K in AnyKey<T>]: Member<T, K> }
      : Untyped
>;
