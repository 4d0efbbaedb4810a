/** What counts in a key. Hashing and comparing both start here, so that they cannot disagree. */
import { SparkError } from '../../core/errors.ts';
import type { PreciseDate } from '../../core/values/dates.ts';
import { Decimal } from '../../core/values/decimal.ts';
import { preview } from '../pairs.ts';

/** Keys of different kinds sort in this order. */
export const RANK = {
  undefined: 0,
  null: 1,
  boolean: 2,
  number: 3,
  decimal: 4,
  string: 5,
  date: 6,
  typedArray: 7,
  array: 8,
  object: 9,
  map: 10,
  set: 11,
} as const;

function notAKey(key: unknown, reason: string): SparkError {
  return new SparkError('INVALID_KEY', `${preview(key)} cannot be a key, since ${reason}.`);
}

export function rankOf(key: unknown): number {
  const type = typeof key;
  if (type === 'number' || type === 'bigint') return RANK.number;
  if (type === 'string') return RANK.string;
  if (Array.isArray(key)) return RANK.array;
  if (type === 'boolean' || type === 'undefined') return RANK[type];
  if (type !== 'object') throw notAKey(key, 'keys are compared by value');
  if (key === null) return RANK.null;
  if (key instanceof Date) return RANK.date;
  if (key instanceof Decimal) return RANK.decimal;
  if (ArrayBuffer.isView(key) && 'length' in key) return RANK.typedArray;
  if (key instanceof Map) return RANK.map;
  return key instanceof Set ? RANK.set : RANK.object;
}

const opaqueClasses = new WeakMap<object, boolean>();

/** Whether instances have state that their properties do not show. */
function isOpaque(prototype: object | null): boolean {
  if (prototype === null || prototype === Object.prototype) return false;
  if (!opaqueClasses.has(prototype)) {
    const hidesState = /\[native code\]|\bthis\.#|\b__privateAdd\(/.test(String(prototype.constructor));
    opaqueClasses.set(prototype, hidesState || isOpaque(Object.getPrototypeOf(prototype)));
  }
  return opaqueClasses.get(prototype)!;
}

function objectParts(key: Record<string, unknown>): unknown[] {
  const prototype = Object.getPrototypeOf(key);
  const parts: unknown[] = [prototype?.constructor?.name ?? 'Object'];
  if (!isOpaque(prototype)) for (const name of Object.keys(key).sort()) parts.push(name, key[name]);
  else if (typeof key.toJSON === 'function') parts.push(key.toJSON());
  else throw notAKey(key, 'its state is private. Give its class a toJSON method, or key by its fields');
  return parts;
}

/** The parts of a key that is neither a primitive nor a decimal. Those of a map or a set come in no fixed order. */
export function partsOf(key: unknown, rank: number): ArrayLike<unknown> {
  if (rank === RANK.date) return [(key as Date).getTime(), (key as PreciseDate).microsecond ?? 0];
  if (rank === RANK.object) return objectParts(key as Record<string, unknown>);
  return rank >= RANK.map ? [...(key as Iterable<unknown>)] : (key as ArrayLike<unknown>);
}
