/** Which vector holds which type. */
import { BIGINT, BINARY, type DataType, INT, StructField, StructType } from '../types.ts';
import type { FixedValues, Validity } from './batch.ts';

export interface FixedArrayClass {
  readonly BYTES_PER_ELEMENT: number;
  new (length: number): FixedValues;
  new (buffer: ArrayBufferLike, byteOffset?: number, length?: number): FixedValues;
}

export type Layout =
  /** `stride` is the number of array elements in one row. */
  | { readonly layout: 'fixed'; readonly array: FixedArrayClass; readonly stride: 1 | 2 }
  | { readonly layout: 'bytes' }
  | { readonly layout: 'list'; readonly element: DataType }
  | { readonly layout: 'struct'; readonly fields: readonly DataType[] };

function fixed(array: FixedArrayClass, stride: 1 | 2 = 1): Layout {
  return { layout: 'fixed', array, stride };
}

export function layoutOf(type: DataType): Layout {
  switch (type.kind) {
    case 'void':
    case 'boolean':
      return fixed(Uint8Array);
    case 'tinyint':
      return fixed(Int8Array);
    case 'smallint':
      return fixed(Int16Array);
    case 'int':
    case 'date':
    case 'yearMonth':
      return fixed(Int32Array);
    case 'bigint':
    case 'timestamp':
    case 'timestamp_ntz':
    case 'dayTime':
      return fixed(BigInt64Array);
    case 'decimal':
      return fixed(BigInt64Array, 2);
    case 'float':
      return fixed(Float32Array);
    case 'double':
      return fixed(Float64Array);
    case 'string':
    case 'binary':
      return { layout: 'bytes' };
    case 'array':
      return { layout: 'list', element: type.elementType };
    case 'map': {
      const entry = [new StructField('key', type.keyType, false), new StructField('value', type.valueType)];
      return { layout: 'list', element: new StructType(entry) };
    }
    case 'struct':
      return { layout: 'struct', fields: type.fields.map((field) => field.dataType) };
    case 'interval':
      return { layout: 'struct', fields: [INT, INT, BIGINT] };
    case 'variant':
      return { layout: 'struct', fields: [BINARY, BINARY] };
  }
}

export function isValid(validity: Validity, row: number): boolean {
  return validity === null || (validity[row >> 3] & (1 << (row & 7))) !== 0;
}

export function validityBytes(length: number): number {
  return (length + 7) >> 3;
}

/** The validity of `length` rows, of which those that pass the test are not null. */
export function validityWhere(length: number, valid: (row: number) => boolean): Validity {
  let validity: Validity = null;
  for (let row = 0; row < length; row++) {
    if (valid(row)) continue;
    validity ??= new Uint8Array(validityBytes(length)).fill(0xff);
    validity[row >> 3] &= ~(1 << (row & 7));
  }
  return validity;
}

export function bytesOf(view: ArrayBufferView): Buffer {
  return Buffer.from(view.buffer, view.byteOffset, view.byteLength);
}

/** The 32-bit words of 64-bit values, the low one first. Reading them makes no `bigint`. */
export function wordsOf(values: FixedValues): Int32Array {
  return new Int32Array(values.buffer, values.byteOffset, values.byteLength / 4);
}
