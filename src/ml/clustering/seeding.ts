/** The first centres: random rows, or k-means|| (Bahmani and others, 2012). */
import { seededRandom } from '../../executor/random.ts';
import { sum } from '../linalg/arrays.ts';
import { type Block, blockOf, denseRow, weightAt } from '../training/block.ts';
import type { Blocks } from '../training/blocks.ts';
import { Centers, type Clusters, clustersOf, squaredDistance, sumClusters } from './nearest.ts';

interface Draw {
  readonly count: number;
  readonly seed: number;
  readonly round: number;
  /** Rows are drawn in proportion to their squared distance from these, or with none by their weight alone. */
  readonly centers: readonly Float64Array[];
}

type Drawn = readonly [key: number, point: Float64Array];

function smallest(drawn: Drawn[], count: number): Drawn[] {
  return drawn.sort((a, b) => a[0] - b[0]).slice(0, count);
}

/** Each row waits an exponential time at the rate of its chance, and the first to arrive are taken: one pass does it. */
function drawRows(blocks: Iterable<Block>, { count, seed, round, centers }: Draw, partition: number): Drawn[] {
  const random = seededRandom(seed, partition * 1024 + round);
  const known = centers.length > 0 ? new Centers(centers) : undefined;
  let drawn: Drawn[] = [];
  let bar = Infinity;
  for (const block of blocks) {
    for (let row = 0; row < block.rows; row++) {
      known?.nearest(block, row);
      const chance = weightAt(block, row) * (known?.distance ?? 1);
      const uniform = random();
      // The wait is never shorter than this, which spares nearly every logarithm.
      if (uniform >= bar * chance) continue;
      const key = -Math.log1p(-uniform) / chance;
      if (key >= bar || drawn.push([key, denseRow(block, row)]) < 2 * count) continue;
      drawn = smallest(drawn, count);
      bar = drawn[count - 1][0];
    }
  }
  return smallest(drawn, count);
}

async function draw(blocks: Blocks<Block>, how: Draw): Promise<Float64Array[]> {
  const drawn = smallest((await blocks.collect(drawRows, how)).flat(), how.count);
  return [...new Map(drawn.map(([, point]) => [point.join(), point])).values()];
}

export function randomCenters(blocks: Blocks<Block>, k: number, seed: number): Promise<Float64Array[]> {
  return draw(blocks, { count: k, seed, round: 0, centers: [] });
}

function pick(chances: Float64Array, random: () => number): number {
  let left = random() * sum(chances);
  for (const [i, chance] of chances.entries()) {
    left -= chance;
    if (left < 0) return i;
  }
  return 0;
}

const LOCAL_ITERATIONS = 30;
const LOCAL_TRIES = 10;
/** Bounds the arithmetic of the tries, which the driver does alone. */
const LOCAL_BUDGET = 1e7;

/** k-means++ and Lloyd's algorithm on a few weighted points. */
function clusterLocally(points: Float64Array[], weights: Float64Array, k: number, random: () => number): Clusters {
  let centers = [points[pick(weights, random)]];
  let chances = new Float64Array(points.length).fill(Infinity);
  while (centers.length < k) {
    chances = chances.map((chance, i) => Math.min(chance, weights[i] * squaredDistance(points[i], centers.at(-1)!)));
    centers.push(points[pick(chances, random)]);
  }
  const block = blockOf(points, weights);
  for (let i = 0, cost = Infinity; ; i++) {
    const clusters = clustersOf(centers, sumClusters([block], centers));
    if (clusters.cost >= cost || i === LOCAL_ITERATIONS) return clusters;
    ({ means: centers, cost } = clusters);
  }
}

export async function parallelCenters(
  blocks: Blocks<Block>,
  k: number,
  seed: number,
  steps: number,
): Promise<Float64Array[]> {
  let points = await randomCenters(blocks, 1, seed);
  for (let round = 1; round <= steps; round++) {
    points = [...points, ...(await draw(blocks, { count: 2 * k, seed, round, centers: points }))];
  }
  if (points.length <= k) return points;
  const { weights } = clustersOf(points, await blocks.sum(sumClusters, points));
  const random = seededRandom(seed, -1);
  const length = Math.min(LOCAL_TRIES, Math.ceil(LOCAL_BUDGET / (points.length * k * points[0].length)));
  const tries = Array.from({ length }, () => clusterLocally(points, weights, k, random));
  return tries.reduce((best, each) => (each.cost < best.cost ? each : best)).means;
}
