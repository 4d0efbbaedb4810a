/** Ratings as blocks, grouped by user and by item. */
import type { DataFrame } from '../../api/dataframe/dataframe.ts';
import { rddOfBatches } from '../../api/rdd/from-frame.ts';
import type { RDD } from '../../api/rdd/rdd.ts';
import type { Batch } from '../../core/batch/batch.ts';
import type { RunOptions } from '../../engine/engine.ts';
import { invalidValue } from '../errors.ts';
import { range } from '../linalg/arrays.ts';
import { double, doubleColumn } from '../pipeline/expressions.ts';
import { Blocks } from '../training/blocks.ts';
import { finiteDoubles } from '../training/pack.ts';

/** 0 for users and 1 for items. */
export type Side = 0 | 1;

export interface Ratings {
  readonly ids: readonly [users: Int32Array, items: Int32Array];
  readonly values: Float32Array;
}

/** The ratings of every n-th user, or item. Users and items go by their position among the sorted ids. */
export interface Grouped {
  readonly offsets: Int32Array;
  readonly others: Int32Array;
  readonly values: Float32Array;
}

export function checkedId(column: string, value: number): number {
  if ((value | 0) === value) return value;
  throw invalidValue(column, `holds ${value}`, 'Ids must be 32-bit integers: number them with StringIndexer');
}

function packRatings({ length, columns }: Batch, names: readonly string[]): Ratings {
  const [users, items, values] = columns.map((cells, i) => finiteDoubles(names[i], cells, length));
  const idsOf = (given: Float64Array, name: string): Int32Array => {
    const ids = new Int32Array(length);
    for (let row = 0; row < length; row++) ids[row] = checkedId(name, given[row]);
    return ids;
  };
  return { ids: [idsOf(users, names[0]), idsOf(items, names[1])], values: new Float32Array(values) };
}

/** `names` are the columns of the user, the item and the rating. With an empty third, every rating is 1. */
export function ratingsOf(dataset: DataFrame, names: readonly string[], run: RunOptions): Blocks<Ratings> {
  const selected = dataset.select(...names.map((name, i) => (name ? doubleColumn(name) : double(1)).alias(`c${i}`)));
  return new Blocks(
    rddOfBatches(selected, (batch) => packRatings(batch, names)),
    run,
  );
}

function distinctIds(blocks: Iterable<Ratings>, side: Side): Int32Array {
  const seen = new Set<number>();
  for (const { ids } of blocks) for (let row = 0; row < ids[side].length; row++) seen.add(ids[side][row]);
  return Int32Array.from(seen);
}

function unite(a: Int32Array, b: Int32Array): Int32Array {
  return Int32Array.from(new Set([...a, ...b]));
}

export async function sortedIds(ratings: Blocks<Ratings>, side: Side): Promise<Int32Array> {
  return (await ratings.reduce(distinctIds, side, unite)).toSorted();
}

/** Finds the position of an id. Ids mostly lie close together, and then a table does it. */
function positionsOf(sorted: Int32Array): (id: number) => number {
  const least = sorted[0];
  const span = sorted[sorted.length - 1] - least + 1;
  if (span > 16 * sorted.length) {
    const positions = new Map(Array.from(sorted, (id, position) => [id, position]));
    return (id) => positions.get(id)!;
  }
  const table = new Int32Array(span);
  for (const [position, id] of sorted.entries()) table[id - least] = position;
  return (id) => table[id - least];
}

interface Routing {
  readonly ids: Ratings['ids'];
  readonly side: Side;
  readonly parts: number;
}

/** Ratings on their way to a group. `origin` puts them in the same order at every run. */
interface Parcel extends Omit<Grouped, 'offsets'> {
  readonly owners: Int32Array;
  readonly origin: readonly [partition: number, block: number];
}

/** Sorts ratings into `count` buckets and keeps their order: where each bucket starts, and the place of each rating. */
function bucketSort(buckets: readonly Int32Array[], count: number): { offsets: Int32Array; places: Int32Array[] } {
  const offsets = new Int32Array(count + 1);
  for (const list of buckets) for (let i = 0; i < list.length; i++) offsets[list[i] + 1]++;
  for (let bucket = 0; bucket < count; bucket++) offsets[bucket + 1] += offsets[bucket];
  const next = offsets.slice();
  const places = buckets.map((list) => {
    const own = new Int32Array(list.length);
    for (let i = 0; i < list.length; i++) own[i] = next[list[i]]++;
    return own;
  });
  return { offsets, places };
}

type Positions = ReturnType<typeof positionsOf>;

/** One block's ratings for each partition. */
function divide(
  block: Ratings,
  { side, parts }: Routing,
  ownerOf: Positions,
  otherOf: Positions,
): Omit<Parcel, 'origin'>[] {
  const { length } = block.values;
  const [ownerIds, otherIds] = [block.ids[side], block.ids[1 - side]];
  const [targets, owners, others] = range(3).map(() => new Int32Array(length));
  const values = new Float32Array(length);
  for (let row = 0; row < length; row++) targets[row] = ownerOf(ownerIds[row]) % parts;
  const { offsets, places } = bucketSort([targets], parts);
  for (let row = 0; row < length; row++) {
    const place = places[0][row];
    owners[place] = ownerOf(ownerIds[row]) / parts;
    others[place] = otherOf(otherIds[row]);
    values[place] = block.values[row];
  }
  return range(parts).map((part) => {
    const [from, to] = offsets.subarray(part);
    return { owners: owners.subarray(from, to), others: others.subarray(from, to), values: values.subarray(from, to) };
  });
}

function* parcelsOf(blocks: Iterable<Ratings>, routing: Routing, partition: number): Iterable<[number, Parcel]> {
  const { ids, side } = routing;
  const [ownerOf, otherOf] = [positionsOf(ids[side]), positionsOf(ids[1 - side])];
  let position = 0;
  for (const block of blocks) {
    const origin = [partition, position++] as const;
    for (const [part, parcel] of divide(block, routing, ownerOf, otherOf).entries())
      yield [part, { ...parcel, origin }];
  }
}

function group(arrived: Iterable<[number, Parcel]>, { total, parts }: Record<string, number>, part: number): Grouped[] {
  const parcels = Array.from(arrived, ([, parcel]) => parcel);
  parcels.sort((a, b) => a.origin[0] - b.origin[0] || a.origin[1] - b.origin[1]);
  const count = Math.max(0, Math.ceil((total - part) / parts));
  const { offsets, places } = bucketSort(
    parcels.map(({ owners }) => owners),
    count,
  );
  const [others, values] = [new Int32Array(offsets[count]), new Float32Array(offsets[count])];
  for (const [i, parcel] of parcels.entries()) {
    for (let row = 0; row < parcel.values.length; row++) {
      others[places[i][row]] = parcel.others[row];
      values[places[i][row]] = parcel.values[row];
    }
  }
  return [{ offsets, others, values }];
}

/** Partition `p` of `n` gets the owners at the positions `p`, `p + n` and so on, as one block. */
export function groupedBy(side: Side, ratings: Blocks<Ratings>, ids: Ratings['ids'], run: RunOptions): Blocks<Grouped> {
  const parts = ratings.rdd.getNumPartitions();
  const parcels: RDD<[number, Parcel]> = ratings.map(parcelsOf, { ids, side, parts }).rdd;
  const arrived = parcels.partitionBy(parts, (part) => part);
  return new Blocks(arrived, run).map(group, { total: ids[side].length, parts });
}
