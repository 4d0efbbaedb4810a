import type { DataFrame } from '../../api/dataframe/dataframe.ts';
import type { RunOptions } from '../../engine/engine.ts';
import { invalidValue } from '../errors.ts';
import { choice, FEATURES } from '../pipeline/params.ts';
import { frameArgument } from '../pipeline/transformer.ts';
import { addRow, type Block, dotRow, squaredNorm, weightAt } from '../training/block.ts';
import { withExamples } from '../training/examples.ts';
import { evaluator } from './evaluator.ts';

const PARAMS = { ...FEATURES, metricName: choice('silhouette'), distanceMeasure: choice('squaredEuclidean', 'cosine') };

/** Between vectors of length 1 the squared distance is twice the cosine distance, and the silhouette is a ratio. */
interface Space {
  readonly clusters: readonly number[];
  readonly size: number;
  readonly cosine: boolean;
}

function distinctLabels(blocks: Iterable<Block>): number[] {
  const labels = new Set<number>();
  for (const block of blocks) for (const label of block.labels) labels.add(label);
  return [...labels];
}

/** Visits each row with its cluster, the factor that puts it in the space, and its squared length there. */
function forEachPoint(
  blocks: Iterable<Block>,
  { clusters, cosine }: Space,
  visit: (block: Block, row: number, cluster: number, scale: number, length: number) => void,
): void {
  const positions = new Map(clusters.map((label, position) => [label, position]));
  for (const block of blocks) {
    for (let row = 0; row < block.rows; row++) {
      const length = squaredNorm(block, row);
      const scale = cosine && length > 0 ? 1 / Math.sqrt(length) : 1;
      visit(block, row, positions.get(block.labels[row])!, scale, cosine ? 1 : length);
    }
  }
}

/** For each cluster: the sum of its rows, of their squared lengths, and of their weights. */
function sumByCluster(blocks: Iterable<Block>, space: Space): Float64Array {
  const { size } = space;
  const totals = new Float64Array(space.clusters.length * (size + 2));
  forEachPoint(blocks, space, (block, row, cluster, scale, length) => {
    const weight = weightAt(block, row);
    const start = cluster * (size + 2);
    addRow(block, row, weight * scale, totals, start);
    totals[start + size] += weight * length;
    totals[start + size + 1] += weight;
  });
  return totals;
}

function sumSilhouettes(blocks: Iterable<Block>, [space, totals]: readonly [Space, Float64Array]): Float64Array {
  const { size, clusters } = space;
  let sum = 0;
  forEachPoint(blocks, space, (block, row, own, scale, length) => {
    const weight = weightAt(block, row);
    const ownWeight = totals[own * (size + 2) + size + 1];
    if (ownWeight === weight) return;
    let within = 0;
    let between = Infinity;
    for (let cluster = 0; cluster < clusters.length; cluster++) {
      const start = cluster * (size + 2);
      const mean =
        length + (totals[start + size] - 2 * scale * dotRow(block, row, totals, start)) / totals[start + size + 1];
      if (cluster === own) within = (mean * ownWeight) / (ownWeight - weight);
      else if (mean < between) between = mean;
    }
    sum += weight * ((between - within) / Math.max(between, within) || 0);
  });
  return Float64Array.of(sum);
}

/** The mean silhouette of a clustering, from -1 to 1: `new ClusteringEvaluator()`. */
export class ClusteringEvaluator extends evaluator(PARAMS) {
  async evaluate(dataset: DataFrame, options: RunOptions = {}): Promise<number> {
    const { predictionCol: labelCol, distanceMeasure } = this.params;
    return withExamples(frameArgument(dataset), { ...this.params, labelCol }, options, async (examples) => {
      const { blocks, size, weight } = examples;
      const clusters = [...new Set((await blocks.collect(distinctLabels, undefined)).flat())];
      if (clusters.length < 2) throw invalidValue(labelCol, 'holds only one cluster', 'A silhouette needs two or more');
      const space = { clusters, size, cosine: distanceMeasure === 'cosine' };
      const [sum] = await blocks.sum(sumSilhouettes, [space, await blocks.sum(sumByCluster, space)] as const);
      return sum / weight;
    });
  }
}
