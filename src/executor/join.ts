/** Joins two flows of pairs by key: through a hash table of one side, or by sorting both. */
import { GrowingColumn, type PairColumns, type Values, valuesOf } from './codec/columns.ts';
import { decodeRecords } from './codec/decode.ts';
import { encodeRecords } from './codec/encode.ts';
import { chunked, consume, expand, type Flow, isSynchronous, pairRuns, type Stream } from './flow.ts';
import { CHUNK_RECORDS, chunkLength } from './fusion.ts';
import { compareKeys } from './keys/compare.ts';
import { KeyTable } from './keys/table.ts';
import { columnSize, recordsPer, sizeOf } from './memory.ts';
import { PairCursor, Sorter } from './sort/sorter.ts';
import { BlockSpool } from './spill.ts';
import type { Workspace } from './workspace.ts';

export type Side = 'left' | 'right';

export interface JoinOptions {
  /** The sides whose records come out even with no match. */
  readonly preserved: readonly Side[];
  /** The side to put in a hash table. Without one, or if that side does not fit, both sides are sorted. */
  readonly build?: Side;
}

/** The join, seen from the side that is streamed and the side that is held. */
interface Roles {
  readonly keepStreamed: boolean;
  readonly keepHeld: boolean;
  record(key: unknown, streamed: unknown, held: unknown): unknown;
}

/** The values of each key, as linked lists in the order of arrival. */
class ValuesByKey {
  readonly table = new KeyTable();
  readonly values = new GrowingColumn();
  readonly first: number[] = [];
  readonly next: number[] = [];
  readonly #last: number[] = [];

  constructor(runs: PairColumns[]) {
    for (runs.reverse(); runs.length > 0; ) {
      const run = runs.pop()!;
      const [keys, values] = [valuesOf(run.keys), valuesOf(run.values)];
      for (let i = 0; i < keys.length; i++) this.#add(keys[i], values[i]);
    }
  }

  #add(key: unknown, value: unknown): void {
    const position = this.table.positionOf(key, true);
    const entry = this.values.length;
    if (position === this.first.length) this.first.push(entry);
    else this.next[this.#last[position]] = entry;
    this.#last[position] = entry;
    this.values.push(value);
    this.next.push(-1);
  }
}

/** Slots, links and the headers of unpacked strings. */
const TABLE_BYTES_PER_RECORD = 96;

function followedBy<T>(stream: Stream<T>, rest: () => Iterable<T>): Stream<T> {
  if (isSynchronous(stream)) {
    return (function* () {
      yield* stream;
      yield* rest();
    })();
  }
  return (async function* () {
    yield* stream;
    yield* rest();
  })();
}

function hashJoin(held: ValuesByKey, streamed: Flow, roles: Roles, release: () => void): Stream<Values> {
  const { table, first, next, values: heldValues } = held;
  const matched = new Uint8Array(first.length);

  function* probe(run: PairColumns): Iterable<Values> {
    const [keys, values] = [valuesOf(run.keys), valuesOf(run.values)];
    let chunk: unknown[] = [];
    for (let i = 0; i < keys.length; i++) {
      const position = table.positionOf(keys[i], false);
      if (position < 0) {
        if (roles.keepStreamed) chunk.push(roles.record(keys[i], values[i], null));
        continue;
      }
      matched[position] = 1;
      for (let entry = first[position]; entry >= 0; entry = next[entry]) {
        if (chunk.push(roles.record(keys[i], values[i], heldValues.at(entry))) < CHUNK_RECORDS) continue;
        yield chunk;
        chunk = [];
      }
    }
    yield chunk;
  }

  function* unmatched(): Iterable<unknown> {
    for (let position = 0; roles.keepHeld && position < first.length; position++) {
      if (matched[position]) continue;
      for (let entry = first[position]; entry >= 0; entry = next[entry]) {
        yield roles.record(table.keys.at(position), null, heldValues.at(entry));
      }
    }
    release();
  }

  return followedBy(expand(pairRuns(streamed), probe), () => chunked(unmatched()));
}

/** Takes the values of the cursor's key. They can be read many times, and are on disk if they are too many. */
function takeGroup(cursor: PairCursor, { memory, spill }: Workspace): Iterable<unknown> {
  const { key } = cursor;
  const inGroup = (): boolean => !cursor.done && compareKeys(cursor.key, key) === 0;
  const take = (most: number, values: unknown[] = []): unknown[] => {
    for (; values.length < most && inGroup(); cursor.advance()) values.push(cursor.value);
    return values;
  };
  const head = take(16);
  if (!inGroup()) return head;
  take(recordsPer(memory.allowance / 2, sizeOf(head) / head.length, Infinity), head);
  if (!inGroup()) return head;
  const spool = new BlockSpool(spill);
  while (inGroup()) spool.push(encodeRecords(take(chunkLength(cursor.value))));
  return {
    *[Symbol.iterator]() {
      yield* head;
      for (const block of spool) yield* decodeRecords(block);
    },
  };
}

function* mergeJoin(streamed: PairCursor, held: PairCursor, roles: Roles, workspace: Workspace): Iterable<unknown> {
  while (!streamed.done || !held.done) {
    const order = streamed.done ? 1 : held.done ? -1 : compareKeys(streamed.key, held.key);
    if (order < 0) {
      if (roles.keepStreamed) yield roles.record(streamed.key, streamed.value, null);
      streamed.advance();
    } else if (order > 0) {
      if (roles.keepHeld) yield roles.record(held.key, null, held.value);
      held.advance();
    } else {
      const { key } = held;
      const group = takeGroup(held, workspace);
      do {
        for (const value of group) yield roles.record(streamed.key, streamed.value, value);
        streamed.advance();
      } while (!streamed.done && compareKeys(streamed.key, key) === 0);
    }
  }
}

function rolesOf({ preserved, build }: JoinOptions): Roles {
  const [keepLeft, keepRight] = [preserved.includes('left'), preserved.includes('right')];
  return build === 'left'
    ? { keepStreamed: keepRight, keepHeld: keepLeft, record: (key, right, left) => [key, [left, right]] }
    : { keepStreamed: keepLeft, keepHeld: keepRight, record: (key, left, right) => [key, [left, right]] };
}

export async function join(left: Flow, right: Flow, options: JoinOptions, workspace: Workspace): Promise<Flow> {
  const [held, streamed] = options.build === 'left' ? [left, right] : [right, left];
  const roles = rolesOf(options);
  const heldSorter = new Sorter(workspace);
  const runs: PairColumns[] = [];
  let bytes = 0;
  let fits = options.build !== undefined;
  await consume(pairRuns(held), (run) => {
    runs.push(run);
    bytes += columnSize(run.keys) + columnSize(run.values) + run.keys.length * TABLE_BYTES_PER_RECORD;
    fits &&= bytes <= workspace.memory.allowance;
    if (!fits) for (runs.reverse(); runs.length > 0; ) heldSorter.add(runs.pop()!);
  });
  if (fits) return { chunks: hashJoin(new ValuesByKey(runs), streamed, roles, workspace.memory.hold(bytes)) };

  const heldCursor = new PairCursor(heldSorter.sorted());
  const streamedSorter = new Sorter(workspace);
  await consume(pairRuns(streamed), (run) => streamedSorter.add(run));
  return { chunks: chunked(mergeJoin(new PairCursor(streamedSorter.sorted()), heldCursor, roles, workspace)) };
}
