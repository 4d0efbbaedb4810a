import type { DataFrame } from '../api/dataframe/dataframe.ts';
import type { RDD } from '../api/rdd/rdd.ts';
import type { Tupled } from '../api/rdd/typing.ts';
import { SparkError } from '../core/errors.ts';
import type { Row } from '../core/values/value.ts';
import type { RunOptions } from '../engine/engine.ts';
import { connectedComponents, spreadLowestId, stronglyConnectedComponents } from './algorithms/components.ts';
import { degreeSlots } from './algorithms/degrees.ts';
import { append, countTriangles, propagateLabels, shortestPaths } from './algorithms/neighbourhoods.ts';
import { type Ranking, rankVertices } from './algorithms/page-rank.ts';
import { allPresent, checkedId, type Slots, tabulate, type Values, type VertexId } from './blocks.ts';
import {
  type Edge,
  type EdgeContext,
  EdgeDirection,
  type EdgeTriplet,
  edgeAt,
  sendById,
  tripletAt,
} from './messages.ts';
import { exchange, runPregel } from './pregel.ts';
import { type Blocks, type EdgeTuple, type Layout, layOut, zipBlocks } from './topology.ts';

export interface PregelOptions extends RunOptions {
  /** By default it runs until no message is sent. */
  readonly maxIterations?: number;
  /** Which ends of an edge must have got a message for it to send again. `Either` by default. */
  readonly activeDirection?: EdgeDirection;
}

export interface PageRankOptions extends RunOptions {
  /** The chance of a random jump, 0.15 by default. */
  readonly resetProb?: number;
}

function checked(name: string, value: number, valid: boolean, expected: string): number {
  if (valid) return value;
  throw new SparkError('INVALID_PARAMETER_VALUE', `\`${name}\` must be ${expected}, but is ${value}.`);
}

function rounds(name: string, value: number): number {
  return checked(name, value, value === Infinity || (Number.isInteger(value) && value > 0), 'a positive whole number');
}

function tuplesOf<E>(edges: RDD<Edge<E>>): RDD<EdgeTuple<E>> {
  return edges.map(({ srcId, dstId, attr }): EdgeTuple<E> => [srcId, dstId, attr]);
}

/**
 * A directed multigraph with an attribute on each vertex and edge, as in GraphX. Operators are lazy; algorithms
 * return promises.
 *
 * @example
 * const graph = Graph.fromEdgeTuples(sc.parallelize([[1, 2], [2, 3], [3, 1]]), null);
 * const ranks = await (await graph.staticPageRank(10)).vertices.collect();
 */
export class Graph<V, E> {
  readonly #layout: Layout<V, E>;

  private constructor(layout: Layout<V, E>) {
    this.#layout = layout;
  }

  /** A vertex that only an edge names gets `defaultVertexAttr`. Of several with one id, one is kept. */
  static from<V, E, D = null>(
    vertices: RDD<readonly [VertexId, V]>,
    edges: RDD<Edge<E>>,
    defaultVertexAttr: D = null as D,
  ): Graph<V | D, E> {
    return new Graph(layOut<V | D, E>(vertices, tuplesOf(edges), defaultVertexAttr));
  }

  /** The graph of these edges, whose vertices all get `defaultValue`. */
  static fromEdges<V, E>(edges: RDD<Edge<E>>, defaultValue: V): Graph<V, E> {
    return new Graph(layOut(undefined, tuplesOf(edges), defaultValue));
  }

  /** The graph of `[src, dst]` pairs. Each edge has the attribute 1, or with `uniqueEdges` the number of its copies. */
  static fromEdgeTuples<V>(
    rawEdges: RDD<readonly [VertexId, VertexId]>,
    defaultValue: V,
    { uniqueEdges = false } = {},
  ): Graph<V, number> {
    const graph = new Graph(layOut<V, number>(undefined, rawEdges, defaultValue));
    return uniqueEdges ? graph.groupEdges((a, b) => a + b) : graph;
  }

  /** From frames with the columns `id`, and `src` and `dst`. The other columns of a row are its attribute. */
  static fromDataFrames(vertices: DataFrame, edges: DataFrame): Graph<Row | null, Row> {
    const pairs = vertices.rdd.map(({ id, ...rest }): [VertexId, Row] => [checkedId(id), rest]);
    const tuples = edges.rdd.map(({ src, dst, ...rest }): EdgeTuple<Row> => [checkedId(src), checkedId(dst), rest]);
    return new Graph(layOut<Row | null, Row>(pairs, tuples, null));
  }

  get vertices(): RDD<[VertexId, V]> {
    return this.#pairs(this.#everyVertex());
  }

