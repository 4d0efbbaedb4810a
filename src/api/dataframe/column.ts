import { callSite } from '../../core/errors.ts';
import type { DataType, Metadata } from '../../core/types.ts';
import { parseColumnName } from '../../parser/index.ts';
import { sortOrder } from '../../plan/build.ts';
import type { Expression, SortOrder } from '../../plan/expression.ts';
import { dataTypeOf } from '../session/schemas.ts';
import { splitOptions, textArgument, wrongArgument } from './arguments.ts';
import { Frame } from './frame.ts';
import { literalOf } from './literals.ts';
import type { Among, Numeric, OperandUses, OperandValue, Strict, Untyped } from './typing/columns.ts';
import type { RowOfSchema } from './typing/schemas.ts';
import type { WindowSpec } from './window.ts';

/** A test of two values, which is null where either is. */
type Test<T, U extends string, O> = Column<Strict<boolean, T | OperandValue<O>>, string, U | OperandUses<O>>;
type Arithmetic<T, U extends string, O, Plain = T | OperandValue<O>> = Column<
  Strict<Numeric<Plain, T | OperandValue<O>>, T | OperandValue<O>>,
  string,
  U | OperandUses<O>
>;
type Computed<U extends string, O = never> = Column<Untyped, string, U | OperandUses<O>>;
type CastTo<To> = To extends string
  ? Exclude<RowOfSchema<`value ${To}`>['value' & keyof RowOfSchema<`value ${To}`>], null>
  : Untyped;

/**
 * An expression over the columns of a frame. An operand that is no Column is a literal, a string too. For typed
 * frames, `T` is the type of its values, `N` its name, and `U` the columns that it uses.
 *
 * @example
 * df.where(F.col('result').gt(70).and(F.col('school').equalTo('North')));
 */
export class Column<T = Untyped, N extends string = string, U extends string = Untyped> {
  /** @internal */
  readonly expression: Expression;

  /**
   * For the compiler only. As a method it is compared loosely between Columns, and `T` and `N` not at all, so that
   * `total = total.plus(other)` compiles. A typed frame compares it strictly.
   */
  '~uses'?(names: Among<U>): void;

  /** @internal */
  constructor(expression: Expression) {
    this.expression = expression;
  }

  /** `this + other` */
  plus<O>(other: O): Arithmetic<T, U, O> {
    return invoke('+', this, other);
  }

  /** `this - other` */
  minus<O>(other: O): Arithmetic<T, U, O> {
    return invoke('-', this, other);
  }

  /** `this * other` */
  multiply<O>(other: O): Arithmetic<T, U, O> {
    return invoke('*', this, other);
  }

  /** `this / other`, which never rounds to an integer. */
  divide<O>(other: O): Arithmetic<T, U, O, number> {
    return invoke('/', this, other);
  }

  /** `this % other`, with the sign of `this`. */
  mod<O>(other: O): Arithmetic<T, U, O> {
    return invoke('%', this, other);
  }

  /** `this = other` */
  equalTo<O>(other: O): Test<T, U, O> {
    return invoke('=', this, other);
  }

  /** `this != other` */
  notEqual<O>(other: O): Test<T, U, O> {
    return invoke('not', this.equalTo(other));
  }

  /** `this <=> other`: equality in which null equals null. */
  eqNullSafe<O>(other: O): Column<boolean, string, U | OperandUses<O>> {
    return invoke('<=>', this, other);
  }

  /** `this > other` */
  gt<O>(other: O): Test<T, U, O> {
    return invoke('>', this, other);
  }

  /** `this >= other` */
  geq<O>(other: O): Test<T, U, O> {
    return invoke('>=', this, other);
  }

  /** `this < other` */
  lt<O>(other: O): Test<T, U, O> {
    return invoke('<', this, other);
  }

  /** `this <= other` */
  leq<O>(other: O): Test<T, U, O> {
    return invoke('<=', this, other);
  }

  /** `this AND other` */
  and<O>(other: O): Test<T, U, O> {
    return invoke('and', this, other);
  }

  /** `this OR other` */
  or<O>(other: O): Test<T, U, O> {
    return invoke('or', this, other);
  }

  /** `NOT this` */
  not(): Test<T, U, never> {
    return invoke('not', this);
  }

  /** `this & other` */
  bitwiseAND<O>(other: O): Arithmetic<T, U, O> {
    return invoke('&', this, other);
  }

  /** `this | other` */
  bitwiseOR<O>(other: O): Arithmetic<T, U, O> {
    return invoke('|', this, other);
  }

  /** `this ^ other` */
  bitwiseXOR<O>(other: O): Arithmetic<T, U, O> {
    return invoke('^', this, other);
  }

  /** Whether the value lies between the bounds, both included. */
  between<L, H>(lowerBound: L, upperBound: H): Test<T, U, L | H> {
    return invoke('and', this.geq(lowerBound), this.leq(upperBound));
  }

