/** The latest entries, up to a limit. Those that have ended go first. */
export class Retained<Key, Value> extends Map<Key, Value> {
  readonly #limit: number;
  readonly #hasEnded: (value: Value) => boolean;

  constructor(limit: number, hasEnded: (value: Value) => boolean) {
    super();
    this.#limit = limit;
    this.#hasEnded = hasEnded;
  }

  /** Gives the entry that had to make room, if any. */
  add(key: Key, value: Value): Value | undefined {
    const evicted = this.size >= this.#limit && !this.has(key) ? this.#evict() : undefined;
    this.set(key, value);
    return evicted;
  }

  newestFirst(): Value[] {
    return [...this.values()].reverse();
  }

  #evict(): Value {
    let [oldest] = this;
    for (const entry of this) {
      if (!this.#hasEnded(entry[1])) continue;
      oldest = entry;
      break;
    }
    this.delete(oldest[0]);
    return oldest[1];
  }
}
