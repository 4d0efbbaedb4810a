/** PageRank as GraphX computes it: the ranks add up to the number of vertices, or to 1 when personalised. */
import { SparkError } from '../../core/errors.ts';
import type { RunOptions } from '../../engine/engine.ts';
import { allPresent, type EdgeBlock, type Slots, type Values, type VertexId } from '../blocks.ts';
import { iterate } from '../iterate.ts';
import { type Blocks, type Topology, zipBlocks } from '../topology.ts';
import { degreeSlots } from './degrees.ts';

export interface Ranking extends RunOptions {
  readonly resetProb: number;
  readonly source?: VertexId;
  /** A fixed number of rounds, or rounds until no rank changes by more than `tolerance`. */
  readonly until: { readonly rounds: number } | { readonly tolerance: number };
}

interface State {
  readonly ranks: Float64Array;
  /** What each vertex passes along each of its edges in the next round. */
  readonly shares: Float64Array;
}

function spread({ src, dst }: EdgeBlock, shares: Values<number>): Slots<number> {
  const sums = new Float64Array(shares.length);
  for (let edge = 0; edge < src.length; edge++) sums[dst[edge]] += shares[src[edge]];
  return allPresent(sums);
}

/** With a tolerance only the change of a rank is passed on, and only while it is large enough. */
function advance(ranks: Float64Array, passed: Float64Array, degrees: Values<number>, tolerance: number): State {
  const shares = new Float64Array(ranks.length);
  for (let i = 0; i < shares.length; i++)
    if (degrees[i] > 0 && passed[i] > tolerance) shares[i] = passed[i] / degrees[i];
  return { ranks, shares };
}

export async function rankVertices(
  topology: Topology,
  { resetProb, source, until, signal }: Ranking,
): Promise<{ ranks: Blocks<Values<number>>; weights: Blocks<Values<number>> }> {
  const fixed = 'rounds' in until;
  const tolerance = fixed ? 0 : until.tolerance;
  const degrees = degreeSlots(topology, 'Out').cacheReadOnly();
  const start = zipBlocks([topology.vertices, degrees], ({ ids }, { values }) => {
    const ranks =
      source === undefined ? ids.map(() => (fixed ? 1 : resetProb)) : ids.map((id) => Number(id === source));
    return advance(ranks, ranks, values, tolerance);
  });
  const step = (state: Blocks<State>): Blocks<State> => {
    const shipped = topology.ship(zipBlocks([state], ({ shares }) => allPresent<number>(shares)));
    const sums = topology.deliver(
      zipBlocks([topology.edges, shipped], (block, { values }) => spread(block, values)),
      (a, b) => a + b,
    );
    return zipBlocks([topology.vertices, degrees, state, sums], ({ ids }, { values }, old, received) => {
      const [ranks, changes] = [new Float64Array(ids.length), new Float64Array(ids.length)];
      for (let i = 0; i < ids.length; i++) {
        changes[i] = (1 - resetProb) * received.values[i];
        ranks[i] = changes[i] + (fixed ? (source === undefined || ids[i] === source ? resetProb : 0) : old.ranks[i]);
      }
      return advance(ranks, fixed ? ranks : changes, values, tolerance);
    });
  };
  const busy = ({ shares }: State): boolean => fixed || shares.some((share) => share > 0);
  const last = await iterate(start, { limit: fixed ? until.rounds : Infinity, step, busy, signal });

  const totals = await last.map(({ ranks }) => [ranks.reduce((a, b) => a + b, 0), ranks.length]).collect({ signal });
  const [sum, count] = [0, 1].map((i) => totals.reduce((all, part) => all + part[i], 0));
  if (source !== undefined && sum === 0)
    throw new SparkError('INVALID_VERTEX_ID', `The graph has no vertex ${source}.`);
  const scale = (source === undefined ? count : 1) / sum;
  return {
    ranks: zipBlocks([last], ({ ranks }) => ranks.map((rank) => rank * scale)),
    weights: zipBlocks([topology.edges, topology.ship(degrees)], ({ src }, { values }) =>
      Float64Array.from(src, (vertex) => 1 / values[vertex]),
    ),
  };
}
