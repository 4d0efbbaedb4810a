/** The types of JSON documents. */

import type { RecordOptions } from '../records/options.ts';
import { datetimeReader, isDecimalText, readInteger } from '../records/scalars.ts';
import { isDatetime, isFloating, isNumeric } from '../type-traits.ts';
import {
  ArrayType,
  BIGINT,
  BOOLEAN,
  type DataType,
  DecimalType,
  DOUBLE,
  MAX_PRECISION,
  STRING,
  StructField,
  StructType,
  TIMESTAMP,
  TIMESTAMP_NTZ,
  VOID,
} from '../types.ts';
import { Decimal } from '../values/decimal.ts';
import { type Json, JsonNumber } from './tree.ts';

function decimalOrDouble(precision: number, scale: number): DataType {
  return precision > MAX_PRECISION ? DOUBLE : new DecimalType(precision, scale);
}

/** The decimal type that just holds the number in this text, or a double where none does. */
export function decimalTypeOf(text: string): DataType {
  if (!isDecimalText(text)) return DOUBLE;
  const { precision, scale } = new Decimal(text);
  return decimalOrDouble(precision, scale);
}

function mergeNumbers(a: DataType, b: DataType): DataType {
  if (isFloating(a) || isFloating(b))
    return a.kind === 'bigint' || b.kind === 'bigint' ? (isFloating(a) ? a : b) : DOUBLE;
  const [x, y] = [a, b].map((type) => (type.kind === 'decimal' ? type : new DecimalType(20, 0)));
  const scale = Math.max(x.scale, y.scale);
  return decimalOrDouble(Math.max(x.precision - x.scale, y.precision - y.scale) + scale, scale);
}

function sortedStruct(fields: Iterable<readonly [string, DataType]>, fallback: DataType): StructType {
  const byName = new Map<string, DataType>();
  for (const [name, type] of fields) byName.set(name, mergeJsonTypes(byName.get(name) ?? VOID, type, fallback));
  return new StructType([...byName.keys()].sort().map((name) => new StructField(name, byName.get(name)!)));
}

/** A type for the values of both. Where they have nothing in common it is `fallback`. */
export function mergeJsonTypes(a: DataType, b: DataType, fallback: DataType = STRING): DataType {
  if (a === b || b.kind === 'void') return a;
  if (a.kind === 'void') return b;
  if (a.kind === 'array' && b.kind === 'array')
    return new ArrayType(mergeJsonTypes(a.elementType, b.elementType, fallback));
  if (a.kind === 'struct' && b.kind === 'struct')
    return sortedStruct(
      [...a.fields, ...b.fields].map((field) => [field.name, field.dataType]),
      fallback,
    );
  if (a.kind === b.kind && a.kind !== 'decimal') return a;
  if (isNumeric(a) && isNumeric(b)) return mergeNumbers(a, b);
  if (!isDatetime(a) || !isDatetime(b)) return fallback;
  return a.kind === 'timestamp' || b.kind === 'timestamp' ? TIMESTAMP : TIMESTAMP_NTZ;
}

/** Makes what gives the type of one document. What is null or empty text is still void: see `finishJsonType`. */
export function jsonTypeInferrer(options: RecordOptions): (json: Json) => DataType {
  const [asStrings, prefersDecimal] = [options.flag('primitivesAsString'), options.flag('prefersDecimal')];
  const readTimestamp = options.flag('inferTimestamp') ? datetimeReader(TIMESTAMP, options) : undefined;
  const ofString = (text: string): DataType => {
    if (text === '') return VOID;
    const decimal = prefersDecimal ? decimalTypeOf(text.replaceAll(',', '')) : undefined;
    if (decimal?.kind === 'decimal') return decimal;
    return readTimestamp?.(text) === undefined ? STRING : TIMESTAMP;
  };
  const ofNumber = ({ text, whole }: JsonNumber): DataType => {
    if (whole && (text.length < 19 || readInteger(text, BIGINT) !== undefined)) return BIGINT;
    return whole || prefersDecimal ? decimalTypeOf(text) : DOUBLE;
  };
  const infer = (json: Json): DataType => {
    if (json === null) return VOID;
    if (typeof json === 'string') return ofString(json);
    if (typeof json === 'boolean') return asStrings ? STRING : BOOLEAN;
    if (json instanceof JsonNumber) return asStrings ? STRING : ofNumber(json);
    if (Array.isArray(json))
      return new ArrayType(json.reduce<DataType>((type, item) => mergeJsonTypes(type, infer(item)), VOID));
    return sortedStruct(
      json.keys.map((key, i) => [key, infer(json.values[i])]),
      STRING,
    );
  };
  return infer;
}

/** What was only ever null becomes a string, or with `dropNulls` goes. So does a struct with no fields. */
export function finishJsonType(type: DataType, dropNulls: boolean): DataType | undefined {
  if (type.kind === 'void') return dropNulls ? undefined : STRING;
  if (type.kind === 'array') {
    const element = finishJsonType(type.elementType, dropNulls);
    return element && new ArrayType(element);
  }
  if (type.kind !== 'struct') return type;
  const fields = type.fields.flatMap(({ name, dataType }) => {
    const finished = name === '' ? undefined : finishJsonType(dataType, dropNulls);
    return finished ? [new StructField(name, finished)] : [];
  });
  return fields.length > 0 ? new StructType(fields) : undefined;
}
