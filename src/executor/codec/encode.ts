import { capture } from '../../closure/index.ts';
import { SparkError } from '../../core/errors.ts';
import type { Block } from '../stage.ts';
import { allOfType, type Column, isNumeric, PackedText, type PairColumns } from './columns.ts';
import { CONVERSIONS, conversionOf } from './conversions.ts';
import {
  aligned,
  type Extent,
  FORMAT_VERSION,
  type Header,
  type Layout,
  PREFIX_BYTES,
  TYPED_ARRAYS,
  type TypedArrayName,
} from './layout.ts';

const MAX_TUPLE = 8;
/** Above this depth, containers are remembered so that a cycle is found. Flat records do not pay for that. */
const WATCHED_DEPTH = 4;
const MAX_DEPTH = 200;

const TYPED_ARRAY_NAMES = new Map<unknown, string>([
  ...Object.entries(TYPED_ARRAYS).map(([name, type]) => [type.prototype, name] as const),
  [Buffer.prototype, 'Buffer'],
]);

/** The name of the way in which a value is stored. */
function kindOf(value: unknown): string {
  if (typeof value !== 'object') return typeof value === 'function' ? 'captured' : typeof value;
  if (value === null) return 'null';
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Array.prototype) return 'array';
  if (prototype === Object.prototype) return 'object';
  return TYPED_ARRAY_NAMES.get(prototype) ?? conversionOf(value) ?? 'captured';
}

function offsetsOf(values: readonly ArrayLike<unknown>[]): Int32Array {
  const offsets = new Int32Array(values.length + 1);
  for (let i = 0; i < values.length; i++) offsets[i + 1] = offsets[i] + values[i].length;
  return offsets;
}

function asIntegers(numbers: Float64Array): Int32Array | undefined {
  for (let i = 0; i < numbers.length; i++) {
    const value = numbers[i];
    if ((value | 0) !== value || (value === 0 && 1 / value < 0)) return undefined;
  }
  return new Int32Array(numbers);
}

function sameKeys(objects: readonly object[], names: readonly string[]): boolean {
  for (const object of objects) {
    let position = 0;
    for (const name in object) if (name !== names[position++]) return false;
    if (position !== names.length) return false;
  }
  return true;
}

function pluck(containers: readonly object[], key: string | number): unknown[] {
  const values = new Array<unknown>(containers.length);
  for (let i = 0; i < values.length; i++) values[i] = (containers[i] as Record<string | number, unknown>)[key];
  return values;
}

/** Thrown where records do not form trees, which columns cannot hold. */
const NOT_A_TREE = Symbol();

class BlockEncoder {
  readonly #parts: { start: number; bytes: Uint8Array }[] = [];
  #size = 0;
  #depths: Map<unknown, number> | undefined;

