import type { RDD } from '../api/rdd/rdd.ts';
import { copier } from '../executor/codec/copy.ts';
import {
  checkedId,
  type EdgeBlock,
  edgeBlock,
  IdIndex,
  ownerOf,
  pack,
  type Slots,
  type Values,
  type VertexBlock,
  type VertexId,
  valuesLike,
} from './blocks.ts';

/** An RDD with exactly one record in each partition. */
export type Blocks<T> = RDD<T>;

/** A block on its way to partition `to`, from partition `from` of the other side. */
type Parcel<T> = [to: number, content: { readonly from: number; readonly block: T }];

/** Calls `combine` with the one record of each RDD, partition by partition. */
export function zipBlocks<const Inputs extends readonly unknown[], Result>(
  inputs: { readonly [I in keyof Inputs]: Blocks<Inputs[I]> },
  combine: (...blocks: Inputs) => Result,
): Blocks<Result> {
  const [first, ...others] = inputs as readonly RDD<unknown>[];
  const zip = (...partitions: Iterable<unknown>[]): object[] => [
    combine(...(partitions.map((partition) => [...partition][0]) as unknown as Inputs)) as object,
  ];
  return (others.length > 0 ? first.zipPartitions(others, zip) : first.mapPartitions(zip)) as Blocks<Result>;
}

/** Each partition cuts its block into one part for each of `partitions`, which get the parts in the senders' order. */
function deal<From, Part>(blocks: Blocks<From>, partitions: number, cut: (block: From) => Part[]): Blocks<Part[]> {
  return blocks
    .mapPartitionsWithIndex((from, only) =>
      [...only].flatMap((whole) => cut(whole).map((block, to): Parcel<Part> => [to, { from, block }])),
    )
    .partitionBy(partitions, (to) => to)
    .mapPartitions((parcels) => [
      [...parcels]
        .map(([, content]) => content)
        .sort((a, b) => a.from - b.from)
        .map(({ block }) => block),
    ]);
}

function gather<T>({ values, present }: Slots<T>, positions: Int32Array): Slots<T> {
  const part = { values: valuesLike([values], positions.length), present: new Uint8Array(positions.length) };
  for (let i = 0; i < positions.length; i++) {
    part.values[i] = values[positions[i]];
    part.present[i] = present[positions[i]];
  }
  return part;
}

function concatenate<T>(parts: readonly Slots<T>[], { ids, starts }: EdgeBlock): Slots<T> {
  const values = valuesLike(
    parts.map((part) => part.values),
    ids.length,
  );
  const present = new Uint8Array(ids.length);
  for (const [owner, part] of parts.entries()) {
    present.set(part.present, starts[owner]);
    for (let i = 0, to = starts[owner]; i < part.present.length; i++) values[to++] = part.values[i];
  }
  return { values, present };
}

function cutByOwner<T>({ values, present }: Slots<T>, starts: Int32Array): Slots<T>[] {
  return Array.from({ length: starts.length - 1 }, (_, owner) => ({
    values: (values as T[]).slice(starts[owner], starts[owner + 1]),
    present: present.slice(starts[owner], starts[owner + 1]),
  }));
}

function mergeInboxes<T>(parts: readonly Slots<T>[], { ids, routes }: VertexBlock, merge: (a: T, b: T) => T): Slots<T> {
  const values = new Array<T>(ids.length).fill(0 as T);
  const present = new Uint8Array(ids.length);
  for (const [sender, part] of parts.entries()) {
    const route = routes[sender];
    for (let i = 0; i < route.length; i++) {
      if (part.present[i] === 0) continue;
      const vertex = route[i];
      values[vertex] = present[vertex] === 1 ? merge(values[vertex], part.values[i]) : part.values[i];
      present[vertex] = 1;
    }
  }
  return { values: pack(values), present };
}

/** Which vertices and edges there are, without their attributes. Graphs that differ only in those share one. */
export class Topology {
  readonly vertices: Blocks<VertexBlock>;
  readonly edges: Blocks<EdgeBlock>;

  constructor(vertices: Blocks<VertexBlock>, edges: Blocks<EdgeBlock>) {
    this.vertices = vertices;
    this.edges = edges;
  }

  reverse(): Topology {
    return new Topology(
      this.vertices,
      zipBlocks([this.edges], (block) => ({ ...block, src: block.dst, dst: block.src })),
    );
  }

  /** Brings each edge partition the values of the vertices that it touches. */
  ship<T>(slots: Blocks<Slots<T>>): Blocks<Slots<T>> {
    const routed = zipBlocks([this.vertices, slots], ({ routes }, all) => routes.map((route) => gather(all, route)));
    return zipBlocks([deal(routed, this.edges.getNumPartitions(), (parts) => parts), this.edges], concatenate<T>);
  }

