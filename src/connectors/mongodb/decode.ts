/** From BSON straight into vectors. A value that its column cannot hold is an error, never a null. */
import type { Batch } from '../../core/batch/batch.ts';
import { notImplemented, SparkError } from '../../core/errors.ts';
import { type DataType, type DecimalType, type MapType, quoteIfNeeded, type StructType } from '../../core/types.ts';
import { unscaledOf } from '../decimal-text.ts';
import { BatchBuilder, type VectorBuilder } from '../vector-builder.ts';
import * as B from './bson.ts';
import { decimalTextAt, jsonAt } from './bson-text.ts';
import type { Driver } from './target.ts';

/** Adds the value of this BSON type at `at`, which is not null. Gives `false` where it does not fit. */
// biome-ignore lint/suspicious/noConfusingVoidType: most decoders only append, and give nothing
type Decoder = (out: VectorBuilder, type: number, bytes: Buffer, at: number) => boolean | void;
type FieldsDecoder = (outs: readonly VectorBuilder[], row: number, bytes: Buffer, start: number) => void;

const HEX_DIGITS = Buffer.from('0123456789abcdef');
const hex = Buffer.alloc(24);
const MILLIS_PER_DAY = 86_400_000;
/** Further from 1970, microseconds overflow. */
const MAX_MILLIS = 2 ** 53;

function addObjectId(out: VectorBuilder, bytes: Buffer, at: number): void {
  for (let i = 0; i < 12; i++) {
    hex[2 * i] = HEX_DIGITS[bytes[at + i] >> 4];
    hex[2 * i + 1] = HEX_DIGITS[bytes[at + i] & 15];
  }
  out.bytes(hex, 0, 24);
}

/** How the connector before version 10 shows an ObjectId. */
export function isOidStruct({ fields }: StructType): boolean {
  return fields.length === 1 && fields[0].name === 'oid' && fields[0].dataType.kind === 'string';
}

export interface Strictness {
  /** The schema was inferred, so that a field outside it is news to the user. */
  readonly isInferred: boolean;
  /** The fields that are known and not wanted, where the server could not leave them out. */
  readonly unread: readonly string[];
}

export class DocumentDecoder {
  readonly #driver: Driver;
  readonly #isInferred: boolean;
  readonly #unread: readonly string[];
  readonly #builder: BatchBuilder;
  readonly #decodeFields: FieldsDecoder;

  constructor(driver: Driver, schema: StructType, { isInferred, unread }: Strictness) {
    // A projection always lets `_id` through.
    this.#unread = ['_id', ...unread];
    this.#driver = driver;
    this.#isInferred = isInferred;
    this.#builder = new BatchBuilder(schema);
    this.#decodeFields = this.#fieldsDecoder(schema, '');
  }

  batchOf({ bytes, starts }: B.Reply): Batch {
    const builder = this.#builder;
    for (const start of starts) {
      this.#decodeFields(builder.columns, builder.length, bytes, start);
      builder.endRow(B.int32(bytes, start));
    }
    return builder.take();
  }

  #fieldsDecoder({ fields }: StructType, parent: string): FieldsDecoder {
    const decoders = fields.map(({ name, dataType }) => this.#checked(dataType, parent + quoteIfNeeded(name)));
    const finder = new B.FieldFinder((name) => {
      const index = fields.findIndex((field) => field.name === name);
      if (index >= 0 || !this.#isInferred || (!parent && this.#unread.includes(name))) return index;
      throw this.#mismatch(`The field ${parent}${quoteIfNeeded(name)} is in none of the documents that were sampled.`);
    });
    return (outs, row, bytes, start) => {
      let filled = 0;
      for (let at = start + 4, position = 0; bytes[at]; position++) {
        const type = bytes[at];
        const value = B.pastName(bytes, at + 1);
        const index = finder.find(position, bytes, at + 1, value);
        // As in MongoDB's own queries, the first of two fields of one name counts.
        if (index >= 0 && outs[index].length === row) {
          decoders[index](outs[index], type, bytes, value);
          filled++;
        }
        at = B.pastValue(type, bytes, value);
      }
      if (filled < outs.length) for (const out of outs) if (out.length === row) out.null();
    };
  }

  #checked(target: DataType, path: string): Decoder {
    const decode = this.#decoder(target, path);
    return (out, type, bytes, at) => {
      if (type === B.NULL || type === B.UNDEFINED) return out.null();
      if (decode(out, type, bytes, at) !== false) return;
      const shown = jsonAt(this.#driver, type, bytes, at).slice(0, 80);
      throw this.#mismatch(`The value ${shown} of the field ${path} does not fit ${target.sql()}.`);
    };
  }

  #mismatch(problem: string): SparkError {
    const advice = this.#isInferred
      ? 'Set the option sampleSize to the number of documents, or give a schema.'
      : 'A field that is declared STRING takes any value.';
    return new SparkError('CANNOT_READ_MONGODB_VALUE', `${problem} ${advice}`);
  }