  finish(header: Header): Block {
    const json = Buffer.from(JSON.stringify(header));
    const base = aligned(PREFIX_BYTES + json.length);
    const block = new Uint8Array(base + this.#size);
    block[0] = FORMAT_VERSION;
    new DataView(block.buffer).setUint32(4, json.length, true);
    block.set(json, PREFIX_BYTES);
    for (const { start, bytes } of this.#parts) block.set(bytes, base + start);
    return block;
  }

  column(column: Column, depth: number): Layout {
    if (column instanceof PackedText) return this.#text(column);
    if (isNumeric(column)) return this.#numbers(column);
    if (column.length === 0) return { kind: 'null' };
    if (allOfType(column, 'number')) return this.#numbers(new Float64Array(column as number[]));
    if (allOfType(column, 'string')) return this.#text(PackedText.of(column as string[]));
    const kind = kindOf(column[0]);
    for (let i = 1; i < column.length; i++) if (kindOf(column[i]) !== kind) return this.#union(column, depth);
    if (depth >= WATCHED_DEPTH) this.#watch(column, depth);
    return this.#uniform(kind, column, depth + 1);
  }

  captured(values: readonly unknown[]): Layout {
    if (values.some((value) => value instanceof Promise)) {
      throw new SparkError('ASYNC_FUNCTION_NOT_ALLOWED', 'A record holds a promise. Await it in mapAsync.');
    }
    return { kind: 'captured', bytes: this.#buffer(capture(values)) };
  }

  #uniform(kind: string, values: readonly unknown[], depth: number): Layout {
    switch (kind) {
      case 'null':
      case 'undefined':
        return { kind };
      case 'boolean':
        return { kind, values: this.#buffer(new Uint8Array(values as number[])) };
      case 'bigint':
        return (values as bigint[]).every((value) => BigInt.asIntN(64, value) === value)
          ? { kind: 'long', values: this.#buffer(new BigInt64Array(values as bigint[])) }
          : this.#converted('bigint', values, depth);
      case 'array':
        return this.#arrays(values as unknown[][], depth);
      case 'object':
        return this.#objects(values as object[], depth);
      case 'symbol':
      case 'captured':
        return this.captured(values);
      default:
        return kind in CONVERSIONS
          ? this.#converted(kind, values, depth)
          : this.#typed(kind as TypedArrayName, values as Uint8Array[]);
    }
  }

  #watch(values: readonly unknown[], depth: number): void {
    if (depth > MAX_DEPTH) throw NOT_A_TREE;
    if (typeof values[0] !== 'object' || values[0] === null) return;
    this.#depths ??= new Map();
    for (const value of values) {
      if ((this.#depths.get(value) ?? depth) < depth) throw NOT_A_TREE;
      this.#depths.set(value, depth);
    }
  }

  #buffer(...views: readonly ArrayBufferView[]): Extent {
    return this.#buffers(views);
  }

  #buffers(views: readonly ArrayBufferView[]): Extent {
    const start = aligned(this.#size);
    this.#size = start;
    for (const { buffer, byteOffset, byteLength } of views) {
      this.#parts.push({ start: this.#size, bytes: new Uint8Array(buffer, byteOffset, byteLength) });
      this.#size += byteLength;
    }
    return [start, this.#size - start];
  }

  #numbers(numbers: Float64Array | Int32Array): Layout {
    const integers = numbers instanceof Int32Array ? numbers : asIntegers(numbers);
    return { kind: integers ? 'int' : 'double', values: this.#buffer(integers ?? numbers) };
  }

  /** Code units rather than UTF-8, so that offsets hold as they are and a lone surrogate survives. */
  #text({ text, offsets, wide }: PackedText): Layout {
    const units = Buffer.from(text, wide ? 'utf16le' : 'latin1');
    return { kind: 'text', wide, offsets: this.#buffer(offsets), units: this.#buffer(units) };
  }

  #typed(type: TypedArrayName, arrays: readonly Uint8Array[]): Layout {
    return { kind: 'typed', type, offsets: this.#buffer(offsetsOf(arrays)), bytes: this.#buffers(arrays) };
  }

  #arrays(arrays: readonly unknown[][], depth: number): Layout {
    const width = arrays[0].length;
    if (width <= MAX_TUPLE && arrays.every((array) => array.length === width)) {
      return { kind: 'tuple', items: Array.from({ length: width }, (_, i) => this.column(pluck(arrays, i), depth)) };
    }
    const offsets = offsetsOf(arrays);
    const elements = new Array<unknown>(offsets[arrays.length]);
    let position = 0;
    for (const array of arrays) for (let i = 0; i < array.length; i++) elements[position++] = array[i];
    return { kind: 'list', offsets: this.#buffer(offsets), elements: this.column(elements, depth) };
  }

  #objects(objects: readonly object[], depth: number): Layout {
    const names = Object.keys(objects[0]);
    // An object with very many keys is a dictionary, and a column for each key would only cost.
    if (names.length > 64 + objects.length || !sameKeys(objects, names)) {
      return this.#converted('object', objects, depth);
    }
    return { kind: 'struct', names, fields: names.map((name) => this.column(pluck(objects, name), depth)) };
  }

  #converted(name: string, values: readonly unknown[], depth: number): Layout {
    const { split } = CONVERSIONS[name];
    const parts = values.map((value) => split(value as never));
    return { kind: 'converted', name, parts: this.column(parts, depth) };
  }

  #union(values: readonly unknown[], depth: number): Layout {
    const tags = new Uint8Array(values.length);
    const members = new Map<string, { tag: number; values: unknown[] }>();
    for (let i = 0; i < values.length; i++) {
      const kind = kindOf(values[i]);
      let member = members.get(kind);
      if (!member) {
        member = { tag: members.size, values: [] };
        members.set(kind, member);
      }
      tags[i] = member.tag;
      member.values.push(values[i]);
    }
    const layouts = [...members.values()].map(({ values }) => [values.length, this.column(values, depth)] as const);
    return { kind: 'union', tags: this.#buffer(tags), members: layouts };
  }
}

function encodeColumn(encoder: BlockEncoder, column: Column, depth: number): Layout {
  try {
    return encoder.column(column, depth);
  } catch (error) {
    if (error !== NOT_A_TREE) throw error;
    return encoder.captured(column as unknown[]);
  }
}

export function encodeRecords(records: Column): Block {
  const encoder = new BlockEncoder();
  return encoder.finish({ count: records.length, layout: encodeColumn(encoder, records, 0) });
}

/** The block of the records `[keys[i], values[i]]`. */
export function encodePairs({ keys, values }: PairColumns): Block {
  const encoder = new BlockEncoder();
  const items = [encodeColumn(encoder, keys, 1), encodeColumn(encoder, values, 1)];
  return encoder.finish({ count: keys.length, layout: { kind: 'tuple', items } });
}
