/** Spark types for JavaScript values that come without one. */
import { isDate, isMap, isUint8Array } from 'node:util/types';
import { SparkError } from '../errors.ts';
import { containsType, isNumeric } from '../type-traits.ts';
import {
  ArrayType,
  BIGINT,
  BINARY,
  BOOLEAN,
  CALENDAR_INTERVAL,
  DAY_TIME,
  type DataType,
  DecimalType,
  DOUBLE,
  INT,
  MAX_PRECISION,
  MapType,
  quoteIfNeeded,
  STRING,
  StructField,
  StructType,
  TIMESTAMP,
  VARIANT,
  VECTOR,
  VOID,
  YEAR_MONTH,
} from '../types.ts';
import { Decimal } from './decimal.ts';
import { CalendarInterval, DayTimeInterval, YearMonthInterval } from './intervals.ts';
import { showValue } from './to-datum.ts';
import { isRecord } from './value.ts';
import { Variant } from './variant.ts';
import { isVector } from './vectors.ts';

const MAX_DEPTH = 100;
const SCHEMA_DECIMAL_SCALE = 18;
const BIGINT_DIGITS = 19;

/** A literal has the narrowest type that holds it, and a column of a schema has room to spare. */
type Purpose = 'literal' | 'schema';

function scalarType(value: unknown, purpose: Purpose): DataType | undefined {
  switch (typeof value) {
    case 'string':
      return STRING;
    case 'boolean':
      return BOOLEAN;
    case 'number':
      if (!Number.isSafeInteger(value) || Object.is(value, -0)) return DOUBLE;
      return purpose === 'literal' && (value | 0) === value ? INT : BIGINT;
    case 'bigint':
      return BigInt.asIntN(64, value) === value ? BIGINT : new DecimalType(new Decimal(value).precision, 0);
  }
  if (value instanceof Decimal) return new DecimalType(value.precision, value.scale);
  if (isDate(value)) return TIMESTAMP;
  if (isVector(value)) return VECTOR;
  if (isUint8Array(value)) return BINARY;
  if (value instanceof YearMonthInterval) return YEAR_MONTH;
  if (value instanceof DayTimeInterval) return DAY_TIME;
  if (value instanceof CalendarInterval) return CALENDAR_INTERVAL;
  return value instanceof Variant ? VARIANT : undefined;
}

function commonNumeric(a: DataType, b: DataType): DataType {
  if (a.kind !== 'decimal' && b.kind !== 'decimal') return a.kind === 'double' || b.kind === 'double' ? DOUBLE : BIGINT;
  const [x, y] = [a, b].map((type) => (type.kind === 'decimal' ? type : new DecimalType(BIGINT_DIGITS, 0)));
  const scale = Math.max(x.scale, y.scale);
  return new DecimalType(Math.max(x.precision - x.scale, y.precision - y.scale) + scale, scale);
}

function commonScalar(a: DataType, b: DataType): DataType | undefined {
  if (a === b) return a;
  const kinds = [a.kind, b.kind];
  const inexact = kinds.includes('decimal') && kinds.includes('double');
  if (isNumeric(a) && isNumeric(b)) return inexact ? undefined : commonNumeric(a, b);
  // As in PySpark, text absorbs the other plain values.
  const printable = [a, b].every((type) => type.kind === 'string' || type.kind === 'boolean' || isNumeric(type));
  return printable && kinds.includes('string') ? STRING : undefined;
}

/** What has been seen at one place in the values. */
class Shape {
  readonly #path: string;
  readonly #purpose: Purpose;
  readonly #depth: number;
  #seen?: DataType | 'array' | 'map' | 'struct';
  readonly #children = new Map<string, Shape>();

  constructor(path: string, purpose: Purpose, depth = 0) {
    if (depth > MAX_DEPTH) {
      throw new SparkError('CANNOT_INFER_SCHEMA', `A value is nested over ${MAX_DEPTH} levels deep, or holds itself.`);
    }
    this.#path = path;
    this.#purpose = purpose;
    this.#depth = depth;
  }

