/** The schema that holds every value of the documents that it is shown. */
import { SparkError } from '../../core/errors.ts';
import * as T from '../../core/types.ts';
import * as B from './bson.ts';
import { decimalTextAt } from './bson-text.ts';
import type { Driver } from './target.ts';

/** In a field's metadata: what its strings or binaries were in MongoDB, so that a write restores them. */
export const ORIGIN = 'bsonType';
export type Origin = 'objectId' | 'json' | `binary:${number}`;

const MAX_FIELDS = 10_000;
const LONG_DIGITS = 19;
const NUMBERS = [B.INT, B.LONG, B.DOUBLE, B.DECIMAL];

/** What has been seen at one place. */
class Shape {
  /** By BSON type. */
  readonly seen = new Uint8Array(256);
  readonly fields = new Map<string, Shape>();
  readonly subtypes = new Set<number>();
  finder?: B.FieldFinder<Shape>;
  element?: Shape;
  hasUnsafeLong = false;
  wholeDigits = 0;
  scale = 0;
}

export class Inference {
  readonly #driver: Driver;
  readonly #objectIdType: T.DataType;
  readonly #root = new Shape();
  #fields = 0;

  constructor(driver: Driver, objectIdType: T.DataType) {
    this.#driver = driver;
    this.#objectIdType = objectIdType;
  }

  add({ bytes, starts }: B.Reply): void {
    for (const start of starts) this.#addDocument(this.#root, bytes, start);
  }

  schema(): T.StructType {
    return this.#structOf(this.#root);
  }

  #addDocument(shape: Shape, bytes: Buffer, start: number): void {
    shape.finder ??= new B.FieldFinder((name) => this.#newField(shape, name));
    for (let at = start + 4, position = 0; bytes[at]; position++) {
      const value = B.pastName(bytes, at + 1);
      this.#add(shape.finder.find(position, bytes, at + 1, value), bytes[at], bytes, value);
      at = B.pastValue(bytes[at], bytes, value);
    }
  }

  #newField(parent: Shape, name: string): Shape {
    if (++this.#fields > MAX_FIELDS) {
      const message = `The documents have over ${MAX_FIELDS} different fields. Give a schema, with a map where names are data.`;
      throw new SparkError('UNABLE_TO_INFER_SCHEMA', message);
    }
    parent.fields.set(name, new Shape());
    return parent.fields.get(name)!;
  }

  #add(shape: Shape, type: number, bytes: Buffer, start: number): void {
    shape.seen[type] = 1;
    if (type === B.DOCUMENT) this.#addDocument(shape, bytes, start);
    else if (type === B.LONG) shape.hasUnsafeLong ||= !Number.isSafeInteger(B.int64(bytes, start));
    else if (type === B.BINARY) shape.subtypes.add(bytes[start + 4]);
    else if (type === B.DECIMAL) {
      const fits =
        B.decimalScale(bytes, start) === shape.scale &&
        Math.abs(B.shortCoefficient(bytes, start)) < 10 ** (shape.wholeDigits + shape.scale);
      if (fits) return;
      const match = /^-?0*(\d*)\.?(\d*)(?:E(.+))?$/.exec(decimalTextAt(this.#driver, bytes, start));
      const exponent = Number(match?.[3] ?? 0);
      shape.wholeDigits = Math.max(shape.wholeDigits, match ? match[1].length + exponent : Infinity);
      shape.scale = Math.max(shape.scale, match ? match[2].length - exponent : 0);
    } else if (type === B.ARRAY) {
      shape.element ??= new Shape();
      for (let at = start + 4; bytes[at]; ) {
        const value = B.pastName(bytes, at + 1);
        this.#add(shape.element, bytes[at], bytes, value);
        at = B.pastValue(bytes[at], bytes, value);
      }
    }
  }

  /** As with Spark's connector, the fields are in the order of their names. */
  #structOf({ fields }: Shape): T.StructType {
    return new T.StructType(
      [...fields.keys()].sort().map((name) => {
        const [type, origin] = this.#typeOf(fields.get(name)!);
        return new T.StructField(name, type, true, origin && { [ORIGIN]: origin });
      }),
    );
  }

  /** Where no type holds all the values, they are strings: text as it is, and the rest as Extended JSON. */
  #typeOf(shape: Shape): [T.DataType, Origin?] {
    const types = [...shape.seen.keys()].filter((type) => shape.seen[type] && type !== B.NULL && type !== B.UNDEFINED);
    if (types.length === 0) return [T.STRING];
    const plain = types.every((type) => NUMBERS.includes(type)) ? numberType(shape) : undefined;
    if (plain) return [plain];
    const asJson: [T.DataType, Origin?] =
      shape.seen[B.STRING] || shape.seen[B.OBJECT_ID] ? [T.STRING] : [T.STRING, 'json'];
    if (types.length > 1) return asJson;
    switch (types[0]) {
      case B.BOOLEAN:
        return [T.BOOLEAN];
      case B.DATE:
        return [T.TIMESTAMP];
      case B.OBJECT_ID:
        return [this.#objectIdType, 'objectId'];
      case B.BINARY: {
        const [subtype, other] = shape.subtypes;
        return other === undefined && subtype !== 2
          ? [T.BINARY, subtype === 0 ? undefined : `binary:${subtype}`]
          : asJson;
      }
      case B.DOCUMENT:
        return [this.#structOf(shape)];
      case B.ARRAY: {
        const [element, origin] = this.#typeOf(shape.element!);
        return [new T.ArrayType(element), origin];
      }
      default:
        return asJson;
    }
  }
}

/** A decimal gets all the whole digits that there is room for, since later documents may need them. */
function numberType({ seen, hasUnsafeLong, wholeDigits, scale }: Shape): T.DataType | undefined {
  if (seen[B.DECIMAL]) {
    const digits = Math.max(wholeDigits, seen[B.INT] || seen[B.LONG] ? LONG_DIGITS : 0) + scale;
    return seen[B.DOUBLE] || digits > T.MAX_PRECISION ? undefined : new T.DecimalType(T.MAX_PRECISION, scale);
  }
  if (seen[B.DOUBLE]) return hasUnsafeLong ? undefined : T.DOUBLE;
  return seen[B.LONG] ? T.BIGINT : T.INT;
}