  get edges(): RDD<Edge<E>> {
    const { topology, edgeValues } = this.#layout;
    return zipBlocks([topology.edges, edgeValues], (block, attrs) => ({ block, attrs })).flatMap(function* ({
      block,
      attrs,
    }) {
      for (let edge = 0; edge < attrs.length; edge++) yield edgeAt(block, attrs, edge);
    });
  }

  /** Each edge with the attributes of its two vertices. */
  get triplets(): RDD<EdgeTriplet<V, E>> {
    const { topology, edgeValues } = this.#layout;
    const blocks = zipBlocks(
      [topology.edges, topology.ship(this.#everyVertex()), edgeValues],
      (block, { values }, attrs) => ({ block, values, attrs }),
    );
    return blocks.flatMap(function* ({ block, values, attrs }) {
      for (let edge = 0; edge < attrs.length; edge++) yield tripletAt(block, values, attrs, edge);
    });
  }

  numVertices(options?: RunOptions): Promise<number> {
    return this.#layout.topology.vertices.map(({ ids }) => ids.length).sum(options);
  }

  numEdges(options?: RunOptions): Promise<number> {
    return this.#layout.topology.edges.map(({ src }) => src.length).sum(options);
  }

  /** The number of edges at each vertex that has any. */
  get degrees(): RDD<[VertexId, number]> {
    return this.#pairs(degreeSlots(this.#layout.topology, 'Either'));
  }

  get inDegrees(): RDD<[VertexId, number]> {
    return this.#pairs(degreeSlots(this.#layout.topology, 'In'));
  }

  get outDegrees(): RDD<[VertexId, number]> {
    return this.#pairs(degreeSlots(this.#layout.topology, 'Out'));
  }

  /** Keeps the attributes once they are computed. The structure is always kept. */
  cache(): this {
    this.#layout.vertexValues.cache();
    this.#layout.edgeValues.cache();
    return this;
  }

  unpersist(): this {
    this.#layout.vertexValues.unpersist();
    this.#layout.edgeValues.unpersist();
    return this;
  }

  /** New vertex attributes: `graph.mapVertices((id, user) => user.name)`. */
  mapVertices<W extends Tupled>(map: (id: VertexId, attr: V) => W): Graph<W, E> {
    const { topology, vertexValues } = this.#layout;
    return this.#withVertices(
      zipBlocks([topology.vertices, vertexValues], ({ ids }, values) =>
        tabulate(ids.length, (i) => map(ids[i], values[i])),
      ),
    );
  }

  mapEdges<F extends Tupled>(map: (edge: Edge<E>) => F): Graph<V, F> {
    const { topology, edgeValues } = this.#layout;
    const mapped = zipBlocks([topology.edges, edgeValues], (block, attrs) =>
      tabulate(attrs.length, (edge) => map(edgeAt(block, attrs, edge))),
    );
    return new Graph({ ...this.#layout, edgeValues: mapped });
  }

  /** New edge attributes, from the edge and its two vertices. */
  mapTriplets<F extends Tupled>(map: (triplet: EdgeTriplet<V, E>) => F): Graph<V, F> {
    const { topology, edgeValues } = this.#layout;
    const mapped = zipBlocks(
      [topology.edges, topology.ship(this.#everyVertex()), edgeValues],
      (block, { values }, attrs) => tabulate(attrs.length, (edge) => map(tripletAt(block, values, attrs, edge))),
    );
    return new Graph({ ...this.#layout, edgeValues: mapped });
  }

  /** The graph with every edge turned around. */
  reverse(): Graph<V, E> {
    return new Graph({ ...this.#layout, topology: this.#layout.topology.reverse() });
  }

  /** The vertices that pass `vpred`, and the edges between them that pass `epred`. */
  subgraph(predicates: {
    epred?: (triplet: EdgeTriplet<V, E>) => unknown;
    vpred?: (id: VertexId, attr: V) => unknown;
  }): Graph<V, E> {
    const { epred = (): boolean => true, vpred = (): boolean => true } = predicates;
    const edges = this.triplets.filter(
      (edge) => vpred(edge.srcId, edge.srcAttr) && vpred(edge.dstId, edge.dstAttr) && epred(edge),
    );
    return this.#rebuilt(
      this.vertices.filter(([id, attr]) => vpred(id, attr)),
      tuplesOf(edges),
    );
  }

  /** Merges the edges that have the same source and destination. */
  groupEdges(merge: (a: E, b: E) => E): Graph<V, E> {
    const keyed = this.edges.map(({ srcId, dstId, attr }): [[VertexId, VertexId], { attr: E }] => [
      [srcId, dstId],
      { attr },
    ]);
    const merged = keyed.reduceByKey((a, b) => ({ attr: merge(a.attr, b.attr) }));
    return this.#rebuilt(
      this.vertices,
      merged.map(([[src, dst], { attr }]): EdgeTuple<E> => [src, dst, attr]),
    );
  }

  /** Changes the vertices that `table` has a pair for. */
  joinVertices<U>(table: RDD<readonly [VertexId, U]>, map: (id: VertexId, attr: V, joined: U) => V): Graph<V, E> {
    return this.#joined(table, (id, attr, { values, present }, i) =>
      present[i] === 1 ? map(id, attr, values[i]) : attr,
    );
  }

  /** Changes all vertices. `joined` is null for those that `table` lacks. */
  outerJoinVertices<U, W extends Tupled>(
    table: RDD<readonly [VertexId, U]>,
    map: (id: VertexId, attr: V, joined: U | null) => W,
  ): Graph<W, E> {
    return this.#joined(table, (id, attr, { values, present }, i) =>
      map(id, attr, present[i] === 1 ? values[i] : null),
    );
  }

  /**
   * Sends messages along each edge, and merges those of each vertex that gets any.
   *
   * @example
   * graph.aggregateMessages<number>((edge) => edge.sendToDst(edge.srcAttr.age), (a, b) => Math.max(a, b));
   */
  aggregateMessages<M>(
    sendMsg: (context: EdgeContext<V, E, M>) => void,
    mergeMsg: (a: M, b: M) => M,
  ): RDD<[VertexId, M]> {
    return this.#pairs(
      exchange(this.#layout, this.#everyVertex(), { send: sendMsg, merge: mergeMsg, direction: 'Either' }),
    );
  }

  /** For every vertex, the vertices that its edges lead to (`Out`), come from (`In`), or both (`Either`). */
  collectNeighborIds(direction: Exclude<EdgeDirection, 'Both'>): RDD<[VertexId, VertexId[]]> {
    const found = this.aggregateMessages<VertexId[]>((edge) => {
      if (direction !== 'In') edge.sendToSrc([edge.dstId]);
      if (direction !== 'Out') edge.sendToDst([edge.srcId]);
    }, append);
    return this.outerJoinVertices(found, (_id, _attr, ids) => ids ?? []).vertices;
  }

  /**
   * Runs `vprog` on every vertex with `initialMsg`, and then in rounds on those that get a message.
   *
   * @example
   * const distances = await graph.pregel(
   *   Infinity,
   *   (id, known, offered) => Math.min(known, offered),
   *   (edge) => (edge.srcAttr + edge.attr < edge.dstAttr ? [[edge.dstId, edge.srcAttr + edge.attr]] : []),
   *   (a, b) => Math.min(a, b),
   * );
   */
  async pregel<M>(
    initialMsg: M,
    vprog: (id: VertexId, attr: V, message: M) => V,
    sendMsg: (triplet: EdgeTriplet<V, E>) => readonly (readonly [VertexId, NoInfer<M>])[],
    mergeMsg: (a: M, b: M) => M,
    { maxIterations = Infinity, activeDirection = 'Either', signal }: PregelOptions = {},
  ): Promise<Graph<V, E>> {
    if (!Object.hasOwn(EdgeDirection, activeDirection)) {
      throw new SparkError(
        'INVALID_PARAMETER_VALUE',
        `\`activeDirection\` must be In, Out, Either or Both, but is ${activeDirection}.`,
      );
    }
    const started = this.mapVertices((id, attr) => vprog(id, attr, initialMsg) as V & Tupled);
    const program = { receive: vprog, send: sendById(sendMsg), merge: mergeMsg, direction: activeDirection, signal };
    return this.#withVertices(
      await runPregel<V, E, M>(started.#layout, { ...program, limit: rounds('maxIterations', maxIterations) }),
    );
  }

  /** Ranks until none changes by more than `tol`. Each edge gets its share of its source's rank. */
  pageRank(tol: number, options?: PageRankOptions): Promise<Graph<number, number>> {
    return this.#ranked({ tolerance: tol }, undefined, options);
  }

  /** `pageRank`, where every jump leads to `src`. */
  personalizedPageRank(src: VertexId, tol: number, options?: PageRankOptions): Promise<Graph<number, number>> {
    return this.#ranked({ tolerance: tol }, src, options);
  }

  /** Ranks after a fixed number of rounds. */
  staticPageRank(numIter: number, options?: PageRankOptions): Promise<Graph<number, number>> {
    return this.#ranked({ rounds: numIter }, undefined, options);
  }

  staticPersonalizedPageRank(
    src: VertexId,
    numIter: number,
    options?: PageRankOptions,
  ): Promise<Graph<number, number>> {
    return this.#ranked({ rounds: numIter }, src, options);
  }

  /** Labels each vertex with the lowest id that it is connected to, whichever way the edges point. */
  async connectedComponents({
    maxIterations,
    signal,
  }: RunOptions & { maxIterations?: number } = {}): Promise<Graph<VertexId, E>> {
    if (maxIterations === undefined)
      return this.#withVertices(await connectedComponents(this.#layout.topology, { signal }));
    return this.#withVertices(
      await spreadLowestId(this.#withIds(), rounds('maxIterations', maxIterations), { signal }),
    );
  }

  /** Labels each vertex with the lowest id that it both reaches and is reached from. By default it runs to the end. */
  async stronglyConnectedComponents(numIter = Infinity, options: RunOptions = {}): Promise<Graph<VertexId, E>> {
    return this.#withVertices(await stronglyConnectedComponents(this.#layout, rounds('numIter', numIter), options));
  }

  /** For each vertex, the number of edges on the way to each landmark that it can reach. */
  async shortestPaths(
    landmarks: readonly VertexId[],
    options: RunOptions = {},
  ): Promise<Graph<Map<VertexId, number>, E>> {
    return this.#withVertices(await shortestPaths(this.#withIds(), landmarks.map(checkedId), options));
  }

  /** Finds communities: in each step, every vertex takes the commonest label among its neighbours. */
  async labelPropagation(maxSteps: number, options: RunOptions = {}): Promise<Graph<VertexId, E>> {
    return this.#withVertices(await propagateLabels(this.#withIds(), rounds('maxSteps', maxSteps), options));
  }

  /** The number of triangles at each vertex. Directions, loops and repeated edges do not count. */
  async triangleCount(options?: RunOptions): Promise<Graph<number, E>> {
    const pairs = this.edges
      .filter(({ srcId, dstId }) => srcId !== dstId)
      .map(({ srcId, dstId }): [VertexId, VertexId] => [Math.min(srcId, dstId), Math.max(srcId, dstId)]);
    const simple = Graph.fromEdgeTuples(pairs.distinct(), 0);
    const counts = simple.#withVertices(countTriangles(simple.#layout)).vertices;
    const counted = this.outerJoinVertices(counts, (_id, _attr, count) => count ?? 0);
    await counted.#layout.vertexValues.cache().count(options);
    return counted;
  }

  async #ranked(
    until: Ranking['until'],
    source: VertexId | undefined,
    { resetProb = 0.15, signal }: PageRankOptions = {},
  ): Promise<Graph<number, number>> {
    if ('rounds' in until) rounds('numIter', until.rounds);
    else checked('tol', until.tolerance, until.tolerance >= 0, 'at least 0');
    checked('resetProb', resetProb, resetProb >= 0 && resetProb <= 1, 'between 0 and 1');
    const { topology } = this.#layout;
    const { ranks, weights } = await rankVertices(topology, {
      until,
      resetProb,
      signal,
      source: source === undefined ? source : checkedId(source),
    });
    return new Graph({ topology, vertexValues: ranks, edgeValues: weights });
  }

  #everyVertex(): Blocks<Slots<V>> {
    return zipBlocks([this.#layout.vertexValues], (values) => allPresent(values));
  }

  #withIds(): Layout<VertexId, E> {
    return { ...this.#layout, vertexValues: zipBlocks([this.#layout.topology.vertices], ({ ids }) => ids) };
  }

  #withVertices<W>(vertexValues: Blocks<Values<W>>): Graph<W, E> {
    return new Graph({ ...this.#layout, vertexValues });
  }

  #rebuilt(vertices: RDD<[VertexId, V]>, edges: RDD<EdgeTuple<E>>): Graph<V, E> {
    return new Graph(layOut(vertices, edges, null as V));
  }

  #joined<U, W>(
    table: RDD<readonly [VertexId, U]>,
    map: (id: VertexId, attr: V, joined: Slots<U>, position: number) => W,
  ): Graph<W, E> {
    const { topology, vertexValues } = this.#layout;
    return this.#withVertices(
      zipBlocks([topology.vertices, vertexValues, topology.align(table)], ({ ids }, values, joined) =>
        tabulate(ids.length, (i) => map(ids[i], values[i], joined, i)),
      ),
    );
  }

  #pairs<T>(slots: Blocks<Slots<T>>): RDD<[VertexId, T]> {
    return zipBlocks([this.#layout.topology.vertices, slots], ({ ids }, found) => ({ ids, ...found })).flatMap(
      function* ({ ids, values, present }) {
        for (let i = 0; i < ids.length; i++) if (present[i] === 1) yield [ids[i], values[i]] as [VertexId, T];
      },
    );
  }
}
