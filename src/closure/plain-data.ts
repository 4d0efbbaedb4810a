import { types } from 'node:util';

/** Deeper data is walked node by node, which takes no stack. */
const DEEPEST = 200;

const LEAF_PROTOTYPES = new Set<unknown>(
  [
    ...[ArrayBuffer, DataView, Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array],
    ...[Uint32Array, Float32Array, Float64Array, BigInt64Array, BigUint64Array, RegExp, Number, String, Boolean],
  ].map((type) => type.prototype),
);

/** Finds the values that the structured clone algorithm copies faithfully, so that big tables skip the graph. */
export class PlainData {
  readonly #verdicts = new Map<object, boolean>();

  has(value: unknown, depth = 0): boolean {
    if (typeof value !== 'object') return typeof value !== 'function' && typeof value !== 'symbol';
    if (value === null) return true;
    const known = this.#verdicts.get(value);
    if (known !== undefined) return known;
    // A cycle finds this verdict, and so stays in the graph.
    this.#verdicts.set(value, false);
    const verdict = depth < DEEPEST && !types.isProxy(value) && this.#holdsOnlyData(value, depth + 1);
    if (verdict) this.#verdicts.set(value, true);
    return verdict;
  }

  /** Whether the value has been met, within another or alone, and found plain. */
  hasMet(value: object): boolean {
    return this.#verdicts.get(value) === true;
  }

  met(): Iterable<object> {
    return this.#verdicts.keys();
  }

  #holdsOnlyData(value: object, depth: number): boolean {
    const prototype = Object.getPrototypeOf(value);
    if (prototype === Array.prototype && Array.isArray(value)) return value.every((item) => this.has(item, depth));
    if (LEAF_PROTOTYPES.has(prototype)) return !(ArrayBuffer.isView(value) && types.isSharedArrayBuffer(value.buffer));
    const keys = Reflect.ownKeys(value);
    if (prototype === Object.prototype) {
      return keys.every((key) => {
        const property = Object.getOwnPropertyDescriptor(value, key)!;
        return typeof key === 'string' && property.enumerable && 'value' in property && this.has(property.value, depth);
      });
    }
    if (keys.length > 0) return false;
    if (prototype !== Map.prototype && prototype !== Set.prototype) return prototype === Date.prototype;
    for (const [key, item] of (value as Map<unknown, unknown>).entries()) {
      if (!this.has(key, depth) || !this.has(item, depth)) return false;
    }
    return true;
  }
}
