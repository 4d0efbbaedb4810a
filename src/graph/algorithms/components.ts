/** Connected and strongly connected components, each labelled with its lowest vertex id. */
import type { RunOptions } from '../../engine/engine.ts';
import { allPresent, type EdgeBlock, type Slots, type Values } from '../blocks.ts';
import { iterate } from '../iterate.ts';
import type { Messaging } from '../messages.ts';
import { exchange, runPregel } from '../pregel.ts';
import { type Blocks, type Layout, type Topology, zipBlocks } from '../topology.ts';

/** For each vertex of a block, one that stands for all that the block's own edges connect it to. */
function localRoots({ ids, src, dst }: EdgeBlock): Int32Array {
  const parents = Int32Array.from(ids.keys());
  const rootOf = (start: number): number => {
    let vertex = start;
    while (parents[vertex] !== vertex) {
      parents[vertex] = parents[parents[vertex]];
      vertex = parents[vertex];
    }
    return vertex;
  };
  for (let edge = 0; edge < src.length; edge++) {
    const a = rootOf(src[edge]);
    const b = rootOf(dst[edge]);
    parents[Math.max(a, b)] = Math.min(a, b);
  }
  return parents.map((_, vertex) => rootOf(vertex));
}

function lowestInComponent(roots: Int32Array, labels: Values<number>): Slots<number> {
  const lowest = new Float64Array(roots.length).fill(Infinity);
  for (let i = 0; i < roots.length; i++) lowest[roots[i]] = Math.min(lowest[roots[i]], labels[i]);
  const lowered = { values: new Float64Array(roots.length), present: new Uint8Array(roots.length) };
  for (let i = 0; i < roots.length; i++) {
    lowered.values[i] = lowest[roots[i]];
    lowered.present[i] = lowest[roots[i]] < labels[i] ? 1 : 0;
  }
  return lowered;
}

/** A label crosses a whole partition in each round, so the rounds are few however long the paths are. */
export async function connectedComponents(topology: Topology, { signal }: RunOptions): Promise<Blocks<Values<number>>> {
  const roots = zipBlocks([topology.edges], localRoots).cacheReadOnly();
  const last = await iterate(
    zipBlocks([topology.vertices], ({ ids }) => allPresent<number>(ids)),
    {
      limit: Infinity,
      signal,
      busy: ({ present }) => present.includes(1),
      step: (labels) => {
        const lowered = zipBlocks([roots, topology.ship(labels)], (local, { values }) =>
          lowestInComponent(local, values),
        );
        return zipBlocks([labels, topology.deliver(lowered, (a, b) => Math.min(a, b))], ({ values }, inbox) => ({
          values: (values as Float64Array).map((label, i) => (inbox.present[i] === 1 ? inbox.values[i] : label)),
          present: inbox.present,
        }));
      },
    },
  );
  roots.unpersist();
  return zipBlocks([last], ({ values }) => values);
}

/** As in GraphX, a label moves one edge in each of at most `limit` rounds. */
export function spreadLowestId<E>(
  layout: Layout<number, E>,
  limit: number,
  { signal }: RunOptions,
): Promise<Blocks<Values<number>>> {
  const send: Messaging<number, E, number>['send'] = (edge) => {
    if (edge.srcAttr < edge.dstAttr) edge.sendToDst(edge.srcAttr);
    else if (edge.dstAttr < edge.srcAttr) edge.sendToSrc(edge.dstAttr);
  };
  return runPregel(layout, {
    limit,
    signal,
    direction: 'Either',
    send,
    merge: (a, b) => Math.min(a, b),
    receive: (_id, _old, label) => label,
  });
}

type Structure<E> = Omit<Layout<never, E>, 'vertexValues'>;

/** The labels so far. The vertices that are present have no component yet. */
type Open = Slots<number>;

const HAS_OUT = 1;
const HAS_IN = 2;

/** A vertex with no edge in, or none out, among the open ones is a component of its own. */
async function trim<E>(graph: Structure<E>, start: Blocks<Open>, { signal }: RunOptions): Promise<Blocks<Open>> {
  const send: Messaging<number, E, number>['send'] = (edge) => {
    edge.sendToSrc(HAS_OUT);
    edge.sendToDst(HAS_IN);
  };
  return iterate(
    zipBlocks([start], (open) => ({ ...open, shrunk: true })),
    {
      limit: Infinity,
      signal,
      busy: ({ shrunk }) => shrunk,
      step: (state) =>
        zipBlocks(
          [state, exchange<number, E, number>(graph, state, { send, merge: (a, b) => a | b, direction: 'Both' })],
          (old, inbox) => {
            const present = old.present.map((_, i) => Number(inbox.values[i] === HAS_OUT + HAS_IN));
            return { values: old.values, present, shrunk: present.some((open, i) => open !== old.present[i]) };
          },
        ),
    },
  );
}

/** Colours each open vertex by the lowest id that reaches it. Those that also reach that vertex are its component. */
async function peel<E>(graph: Structure<E>, open: Blocks<Open>, { signal }: RunOptions): Promise<Blocks<Open>> {
  const { vertices } = graph.topology;
  const common = { limit: Infinity, signal, merge: (a: number, b: number): number => Math.min(a, b) };
  // NaN compares with nothing, which keeps the closed vertices out.
  const ids = zipBlocks([vertices, open], (block, { present }) =>
    block.ids.map((id, i) => (present[i] === 1 ? id : Number.NaN)),
  );
  const colours = await runPregel<number, E, number>(
    { ...graph, vertexValues: ids },
    {
      ...common,
      direction: 'Out',
      send: (edge) => edge.srcAttr < edge.dstAttr && edge.sendToDst(edge.srcAttr),
      receive: (_id, _old, colour) => colour,
    },
  );
  const roots = zipBlocks([vertices, colours], (block, values) =>
    Array.from(block.ids, (id, i) => ({ colour: values[i], reached: id === values[i] })),
  );
  const marked = await runPregel<{ colour: number; reached: boolean }, E, number>(
    { ...graph, vertexValues: roots },
    {
      ...common,
      direction: 'In',
      send: (edge) =>
        edge.dstAttr.reached &&
        !edge.srcAttr.reached &&
        edge.srcAttr.colour === edge.dstAttr.colour &&
        edge.sendToSrc(1),
      receive: (_id, { colour }) => ({ colour, reached: true }),
    },
  );
  return zipBlocks([open, marked], ({ values, present }, marks) => ({
    values: (values as Float64Array).map((label, i) => (marks[i].reached ? marks[i].colour : label)),
    present: present.map((stillOpen, i) => (marks[i].reached ? 0 : stillOpen)),
  }));
}

/** As in GraphX, `rounds` counts one more than the peelings, and a vertex that none reached keeps its own id. */
export async function stronglyConnectedComponents<E>(
  graph: Structure<E>,
  rounds: number,
  options: RunOptions,
): Promise<Blocks<Values<number>>> {
  let open = zipBlocks([graph.topology.vertices], ({ ids }) => allPresent<number>(ids));
  for (let round = 1; round < rounds; round++) {
    open = await trim(graph, open, options);
    if (await open.filter(({ present }) => present.includes(1)).isEmpty(options)) break;
    open = (await peel(graph, open, options)).localCheckpoint();
  }
  return zipBlocks([open], ({ values }) => values);
}