  #decoder(target: DataType, path: string): Decoder {
    switch (target.kind) {
      case 'void':
        return () => false;
      case 'boolean':
        return (out, type, bytes, at) => type === B.BOOLEAN && out.integer(bytes[at]);
      case 'tinyint':
      case 'smallint':
      case 'int':
      case 'bigint':
        return this.#integerDecoder({ tinyint: 8, smallint: 16, int: 32, bigint: 64 }[target.kind]);
      case 'float':
      case 'double':
        return (out, type, bytes, at) => {
          if (type === B.DOUBLE) return out.floating(bytes.readDoubleLE(at));
          if (type === B.DECIMAL && !this.#isInferred)
            return out.floating(Number(decimalTextAt(this.#driver, bytes, at)));
          const value = type === B.INT ? B.int32(bytes, at) : type === B.LONG ? B.int64(bytes, at) : Number.NaN;
          return Number.isSafeInteger(value) && out.floating(value);
        };
      case 'decimal': {
        const limit = 10 ** target.precision;
        return (out, type, bytes, at) => {
          const short =
            type === B.DECIMAL && B.decimalScale(bytes, at) === target.scale
              ? B.shortCoefficient(bytes, at)
              : Number.NaN;
          if (Math.abs(short) < limit) return out.integer(short);
          const unscaled = this.#exactNumber(target, type, bytes, at);
          return unscaled !== undefined && out.big(unscaled);
        };
      }
      case 'string':
        return (out, type, bytes, at) => {
          if (type === B.STRING) out.bytes(bytes, at + 4, at + 3 + B.int32(bytes, at));
          else if (type === B.OBJECT_ID) addObjectId(out, bytes, at);
          else out.text(jsonAt(this.#driver, type, bytes, at));
        };
      case 'binary':
        return (out, type, bytes, at) => type === B.BINARY && out.bytes(bytes, at + 5, at + 5 + B.int32(bytes, at));
      case 'date':
      case 'timestamp':
      case 'timestamp_ntz':
        return (out, type, bytes, at) => {
          const millis = type === B.DATE ? B.int64(bytes, at) : Infinity;
          if (Math.abs(millis) >= MAX_MILLIS) return false;
          if (target.kind === 'date') return out.integer(Math.floor(millis / MILLIS_PER_DAY));
          const seconds = Math.floor(millis / 1000);
          return out.timestamp(seconds, (millis - seconds * 1000) * 1000);
        };
      case 'array':
        return this.#arrayDecoder(this.#checked(target.elementType, `${path}[]`));
      case 'map':
        return this.#mapDecoder(target, path);
      case 'struct':
        return this.#structDecoder(target, path);
      default:
        throw notImplemented(`Reading the field ${path} of MongoDB as ${target.sql()}`);
    }
  }

  #exactNumber(target: DecimalType, type: number, bytes: Buffer, at: number): bigint | undefined {
    if (type === B.DECIMAL) return unscaledOf(decimalTextAt(this.#driver, bytes, at), target);
    if (type === B.LONG) return unscaledOf(String(bytes.readBigInt64LE(at)), target);
    if (type === B.INT) return unscaledOf(String(B.int32(bytes, at)), target);
    return type === B.DOUBLE ? unscaledOf(String(bytes.readDoubleLE(at)), target) : undefined;
  }

  #integerDecoder(bits: number): Decoder {
    const limit = 2 ** Math.min(bits - 1, 53);
    return (out, type, bytes, at) => {
      if (type === B.LONG && bits === 64) return out.words(B.int32(bytes, at), B.int32(bytes, at + 4));
      let value = Number.NaN;
      if (type === B.INT) value = B.int32(bytes, at);
      else if (type === B.LONG) value = B.int64(bytes, at);
      else if (type === B.DOUBLE) value = bytes.readDoubleLE(at);
      return Number.isInteger(value) && value >= -limit && value < limit && out.integer(value);
    };
  }

  #arrayDecoder(element: Decoder): Decoder {
    return (out, type, bytes, start) => {
      if (type !== B.ARRAY) return false;
      for (let at = start + 4; bytes[at]; ) {
        const value = B.pastName(bytes, at + 1);
        element(out.children[0], bytes[at], bytes, value);
        at = B.pastValue(bytes[at], bytes, value);
      }
      return out.endNested();
    };
  }

  #mapDecoder({ keyType, valueType }: MapType, path: string): Decoder {
    if (keyType.kind !== 'string')
      throw notImplemented(`Reading the field ${path} as a map whose keys are not strings`);
    const decodeValue = this.#checked(valueType, `${path}[]`);
    return (out, type, bytes, start) => {
      if (type !== B.DOCUMENT) return false;
      const [entries] = out.children;
      for (let at = start + 4; bytes[at]; ) {
        const value = B.pastName(bytes, at + 1);
        entries.children[0].bytes(bytes, at + 1, value - 1);
        decodeValue(entries.children[1], bytes[at], bytes, value);
        entries.endNested();
        at = B.pastValue(bytes[at], bytes, value);
      }
      return out.endNested();
    };
  }

  #structDecoder(target: StructType, path: string): Decoder {
    const decodeFields = this.#fieldsDecoder(target, `${path}.`);
    const takesObjectId = isOidStruct(target);
    return (out, type, bytes, at) => {
      if (type === B.DOCUMENT) decodeFields(out.children, out.length, bytes, at);
      else if (type === B.OBJECT_ID && takesObjectId) addObjectId(out.children[0], bytes, at);
      else return false;
      return out.endNested();
    };
  }
}
