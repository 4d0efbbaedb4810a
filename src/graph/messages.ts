/** Users' functions over edges and the vertices at their ends. */
import { SparkError } from '../core/errors.ts';
import { type EdgeBlock, pack, type Slots, type Values, type VertexId } from './blocks.ts';

export interface Edge<E> {
  readonly srcId: VertexId;
  readonly dstId: VertexId;
  readonly attr: E;
}

export interface EdgeTriplet<V, E> extends Edge<E> {
  readonly srcAttr: V;
  readonly dstAttr: V;
}

/** A triplet that can send messages. It is valid only during the call that it is passed to. */
export interface EdgeContext<V, E, M> extends EdgeTriplet<V, E> {
  sendToSrc(message: M): void;
  sendToDst(message: M): void;
}

/** Which ends of an edge count: `Out` is the source, `In` the destination. */
export const EdgeDirection = { In: 'In', Out: 'Out', Either: 'Either', Both: 'Both' } as const;
export type EdgeDirection = keyof typeof EdgeDirection;

export function edgeAt<E>({ ids, src, dst }: EdgeBlock, attrs: Values<E>, edge: number): Edge<E> {
  return { srcId: ids[src[edge]], dstId: ids[dst[edge]], attr: attrs[edge] };
}

export function tripletAt<V, E>(
  { ids, src, dst }: EdgeBlock,
  vertices: Values<V>,
  attrs: Values<E>,
  edge: number,
): EdgeTriplet<V, E> {
  const [from, to] = [src[edge], dst[edge]];
  return { srcId: ids[from], dstId: ids[to], attr: attrs[edge], srcAttr: vertices[from], dstAttr: vertices[to] };
}

/** For each direction, whether an edge is active when neither end, its source, its destination, or both are. */
const ACTIVE: Readonly<Record<EdgeDirection, readonly boolean[]>> = {
  Out: [false, true, false, true],
  In: [false, false, true, true],
  Either: [false, true, true, true],
  Both: [false, false, false, true],
};

export interface Messaging<V, E, M> {
  readonly send: (context: EdgeContext<V, E, M>) => void;
  readonly merge: (a: M, b: M) => M;
  readonly direction: EdgeDirection;
}

/** Calls `send` for each active edge of a block, and merges the messages for each vertex. */
export function sendMessages<V, E, M>(
  block: EdgeBlock,
  vertices: Slots<V>,
  attrs: Values<E>,
  { send, merge, direction }: Messaging<V, E, M>,
): Slots<M> {
  const { ids, src, dst } = block;
  const active = ACTIVE[direction];
  const values = new Array<M>(ids.length).fill(0 as M);
  const present = new Uint8Array(ids.length);
  const post = (vertex: number, message: M): void => {
    values[vertex] = present[vertex] === 1 ? merge(values[vertex], message) : message;
    present[vertex] = 1;
  };
  let edge = 0;
  const sendToSrc = (message: M): void => post(src[edge], message);
  const sendToDst = (message: M): void => post(dst[edge], message);
  for (; edge < src.length; edge++) {
    const from = src[edge];
    const to = dst[edge];
    if (!active[vertices.present[from] + 2 * vertices.present[to]]) continue;
    const srcAttr = vertices.values[from];
    send({
      srcId: ids[from],
      dstId: ids[to],
      attr: attrs[edge],
      srcAttr,
      dstAttr: vertices.values[to],
      sendToSrc,
      sendToDst,
    });
  }
  return { values: pack(values), present };
}

/** Pregel's way of sending, by vertex id. */
export function sendById<V, E, M>(
  messagesOf: (triplet: EdgeTriplet<V, E>) => Iterable<readonly [VertexId, M]>,
): Messaging<V, E, M>['send'] {
  return (context) => {
    for (const [id, message] of messagesOf(context)) {
      if (id === context.srcId) context.sendToSrc(message);
      else if (id === context.dstId) context.sendToDst(message);
      else
        throw new SparkError(
          'INVALID_VERTEX_ID',
          `The edge from ${context.srcId} to ${context.dstId} cannot send a message to ${id}.`,
        );
    }
  };
}