  /** Whether the value is among these, or among the rows of a frame: `col('id').isin(1, 2)`, `isin([1, 2])`. */
  isin(...values: unknown[]): Column<boolean | null, string, U> {
    const [first] = values;
    if (!(first instanceof Frame)) {
      const list = values.length === 1 && (Array.isArray(first) || first instanceof Set) ? [...first] : values;
      return placed({ kind: 'call', name: 'in', args: [this, ...list].map(expressionOf) });
    }
    const { expression } = this;
    const left = expression.kind === 'call' && expression.name === 'struct' ? expression.args : [expression];
    return placed({ kind: 'subquery', form: 'in', plan: first.plan, values: left });
  }

  /** Whether the value is null. */
  isNull(): Column<boolean, string, U> {
    return invoke('isnull', this);
  }

  /** Whether the value is not null. */
  isNotNull(): Column<boolean, string, U> {
    return invoke('isnotnull', this);
  }

  /** Whether the value is NaN. */
  isNaN(): Column<boolean, string, U> {
    return invoke('isnan', this);
  }

  /** Whether the text holds `other`. */
  contains<O>(other: O): Test<T, U, O> {
    return invoke('contains', this, other);
  }

  /** Whether the text starts with `other`. */
  startswith<O>(other: O): Test<T, U, O> {
    return invoke('startswith', this, other);
  }

  /** Whether the text ends with `other`. */
  endswith<O>(other: O): Test<T, U, O> {
    return invoke('endswith', this, other);
  }

  /** Whether the text matches a SQL pattern such as `'Al%'`. */
  like<O>(pattern: O): Test<T, U, O> {
    return invoke('like', this, pattern);
  }

  /** `like`, in any case. */
  ilike<O>(pattern: O): Test<T, U, O> {
    return invoke('ilike', this, pattern);
  }

  /** Whether a Java regular expression is found in the text. */
  rlike<O>(pattern: O): Test<T, U, O> {
    return invoke('rlike', this, pattern);
  }

  /** A part of the text, whose first character is at 1. */
  substr<S, L>(startPos: S, length: L): Computed<U, S | L> {
    return invoke('substr', this, startPos, length);
  }

  /** An element of an array, counted from 0, or the value of a map's key. */
  getItem<O>(key: O): Computed<U, O> {
    return placed({ kind: 'extract', child: this.expression, key: expressionOf(key) });
  }

  /** A field of a struct. */
  getField(name: string): Computed<U> {
    return this.getItem(name);
  }

  /** The struct with a field added or replaced: `col('address').withField('geo.lat', F.lit(0))`. */
  withField<O extends Column>(fieldName: string, col: O): Computed<U, O> {
    return placed({ kind: 'updateField', child: this.expression, path: pathOf(fieldName), value: expressionOf(col) });
  }

  /** The struct without these fields. */
  dropFields(...fieldNames: string[]): Computed<U> {
    const drop = (child: Expression, name: string): Expression => ({ kind: 'updateField', child, path: pathOf(name) });
    return placed(fieldNames.reduce(drop, this.expression));
  }

  /** Names the column. A generator that gives several columns takes several names. */
  alias<A extends string>(name: A, options?: { metadata?: Metadata }): Column<T, A, U>;
  alias(...names: string[]): Computed<U>;
  alias(...args: unknown[]): Column {
    const [names, { metadata }] = splitOptions<{ metadata: Metadata }>(args);
    const texts = (names.length > 0 ? names : [undefined]).map((name) => textArgument('alias', name));
    const renamed = this.expression.kind === 'alias' ? this.expression : undefined;
    const child = renamed?.child ?? this.expression;
    return new Column({ kind: 'alias', child, names: texts, metadata: metadata ?? renamed?.metadata });
  }

  /** The same as `alias`. */
  as<A extends string>(name: A): Column<T, A, U> {
    return this.alias(name);
  }

  /** The same as `alias`. */
  name<A extends string>(name: A): Column<T, A, U> {
    return this.alias(name);
  }

  /** Converts to another type: `col('id').cast('int')`. In ANSI mode a value that does not fit is an error. */
  cast<To extends DataType | string>(dataType: To): Column<Strict<CastTo<To>, T>, N, U> {
    return placed({ kind: 'cast', child: this.expression, type: dataTypeOf(dataType) });
  }

  /** The same as `cast`. */
  astype<To extends DataType | string>(dataType: To): Column<Strict<CastTo<To>, T>, N, U> {
    return this.cast(dataType);
  }

  /** Converts to another type, and gives null for a value that does not fit. */
  try_cast<To extends DataType | string>(dataType: To): Column<CastTo<To> | null, N, U> {
    return placed({ kind: 'cast', child: this.expression, type: dataTypeOf(dataType), mode: 'try' });
  }

  /** Sorts upwards, nulls first. */
  asc(): Computed<U> {
    return new Column(sortOrder(unsorted(this.expression)));
  }

