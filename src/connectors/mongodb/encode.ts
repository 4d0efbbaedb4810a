/** From batches to the values that the driver writes as BSON. */
import type { Document } from 'mongodb';
import type { Batch, FixedVector, ListVector, StructVector, Vector } from '../../core/batch/batch.ts';
import { datumReader, type Reader, readAll, withNulls } from '../../core/batch/read.ts';
import { notImplemented, SparkError } from '../../core/errors.ts';
import { type DataType, quoteName, type StructType } from '../../core/types.ts';
import { rowMaker } from '../../core/values/row-maker.ts';
import type { Value } from '../../core/values/value.ts';
import { decimalText } from '../decimal-text.ts';
import { safeIntegers } from '../safe-integers.ts';
import { shortDecimal } from './bson.ts';
import { isOidStruct } from './decode.ts';
import { ORIGIN } from './infer.ts';
import { parseDocuments } from './shell-syntax.ts';
import type { Driver } from './target.ts';

export interface EncodeOptions {
  readonly ignoreNullValues: boolean;
  /** Which strings are parsed as Extended JSON. */
  readonly convertJson: 'false' | 'any' | 'objectOrArrayOnly';
}

const OBJECT_ID = /^[\da-f]{24}$/;

export class DocumentEncoder {
  readonly #driver: Driver;
  readonly #options: EncodeOptions;

  constructor(driver: Driver, options: EncodeOptions) {
    this.#driver = driver;
    this.#options = options;
  }

  /** The driver must be told to leave out what is `undefined`. */
  documentsOf({ schema, length, columns }: Batch): Document[] {
    return readAll(length, this.#fieldsReader(schema, columns, true));
  }

  #fieldsReader({ fields }: StructType, vectors: readonly Vector[], isRoot = false): Reader<Document> {
    const readers = fields.map(({ name, dataType, metadata }, i): Reader<unknown> => {
      const read = this.#reader(dataType, vectors[i], name, metadata?.[ORIGIN]);
      // A document with no `_id` is given one.
      return this.#options.ignoreNullValues || (isRoot && name === '_id') ? (row) => read(row) ?? undefined : read;
    });
    const names = fields.map(({ name }) => name);
    return rowMaker(names, readers as Reader<Value>[]);
  }

  #reader(type: DataType, vector: Vector, name: string, origin: unknown): Reader<unknown> {
    return withNulls(vector.validity, this.#nonNullReader(type, { ...vector, validity: null }, name, origin));
  }

  #nonNullReader(type: DataType, vector: Vector, name: string, origin: unknown): Reader<unknown> {
    const { Binary, Decimal128, Double, ObjectId } = this.#driver;
    const converted = <T>(convert: (datum: T) => unknown): Reader<unknown> => {
      const read = datumReader(type, vector);
      return (row) => convert(read(row) as T);
    };
    switch (type.kind) {
      case 'void':
      case 'boolean':
      case 'tinyint':
      case 'smallint':
      case 'int':
      case 'bigint':
        return datumReader(type, vector);
      case 'float':
      case 'double':
        return converted((value: number) => (Number.isInteger(value) ? new Double(value) : value));
      case 'decimal': {
        const safe = safeIntegers(vector as FixedVector, 2);
        const long = converted((unscaled: bigint) => this.#decimal(decimalText(unscaled, type.scale), name));
        return (row) => (Number.isNaN(safe(row)) ? long(row) : new Decimal128(shortDecimal(safe(row), type.scale)));
      }
      case 'string':
        if (origin === 'objectId')
          return converted((text: string) => (OBJECT_ID.test(text) ? new ObjectId(text) : text));
        if (origin !== 'json' && this.#options.convertJson === 'false') return datumReader(type, vector);
        return converted((text: string) =>
          this.#parsed(text, origin === 'json' || this.#options.convertJson === 'any'),
        );
      case 'binary':
        return converted(
          (bytes: Uint8Array) => new Binary(bytes, Number(/^binary:(\d+)$/.exec(String(origin))?.[1] ?? 0)),
        );
      case 'date':
        return converted((days: number) => dateOf(days * 86_400_000, name));
      case 'timestamp':
      case 'timestamp_ntz': {
        const micros = (vector as FixedVector).values as BigInt64Array;
        return (row) => dateOf(Number((micros[row] < 0n ? micros[row] - 999n : micros[row]) / 1000n), name);
      }
      case 'array': {
        const { offsets, elements } = vector as ListVector;
        const element = this.#reader(type.elementType, elements, name, origin);
        return (row) => readAll(offsets[row + 1] - offsets[row], (i) => element(offsets[row] + i));
      }
      case 'map': {
        if (type.keyType.kind !== 'string')
          throw notImplemented(`Writing ${quoteName(name)}, a map whose keys are not strings,`);
        const { offsets, elements } = vector as ListVector;
        const [keys, values] = (elements as StructVector).fields;
        const [key, value] = [datumReader(type.keyType, keys), this.#reader(type.valueType, values, name, origin)];
        return (row) =>
          new Map(
            readAll(offsets[row + 1] - offsets[row], (i) => [key(offsets[row] + i), value(offsets[row] + i)] as const),
          );
      }
      case 'struct': {
        const read = this.#fieldsReader(type, (vector as StructVector).fields);
        if (!isOidStruct(type)) return read;
        return (row) => (OBJECT_ID.test(read(row).oid) ? new ObjectId(read(row).oid as string) : read(row));
      }
      default:
        throw notImplemented(`Writing ${quoteName(name)}, of the type ${type.sql()}, to MongoDB`);
    }
  }

  #decimal(text: string, name: string): unknown {
    try {
      return this.#driver.Decimal128.fromString(text);
    } catch {
      throw new SparkError(
        'NUMERIC_VALUE_OUT_OF_RANGE',
        `The value ${text} of ${quoteName(name)} has more than MongoDB's 34 digits.`,
      );
    }
  }

  /** Text that is not JSON stays text. */
  #parsed(text: string, takesScalars: boolean): unknown {
    if (!takesScalars && !/^\s*[[{]/.test(text)) return text;
    try {
      return parseDocuments(this.#driver, text);
    } catch {
      return text;
    }
  }
}

/** The driver would write an invalid date as 1970. */
function dateOf(millis: number, name: string): Date {
  if (Math.abs(millis) <= 8.64e15) return new Date(millis);
  throw new SparkError(
    'DATETIME_OVERFLOW',
    `A value of ${quoteName(name)} is too far from 1970 to be written to MongoDB.`,
  );
}
