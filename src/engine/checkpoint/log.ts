import { join } from 'node:path';
import { type CheckpointFolder, damagedCheckpoint } from './folder.ts';
import type { CheckpointRecord } from './record.ts';

/**
 * Numbered entries in a folder of their own: a write-ahead log of received data, the offsets of batches, or the
 * versions of a state.
 *
 * @example
 * const log = await CheckpointLog.open<{ lines: number }>(checkpoint.child('received'));
 * await log.write((log.last ?? -1) + 1, { lines: 2 }, [bytes]);
 */
export class CheckpointLog<Value> {
  readonly #folder: CheckpointFolder;
  #numbers: number[];

  /** A torn last entry is dropped, as if it had never been written. */
  static async open<Value>(folder: CheckpointFolder): Promise<CheckpointLog<Value>> {
    const numbers = (await folder.names()).filter((name) => /^\d+$/.test(name)).map(Number);
    numbers.sort((a, b) => a - b);
    if (numbers.length > 0 && !(await folder.read(String(numbers.at(-1))))) await folder.remove(String(numbers.pop()));
    return new CheckpointLog(folder, numbers);
  }

  private constructor(folder: CheckpointFolder, numbers: number[]) {
    this.#folder = folder;
    this.#numbers = numbers;
  }

  /** The numbers of the entries, ascending. */
  get numbers(): readonly number[] {
    return this.#numbers;
  }

  get last(): number | undefined {
    return this.#numbers.at(-1);
  }

  /** Adds an entry after the last, or replaces one. It is on disk when the promise settles. */
  async write(number: number, value: Value, blobs?: readonly Uint8Array[]): Promise<void> {
    await this.#folder.write(String(number), value, blobs);
    if (number > (this.last ?? Number.NEGATIVE_INFINITY)) this.#numbers.push(number);
  }

  /** Throws where the entry is missing or damaged. */
  async read(number: number): Promise<CheckpointRecord<Value>> {
    const record = await this.#folder.read<Value>(String(number));
    if (!record) throw damagedCheckpoint(join(this.#folder.path, String(number)));
    return record;
  }

  /** Removes the entries below `number`, oldest first. */
  async dropBefore(number: number): Promise<void> {
    await this.#drop(this.#numbers.filter((one) => one < number));
  }

  /** Removes the entries above `number`, newest first. */
  async dropAfter(number: number): Promise<void> {
    await this.#drop(this.#numbers.filter((one) => one > number).reverse());
  }

  async #drop(numbers: readonly number[]): Promise<void> {
    if (numbers.length === 0) return;
    const dropped = new Set(numbers);
    this.#numbers = this.#numbers.filter((one) => !dropped.has(one));
    for (const number of numbers) await this.#folder.remove(String(number));
  }
}
