/** The executors' side of keyed state. Each task gives the records of its stream, and then the changes to the state. */
import { SparkError } from '../../core/errors.ts';
import { hashKey } from '../../executor/keys/hash.ts';
import { KeyTable } from '../../executor/keys/table.ts';
import { entriesOf, payloadOf, type Segment, SegmentWriter, type StoredEntry, UNPLACED } from './segment.ts';
import { State } from './state.ts';
import type { MappingFunction } from './state-spec.ts';

type AnyPair = readonly [unknown, unknown];
type Place = Pick<StoredEntry, 'hash' | 'ordinal'>;

export type Outcome = [isChange: false, record: unknown] | [isChange: true, changes: Segment];
export type Mapping = MappingFunction<unknown, unknown, unknown, unknown>;
export type UpdateFunction<V, S> = (values: V[], state: S | undefined) => S | null | undefined;

export interface Moment {
  readonly time: number;
  readonly isDurable: boolean;
}

const REMOVED = '';

function placeOf(key: unknown, stored: Place | undefined): Place {
  return stored ?? { hash: hashKey(key), ordinal: UNPLACED };
}

function changesOf(writer: SegmentWriter): Outcome[] {
  return writer.finish().map((segment) => [true, segment]);
}

function synchronous<T>(result: T): T {
  if (!(result instanceof Promise)) return result;
  result.catch(() => {});
  throw new SparkError('ASYNC_FUNCTION_NOT_ALLOWED', 'A state function must be synchronous. Await in mapAsync first.');
}

export function initialSegments(pairs: Iterable<AnyPair>, { time, isDurable }: Moment): Segment[] {
  const writer = new SegmentWriter();
  for (const [key, state] of pairs) writer.write(placeOf(key, undefined), time, payloadOf(key, state, isDurable));
  return writer.finish();
}

export function distinctHashes(pairs: Iterable<AnyPair>): number[] {
  const hashes = new KeyTable();
  const found: number[] = [];
  for (const [key] of pairs) {
    const hash = hashKey(key);
    if (hashes.positionOf(hash, true) === found.length) found.push(hash);
  }
  return found;
}

/** `stored` has the entries of the keys in `pairs`, and may have others. With `touches`, any record is an update. */
export function* mapRecords(
  pairs: Iterable<AnyPair>,
  stored: Iterable<Segment>,
  { mapping, touches, time, isDurable }: Moment & { readonly mapping: Mapping; readonly touches: boolean },
): Iterable<Outcome> {
  const keys = new KeyTable();
  const cells: { key: unknown; entry?: StoredEntry; state: State<unknown> }[] = [];
  for (const entry of entriesOf(stored)) {
    cells[keys.positionOf(entry.key, true)] = { key: entry.key, entry, state: new State(entry) };
  }
  const date = new Date(time);
  for (const [key, value] of pairs) {
    const position = keys.positionOf(key, true);
    cells[position] ??= { key, state: new State(undefined) };
    const { state } = cells[position];
    const result = synchronous(mapping(key, value, state, date));
    state.isChanged ||= touches;
    if (result !== undefined) yield [false, result];
  }
  const writer = new SegmentWriter();
  for (const { key, entry, state } of cells) {
    if (!state.isChanged) continue;
    if (state.exists()) writer.write(placeOf(key, entry), time, payloadOf(key, state.get(), isDurable));
    else if (entry) writer.write(entry, time, REMOVED);
  }
  yield* changesOf(writer);
}

export function* timeOut(expired: Iterable<Segment>, mapping: Mapping, time: number): Iterable<Outcome> {
  const writer = new SegmentWriter();
  for (const entry of entriesOf(expired)) {
    const result = synchronous(mapping(entry.key, undefined, new State(entry, true), new Date(time)));
    if (result !== undefined) yield [false, result];
    writer.write(entry, time, REMOVED);
  }
  yield* changesOf(writer);
}

function isSame(a: string | Uint8Array, b: string | Uint8Array | undefined): boolean {
  return typeof a === 'string' || typeof b !== 'object' ? a === b : Buffer.compare(a, b) === 0;
}

/** Every key is updated, and only those whose state comes out different are changes. */
export function* updateGroups(
  groups: Iterable<readonly [unknown, [values: unknown[], stored: Omit<StoredEntry, 'key'>[]]]>,
  update: UpdateFunction<unknown, unknown>,
  { time, isDurable }: Moment,
): Iterable<Outcome> {
  const writer = new SegmentWriter();
  for (const [key, [values, [entry]]] of groups) {
    const before = entry && payloadOf(key, entry.state, isDurable);
    const state = synchronous(update(values, entry?.state));
    if (state === undefined || state === null) {
      if (entry) writer.write(entry, time, REMOVED);
      continue;
    }
    const after = payloadOf(key, state, isDurable);
    if (!isSame(after, before)) writer.write(placeOf(key, entry), time, after);
    yield [false, [key, state]];
  }
  yield* changesOf(writer);
}
