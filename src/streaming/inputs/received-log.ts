import { damagedCheckpoint } from '../../engine/checkpoint/folder.ts';
import { CheckpointLog } from '../../engine/checkpoint/log.ts';
import { countRecords } from '../../executor/codec/decode.ts';
import { type Packed, packedOfRecord, recordOfPacked } from '../packed.ts';
import type { InputContext } from './input.ts';

interface Entry {
  readonly partitions: number[];
  /** The records of this entry and all before it. */
  readonly total: number;
}

export function recordsIn(packed: Packed): number {
  return packed.flat().reduce((sum, block) => sum + countRecords(block), 0);
}

/** Data that cannot be asked for again, numbered from 1. With a checkpoint, it is on disk before a batch sees it. */
export class ReceivedLog {
  /** The number of the last entry. */
  last = 0;
  /** All records ever logged. */
  total = 0;
  readonly #unread = new Map<number, Packed>();
  #log: CheckpointLog<Entry> | undefined;

  static async open({ checkpoint, committed = 0, planned = 0 }: InputContext<number>): Promise<ReceivedLog> {
    const received = new ReceivedLog();
    if (!checkpoint) return received;
    const log = await CheckpointLog.open<Entry>(checkpoint);
    received.#log = log;
    received.last = log.last ?? 0;
    if (received.last < planned) throw damagedCheckpoint(`${checkpoint.path}/${planned}`);
    for (let number = Math.max(1, committed); number <= received.last; number++) {
      const { value, blobs } = await log.read(number);
      received.total = value.total;
      if (number > committed) received.#unread.set(number, packedOfRecord({ value: value.partitions, blobs }));
    }
    return received;
  }

  /** One call at a time. */
  async append(packed: Packed): Promise<void> {
    const total = this.total + recordsIn(packed);
    if (this.#log) {
      const { value: partitions, blobs } = recordOfPacked(packed);
      await this.#log.write(this.last + 1, { partitions, total }, blobs);
    }
    this.#unread.set(++this.last, packed);
    this.total = total;
  }

  /** The entries after `start` up to `end`, as long as they have not been taken. */
  peek(start: number, end: number): Packed {
    return Array.from({ length: end - start }, (_, index) => this.#unread.get(start + index + 1)!).flat();
  }

  take(start: number, end: number): Packed {
    const packed = this.peek(start, end);
    for (let number = start + 1; number <= end; number++) this.#unread.delete(number);
    return packed;
  }

  /** The entry `end` itself stays, since it carries the total. */
  async release(end: number): Promise<void> {
    await this.#log?.dropBefore(end);
  }
}