  /** Sorts upwards, nulls first. */
  asc_nulls_first(): Computed<U> {
    return this.asc();
  }

  /** Sorts upwards, nulls last. */
  asc_nulls_last(): Computed<U> {
    return new Column(sortOrder(unsorted(this.expression), false, false));
  }

  /** Sorts downwards, nulls last. */
  desc(): Computed<U> {
    return new Column(sortOrder(unsorted(this.expression), true));
  }

  /** Sorts downwards, nulls first. */
  desc_nulls_first(): Computed<U> {
    return new Column(sortOrder(unsorted(this.expression), true, true));
  }

  /** Sorts downwards, nulls last. */
  desc_nulls_last(): Computed<U> {
    return this.desc();
  }

  /** Adds a branch to `F.when`. */
  when<C extends Column, V>(condition: C, value: V): Column<T | OperandValue<V>, string, U | OperandUses<C | V>> {
    return withBranch(this, 'when', [conditionOf(condition), expressionOf(value)]);
  }

  /** Ends `F.when` with the value for all other rows, which without it is null. */
  otherwise<V>(value: V): Column<Exclude<T, undefined> | OperandValue<V>, string, U | OperandUses<V>> {
    return withBranch(this, 'otherwise', [expressionOf(value)]);
  }

  /** Computes an aggregate or a window function over a window: `F.rank().over(Window.orderBy('result'))`. */
  over<W extends string = never>(window?: WindowSpec<W>): Column<T, string, U | W> {
    return placed({ kind: 'over', child: this.expression, spec: window?.spec ?? { partitionBy: [], orderBy: [] } });
  }

  /** Marks a column of the outer frame inside a subquery or a lateral join. */
  outer(): Column<Untyped, N, never> {
    return new Column(this.expression);
  }

  /** Applies a function to this column, to keep a chain flowing. */
  transform<Result>(change: (column: this) => Result): Result {
    return change(this);
  }

  /** JavaScript's own operators would quietly compute with the text "[object Object]". */
  [Symbol.toPrimitive](hint: string): string {
    if (hint === 'string') return 'Column';
    const expected = 'a number. A Column has methods for operators, such as gt(), plus() and equalTo(); it';
    throw wrongArgument('CANNOT_CONVERT_COLUMN_INTO_BOOL', 'operand', `${expected} cannot be used with > or +`, this);
  }
}

/** A column that the compiler takes on trust. */
export type AnyColumn = Column<Untyped, Untyped, Untyped>;

function pathOf(name: string): readonly string[] {
  return parseColumnName(textArgument('fieldName', name));
}

function unsorted(expression: Expression): Expression {
  return expression.kind === 'sortOrder' ? expression.child : expression;
}

function withBranch(column: Column, method: string, more: Expression[]): AnyColumn {
  const { expression } = column;
  if (expression.kind === 'call' && expression.name === 'when' && expression.args.length % 2 === 0) {
    return placed({ ...expression, args: [...expression.args, ...more] });
  }
  throw wrongArgument('INVALID_WHEN_USAGE', 'this', `the result of when(), for ${method}() to follow it`, column);
}

/** A column whose failures name the line of the user's program that is calling. */
export function placed(expression: Expression): AnyColumn {
  return new Column({ ...expression, origin: callSite() });
}

/** A call of a function or operator, where an operand that is no Column is a literal. */
export function invoke(name: string, ...operands: unknown[]): AnyColumn {
  return placed({ kind: 'call', name, args: operands.map(expressionOf) });
}

/** A Column's expression, or any other value as a literal. */
export function expressionOf(value: unknown): Expression {
  return value instanceof Column ? value.expression : literalOf(value);
}

export function conditionOf(condition: unknown): Expression {
  if (condition instanceof Column) return condition.expression;
  throw wrongArgument('NOT_COLUMN', 'condition', "a Column, such as F.col('a').equalTo(1)", condition);
}

/** What a name means: a column, a field of one, `*`, or `prefix.*`. */
export function named(name: string, planId?: number): Expression {
  if (name === '*') return { kind: 'star', planId };
  if (name.endsWith('.*')) return { kind: 'star', target: parseColumnName(name.slice(0, -2)), planId };
  return { kind: 'column', parts: parseColumnName(name), planId };
}

/** A Column's expression, or what a string names. */
export function referenceOf(column: unknown): Expression {
  if (column instanceof Column) return column.expression;
  if (typeof column === 'string') return named(column);
  throw wrongArgument('NOT_COLUMN_OR_STR', 'col', 'a Column or the name of one', column);
}

export function referencesOf(columns: readonly unknown[]): Expression[] {
  return columns.flat().map(referenceOf);
}

export function sortOrderOf(column: unknown): SortOrder {
  const expression = referenceOf(column);
  return expression.kind === 'sortOrder' ? expression : sortOrder(expression);
}