  child(name: string): Shape {
    let child = this.#children.get(name);
    if (!child) {
      child = new Shape(`${this.#path && `${this.#path}.`}${quoteIfNeeded(name)}`, this.#purpose, this.#depth + 1);
      this.#children.set(name, child);
    }
    return child;
  }

  add(value: unknown): void {
    if (value === null || value === undefined) return;
    if (isRecord(value)) {
      this.#see('struct', value);
      for (const name of Object.keys(value)) this.child(name).add(value[name]);
    } else if (Array.isArray(value)) {
      this.#see('array', value);
      for (const element of value) this.child('element').add(element);
    } else if (isMap(value)) {
      this.#see('map', value);
      for (const [key, item] of value) {
        this.child('key').add(key);
        this.child('value').add(item);
      }
    } else {
      this.#see(scalarType(value, this.#purpose) ?? this.#unsupported(value), value);
    }
  }

  #unsupported(value: unknown): never {
    const condition = this.#purpose === 'literal' ? 'UNSUPPORTED_FEATURE.LITERAL_TYPE' : 'CANNOT_INFER_TYPE_FOR_FIELD';
    throw new SparkError(condition, `No Spark type holds ${showValue(value)}, found in ${this.#path}.`);
  }

  #see(type: DataType | 'array' | 'map' | 'struct', value: unknown): void {
    const seen = this.#seen ?? type;
    if (seen === type) {
      this.#seen = type;
      return;
    }
    this.#seen = typeof seen === 'string' || typeof type === 'string' ? undefined : commonScalar(seen, type);
    if (this.#seen) return;
    const message = `The column ${this.#path} holds values of type ${seen}, and also ${showValue(value)}.`;
    throw new SparkError('CANNOT_MERGE_TYPE', message);
  }

  fields(): StructType {
    return new StructType([...this.#children].map(([name, shape]) => new StructField(name, shape.type())));
  }

  type(): DataType {
    const seen = this.#seen ?? VOID;
    if (seen === 'struct') return this.fields();
    if (seen === 'array') return new ArrayType(this.child('element').type());
    if (seen === 'map') return new MapType(this.child('key').type(), this.child('value').type());
    return seen.kind === 'decimal' ? this.#decimal(seen) : seen;
  }

  /** PySpark infers decimal(38,18). Values that it would round or overflow move the point. */
  #decimal(needed: DecimalType): DecimalType {
    if (needed.precision > MAX_PRECISION) {
      const message = `The decimals in ${this.#path} need ${needed.precision} digits, and the most is ${MAX_PRECISION}.`;
      throw new SparkError('DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION', message);
    }
    if (this.#purpose === 'literal') return needed;
    const room = MAX_PRECISION - (needed.precision - needed.scale);
    return new DecimalType(MAX_PRECISION, Math.max(needed.scale, Math.min(SCHEMA_DECIMAL_SCALE, room)));
  }
}

/** The type of a literal: a whole number is an int where it fits, and null is void. */
export function literalType(value: unknown): DataType {
  const shape = new Shape('value', 'literal');
  shape.add(value);
  return shape.type();
}

/**
 * The schema of all the rows. Objects give their keys in the order of first appearance, and arrays give `names`, or else
 * `_1`, `_2`, … Whole numbers are bigint, and double where a column also has fractions.
 */
export function inferSchema(rows: Iterable<unknown>, names: readonly string[] = []): StructType {
  const root = new Shape('', 'schema');
  const positions: Shape[] = [];
  const nameAt = (index: number): string => names[index] ?? `_${index + 1}`;
  let positional: boolean | undefined;
  for (const row of rows) {
    positional ??= Array.isArray(row);
    if (positional && Array.isArray(row)) {
      while (positions.length < row.length) positions.push(new Shape(nameAt(positions.length), 'schema'));
      for (let i = 0; i < row.length; i++) positions[i].add(row[i]);
    } else if (!positional && isRecord(row)) {
      root.add(row);
    } else {
      const message = `Rows should be all objects or all arrays, but one is ${showValue(row)}.`;
      throw new SparkError('CANNOT_INFER_SCHEMA_FOR_TYPE', message);
    }
  }
  if (positional === undefined) {
    throw new SparkError('CANNOT_INFER_EMPTY_SCHEMA', 'There are no rows to infer a schema from. Give a schema.');
  }
  const schema = positional
    ? new StructType(positions.map((shape, i) => new StructField(nameAt(i), shape.type())))
    : root.fields();
  const unknown = schema.fields.find((field) => containsType(field.dataType, ({ kind }) => kind === 'void'));
  if (!unknown) return schema;
  const message = `The column ${quoteIfNeeded(unknown.name)} has only nulls or empty values to infer a type from.`;
  throw new SparkError('CANNOT_DETERMINE_TYPE', `${message} Give a schema.`);
}
