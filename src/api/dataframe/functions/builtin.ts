/** Turns the JavaScript arguments of an `F.*` call into a call of the SQL function. */
import type { Datum } from '../../../core/datum.ts';
import type { DataType } from '../../../core/types.ts';
import type { Decimal } from '../../../core/values/decimal.ts';
import type { CalendarInterval, DayTimeInterval, YearMonthInterval } from '../../../core/values/intervals.ts';
import { parseDataType } from '../../../parser/index.ts';
import { call, column, literal } from '../../../plan/build.ts';
import type { Expression } from '../../../plan/expression.ts';
import { isPromiseLike, planWithSchema, type SchemaLike } from '../../session/schemas.ts';
import { isPlainObject, wrongArgument } from '../arguments.ts';
import { type AnyColumn, Column, expressionOf, placed, referenceOf } from '../column.ts';
import { text } from '../rewrites/probe.ts';
import { lit } from './columns.ts';

/** A Column or a value. A string names a column, except where the function's description says that it is a value. */
export type Argument =
  | Column
  | string
  | number
  | bigint
  | boolean
  | null
  | Date
  | Uint8Array
  | Decimal
  | YearMonthInterval
  | DayTimeInterval
  | CalendarInterval
  | ReadonlyMap<unknown, unknown>
  | readonly Argument[];

/** The function of a higher-order call, such as `(x) => x.plus(1)`. It is called once, with Columns. */
export type ColumnLambda = ((x: Column, y: Column, z: Column) => Argument) | Column;

export type SchemaArgument = SchemaLike | DataType | Column;

/** Options of a format by Spark's names, such as `{ timestampFormat: 'yyyy' }`. */
export type FormatOptions = Readonly<Record<string, string | number | boolean>> | Column;

export interface BuiltinParameter {
  readonly name: string;
  /** A string here is a value. */
  readonly literal?: boolean;
  readonly optional?: boolean;
  readonly rest?: boolean;
  /** Fills the place where a later argument is given and this one is not. */
  readonly fallback?: readonly [value: Datum, type: string];
}

const LAMBDA_LETTERS = ['x', 'y', 'z'];
let lambdasMade = 0;

/** The parameters get names of their own, so that they hide no column and no parameter of an outer lambda. */
function lambdaOf(build: (...parameters: Column[]) => unknown): Expression {
  if (build.length < 1 || build.length > LAMBDA_LETTERS.length) {
    throw wrongArgument('WRONG_NUM_ARGS_FOR_HIGHER_ORDER_FUNCTION', 'f', 'a function of one to three columns', build);
  }
  const serial = ++lambdasMade;
  const parameters = LAMBDA_LETTERS.slice(0, build.length).map((letter) => `${letter}_lambda${serial}`);
  const body = build(...parameters.map((name) => new Column(column(name))));
  if (body instanceof Column) return { kind: 'lambda', parameters, body: body.expression };
  throw wrongArgument('HIGHER_ORDER_FUNCTION_SHOULD_RETURN_COLUMN', 'f', 'a function that returns a Column', build);
}

function schemaOf(schema: Exclude<SchemaArgument, Column>): Expression {
  if (!isPromiseLike(schema)) return text(typeof schema === 'string' ? schema : schema.sql());
  return planWithSchema(schema, (struct) => text(struct.sql()));
}

function argumentOf(value: unknown, { name, literal: isLiteral }: BuiltinParameter): Expression {
  if (value instanceof Column) return value.expression;
  if (typeof value === 'function') return lambdaOf(value as () => unknown);
  if (name === 'schema') return schemaOf(value as SchemaLike);
  if (name === 'options' && isPlainObject(value)) {
    return call('map', ...Object.entries(value).flatMap((entry) => entry.map((part) => text(String(part)))));
  }
  if (typeof value === 'string' && !isLiteral) return referenceOf(value);
  return Array.isArray(value) ? lit(value).expression : expressionOf(value);
}

function plainName(name: string): string {
  return name.replaceAll('_', '').toLowerCase();
}

/** PySpark's keyword arguments come as one trailing object: `F.round('price', { scale: 2 })`. */
function placeKeywords(values: readonly unknown[], parameters: readonly BuiltinParameter[]): unknown[] {
  const last = values.at(-1);
  const slot = parameters[values.length - 1];
  if (!isPlainObject(last) || !slot?.optional || slot.name === 'options') return [...values];
  const positional = values.slice(0, -1);
  for (const [keyword, value] of Object.entries(last)) {
    const at = parameters.findIndex(({ name }) => plainName(name) === plainName(keyword));
    const allowed = parameters.slice(values.length - 1).map(({ name }) => name);
    if (at < values.length - 1)
      throw wrongArgument('UNRECOGNIZED_PARAMETER_NAME', 'options', `among ${allowed.join(', ')}`, last);
    positional[at] = value;
  }
  return positional;
}

/** In `names.map(F.sum)`, the index and the array that follow each name are no arguments of the function. */
function isMapCallback(given: readonly unknown[]): boolean {
  const [element, index, array] = given;
  return given.length === 3 && typeof index === 'number' && Array.isArray(array) && array[index] === element;
}

function omitted({ name, fallback }: BuiltinParameter): Expression {
  if (fallback) return literal(fallback[0], parseDataType(fallback[1]));
  throw wrongArgument('ARGUMENT_REQUIRED', name, 'given, since a later one is', undefined);
}

export function builtin(name: string, parameters: readonly BuiltinParameter[]): (...values: unknown[]) => AnyColumn {
  const restAt = parameters.findIndex(({ rest }) => rest);
  return (...given) => {
    const values = placeKeywords(isMapCallback(given) ? given.slice(0, 1) : given, parameters);
    while (values.length > 0 && values.at(-1) === undefined) values.pop();
    // As in PySpark, a list of columns may stand for the columns: `F.concat(['a', 'b'])`.
    const isList = restAt >= 0 && values.length <= restAt + 1 && Array.isArray(values.at(-1));
    const args = Array.from(isList ? values.flat() : values, (value, index) => {
      const parameter = parameters[index] ?? parameters[restAt] ?? { name: 'col' };
      return value === undefined ? omitted(parameter) : argumentOf(value, parameter);
    });
    return placed({ kind: 'call', name, args });
  };
}