  /** Brings the messages that each edge partition has for its vertices to their owners. */
  deliver<M>(outboxes: Blocks<Slots<M>>, merge: (a: M, b: M) => M): Blocks<Slots<M>> {
    const cut = zipBlocks([outboxes, this.edges], (outbox, { starts }) => cutByOwner(outbox, starts));
    const arrived = deal(cut, this.vertices.getNumPartitions(), (parts) => parts);
    return zipBlocks([arrived, this.vertices], (parts, vertices) => mergeInboxes(parts, vertices, merge));
  }

  /** Lines pairs up with the vertices. Of several for one id the first counts, and those of no vertex are left out. */
  align<T>(pairs: RDD<readonly [VertexId, T]>): Blocks<Slots<T>> {
    return this.vertices.zipPartitions(byOwner(pairs, this.vertices.getNumPartitions()), (only, records) => {
      const [{ ids }] = [...only];
      const index = new IdIndex();
      for (const id of ids) index.add(id);
      const values = new Array<T>(ids.length).fill(0 as T);
      const present = new Uint8Array(ids.length);
      for (const [id, value] of records) {
        const position = index.find(id);
        if (position < 0 || present[position] === 1) continue;
        values[position] = value;
        present[position] = 1;
      }
      return [{ values: pack(values), present }];
    });
  }
}

function byOwner<T>(pairs: RDD<readonly [VertexId, T]>, partitions: number): RDD<[VertexId, T]> {
  return pairs
    .map(([id, value]): [VertexId, T] => [checkedId(id), value])
    .partitionBy(partitions, (id) => ownerOf(id, partitions));
}

export type EdgeTuple<E> = readonly [src: VertexId, dst: VertexId, attr?: E];

function readEdges<E>(tuples: Iterable<EdgeTuple<E>>, owners: number): { block: EdgeBlock; values: Values<E> } {
  const index = new IdIndex();
  const values: E[] = [];
  let ends = new Int32Array(1024);
  for (const tuple of tuples) {
    const at = values.length * 2;
    if (at === ends.length) {
      const grown = new Int32Array(at * 2);
      grown.set(ends);
      ends = grown;
    }
    ends[at] = index.add(checkedId(tuple[0]));
    ends[at + 1] = index.add(checkedId(tuple[1]));
    values.push(tuple.length > 2 ? (tuple[2] as E) : (1 as E));
  }
  return { block: edgeBlock(index, ends.subarray(0, values.length * 2), owners), values: pack(values) };
}

function readVertices<V>(
  touched: readonly Float64Array[],
  given: Iterable<readonly [VertexId, V]>,
  fallback: V,
): { block: VertexBlock; values: Values<V> } {
  const index = new IdIndex();
  const values: V[] = [];
  for (const [id, value] of given) if (index.add(id) === values.length) values.push(value);
  const routes = touched.map((ids) => {
    const route = new Int32Array(ids.length);
    for (let i = 0; i < ids.length; i++) route[i] = index.add(ids[i]);
    return route;
  });
  while (values.length < index.ids.length) values.push(fallback);
  return { block: { ids: new Float64Array(index.ids), routes }, values: pack(values) };
}

export interface Layout<V, E> {
  readonly topology: Topology;
  readonly vertexValues: Blocks<Values<V>>;
  readonly edgeValues: Blocks<Values<E>>;
}

/** The vertices are those given and those that an edge touches, which get `fallback`. An edge's attribute defaults to 1. */
export function layOut<V, E>(
  vertices: RDD<readonly [VertexId, V]> | undefined,
  tuples: RDD<EdgeTuple<E>>,
  fallback: V,
): Layout<V, E> {
  const partitions = Math.max(tuples.getNumPartitions(), 1);
  const spread = tuples.getNumPartitions() > 0 ? tuples : tuples.context.parallelize<EdgeTuple<E>>([], 1);
  const edges = spread
    .mapPartitions((records) => [readEdges(records as Iterable<EdgeTuple<E>>, partitions)])
    .cacheReadOnly();
  const touched = deal(edges, partitions, ({ block: { ids, starts } }) =>
    Array.from({ length: partitions }, (_, owner) => ids.slice(starts[owner], starts[owner + 1])),
  );
  const owned = (
    vertices
      ? touched.zipPartitions(byOwner(vertices, partitions), (only, given) => [
          readVertices([...only][0], given, fallback),
        ])
      : touched.map((ids) => readVertices(ids, [], fallback))
  ).cacheReadOnly();
  return {
    topology: new Topology(
      owned.map(({ block }) => block),
      edges.map(({ block }) => block),
    ),
    vertexValues: owned.map(({ values }) => detached(values)),
    edgeValues: edges.map(({ values }) => detached(values)),
  };
}

/** The cached blocks are shared between tasks, so users' functions get their own copy of the objects in them. */
function detached<T>(values: Values<T>): Values<T> {
  return values instanceof Float64Array ? values : (copier(values)() as Values<T>);
}
