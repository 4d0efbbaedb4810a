import { literalType } from '../core/values/infer.ts';
import { isRecord } from '../core/values/value.ts';

/** Deeper values are kept as they are, for schema inference to refuse. */
const MAX_DEPTH = 101;

function kindOf(value: unknown): string {
  if (typeof value === 'number') return Number.isSafeInteger(value) && !Object.is(value, -0) ? 'whole' : 'fraction';
  if (typeof value === 'string' || typeof value === 'boolean') return typeof value;
  if (Array.isArray(value)) return 'array';
  if (value instanceof Map) return 'map';
  return isRecord(value) ? 'struct' : literalType(value).simpleString();
}

/** Finds the few records that show every type at every place, and so give the same schema as all records do. */
export class Witnesses {
  readonly #kinds = new Set<string>();
  readonly #children = new Map<string | number, Witnesses>();

  /** Whether the value shows something that no earlier one has. */
  isNew(value: unknown, depth = 0): boolean {
    const kind = kindOf(value);
    let isNew = this.#kinds.size < this.#kinds.add(kind).size;
    const visit = (place: string | number, child: unknown): void => {
      if (!this.#children.has(place)) this.#children.set(place, new Witnesses());
      if (this.#children.get(place)!.isNew(child, depth + 1)) isNew = true;
    };
    if (depth === MAX_DEPTH) return isNew;
    if (kind === 'struct')
      for (const name of Object.keys(value as object)) visit(name, Reflect.get(value as object, name));
    // At the top, an array is a row, and each position is a column.
    if (kind === 'array')
      for (const [i, element] of (value as unknown[]).entries()) visit(depth === 0 ? i : 0, element);
    if (kind !== 'map') return isNew;
    for (const [key, item] of value as Map<unknown, unknown>) {
      visit(0, key);
      visit(1, item);
    }
    return isNew;
  }
}
