import { revive, TRAVEL, type Travel, travelAs } from '../closure/index.ts';
import { SparkError } from '../core/errors.ts';
import { CodeContext, captureCode } from './code.ts';
import type { BroadcastData } from './stage.ts';

/** The values that this executor has received, the least recently used first. */
const received = new Map<string, { readonly value: unknown; readonly size: number }>();

/** The share of an executor's memory for the captured form of broadcast values that no running task uses. */
const KEPT_SHARE = 0.05;
const MAX_KEPT = 64;

/** Makes these variables readable in this process. One that holds another comes after it. */
export async function receiveBroadcasts(
  ids: readonly string[],
  fetch: (id: string) => Uint8Array,
  executorMemory: number,
): Promise<void> {
  let room = executorMemory * KEPT_SHARE;
  [...received].reverse().forEach(([id, { size }], age) => {
    room -= size;
    if ((room < 0 || age >= MAX_KEPT) && !ids.includes(id)) received.delete(id);
  });
  for (const id of ids) {
    let entry = received.get(id);
    if (!entry) {
      const bytes = fetch(id);
      entry = { value: await revive(bytes), size: bytes.length };
    }
    received.delete(id);
    received.set(id, entry);
  }
}

function receivedBroadcast(id: string): Broadcast<unknown> {
  return new Broadcast(id, { value: received.get(id)?.value, data: [] });
}

/**
 * A read-only value that each executor receives once, however many tasks use it.
 *
 * @example
 * const banned = sc.broadcast(new Set(['spam', 'scam']));
 * words.filter((word) => !banned.value.has(word));
 */
export class Broadcast<T> {
  readonly id: string;
  /** `data` ends with this variable's own bytes, after those of the variables that it holds. */
  #content: { readonly value: T; readonly data: readonly BroadcastData[] } | undefined;

  /** @internal */
  constructor(id: string, content: { readonly value: T; readonly data: readonly BroadcastData[] }) {
    this.id = id;
    this.#content = content;
  }

  /** @internal */
  static of<T>(value: T): Broadcast<T> {
    const id = crypto.randomUUID();
    const { bytes, broadcasts } = captureCode(value, 'the broadcast value');
    return new Broadcast(id, { value, data: [...broadcasts, { id, bytes }] });
  }

  get value(): T {
    if (this.#content) return this.#content.value;
    throw new SparkError('BROADCAST_VARIABLE_DESTROYED', 'The broadcast variable was used after destroy().');
  }

  /** Has no effect: executors drop the values that tasks no longer use by themselves. */
  unpersist(): void {}

  /** Lets go of the value. RDDs that were built with it keep working. */
  destroy(): void {
    this.#content = undefined;
  }

  /** @internal */
  [TRAVEL](context: unknown): Travel {
    if (!this.#content) return { refusal: 'a broadcast variable that was destroyed', advice: 'Broadcast it again.' };
    if (!(context instanceof CodeContext)) {
      return { refusal: 'a broadcast variable inside a record', advice: 'Use it in the function instead.' };
    }
    for (const data of this.#content.data) context.broadcasts.set(data.id, data);
    return travelAs(this.id, receivedBroadcast);
  }
}
