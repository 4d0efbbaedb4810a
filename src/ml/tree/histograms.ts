/** The pass over the data that grows trees: label statistics by open node, candidate feature and bin. */
import { mix } from '../../executor/keys/hash.ts';
import type { BinnedBlock } from './bins.ts';
import { type Ensemble, residualsOf } from './residuals.ts';
import { followRoute } from './routes.ts';

/** How often each row counts for a tree. */
export interface Bagging {
  readonly rate: number;
  readonly withReplacement: boolean;
}

/** A bin has the weight of each class, or of its labels' powers 0, 1 and 2. Weighted rows are counted after those. */
export interface Statistics {
  /** 0 for regression. */
  readonly classes: number;
  readonly weighted: boolean;
}

export interface Pass extends Statistics, Bagging {
  /** The trees. An open leaf's number is its place among the nodes of this pass, and any other's is negative. */
  readonly code: Int32Array;
  readonly roots: Int32Array;
  readonly seeds: Int32Array;
  /** `candidates` features for each node. */
  readonly features: Int32Array;
  readonly candidates: number;
  readonly bins: number;
  readonly ensemble?: Ensemble;
}

export function statisticsWidth({ classes, weighted }: Statistics): number {
  return (classes || 3) + Number(weighted);
}

const DRAW_BITS = 16;

/** A row's count by the top bits of its hash: from the Poisson distribution, or 0 or 1. No count need be stored. */
function countTable({ rate, withReplacement }: Bagging): Uint8Array {
  const table = new Uint8Array(2 ** DRAW_BITS);
  if (!withReplacement) return table.fill(1, 0, Math.ceil(rate * table.length));
  let chance = Math.exp(-rate);
  for (let count = 1, below = chance; below * table.length < table.length - 1; count++) {
    table.fill(count, Math.round(below * table.length));
    chance *= rate / count;
    below += chance;
  }
  return table;
}

/** Lists the rows that count for a tree, without a branch, and gives their number. */
function drawRows(rows: number, seed: number, table: Uint8Array, drawn: Int32Array, counts: Uint8Array): number {
  let length = 0;
  for (let row = 0; row < rows; row++) {
    const count = table[mix(seed, row) >>> (32 - DRAW_BITS)];
    drawn[length] = row;
    counts[length] = count;
    length += Number(count > 0);
  }
  return length;
}

function addBlock(block: BinnedBlock, pass: Pass, table: Uint8Array, totals: Float64Array): void {
  const { code, roots, seeds, features, candidates, classes, ensemble } = pass;
  const { rows, size, bins, weights } = block;
  const labels = ensemble ? residualsOf(block, ensemble) : block.labels;
  const width = statisticsWidth(pass);
  const stride = pass.bins * width;
  const drawn = new Int32Array(rows);
  const counts = new Uint8Array(rows);
  for (let tree = 0; tree < roots.length; tree++) {
    const length = drawRows(rows, mix(seeds[tree], block.key), table, drawn, counts);
    for (let i = 0; i < length; i++) {
      const row = drawn[i];
      const base = row * size;
      const node = followRoute(code, roots[tree], bins, base);
      if (node < 0) continue;
      const weight = weights === null ? counts[i] : counts[i] * weights[row];
      const label = labels[row];
      const first = classes > 0 ? label | 0 : 0;
      for (let slot = node * candidates, end = slot + candidates; slot < end; slot++) {
        const at = slot * stride + bins[base + features[slot]] * width;
        totals[at + first] += weight;
        if (weights !== null) totals[at + width - 1] += counts[i];
        if (classes > 0) continue;
        totals[at + 1] += weight * label;
        totals[at + 2] += weight * label * label;
      }
    }
  }
}

export function sumHistograms(blocks: Iterable<BinnedBlock>, pass: Pass): Float64Array {
  const totals = new Float64Array(pass.features.length * pass.bins * statisticsWidth(pass));
  const table = countTable(pass);
  for (const block of blocks) addBlock(block, pass, table, totals);
  return totals;
}
