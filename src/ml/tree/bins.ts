/** Trees split between bins. Each feature is cut at the quantiles of a sample, and each value replaced by its bin. */
import { mix } from '../../executor/keys/hash.ts';
import { seededRandom } from '../../executor/random.ts';
import { invalidValue } from '../errors.ts';
import { range, sum } from '../linalg/arrays.ts';
import { categoricalFeatures } from '../pipeline/attributes.ts';
import { addRow, type Block, forEachStored, weightAt } from '../training/block.ts';
import type { Blocks } from '../training/blocks.ts';
import type { Examples } from '../training/examples.ts';

export interface Binning {
  /** For each continuous feature, the values between its bins. */
  readonly thresholds: readonly (readonly number[])[];
  /** For each feature its number of categories, which are its bins, or 0. */
  readonly categories: readonly number[];
  /** The most bins that a feature may have. */
  readonly bins: number;
}

export interface BinnedBlock extends Pick<Block, 'rows' | 'size' | 'labels' | 'weights'> {
  /** By row. */
  readonly bins: Uint8Array | Uint16Array;
  /** Makes the random draws for this block differ from those for others. */
  readonly key: number;
}

/** The sampled values other than 0 of each feature, with their weights. */
interface Sample {
  readonly values: Float64Array[];
  readonly weights: Float64Array[];
  readonly rows: number;
  readonly weight: number;
}

const LEAST_SAMPLE = 10_000;

function drawSample(blocks: Iterable<Block>, how: { share: number; seed: number; size: number }, at: number): Sample {
  const random = seededRandom(how.seed, at);
  const [values, weights] = [0, 1].map(() => range(how.size).map((): number[] => []));
  let rows = 0;
  let weight = 0;
  for (const block of blocks) {
    for (let row = 0; row < block.rows; row++) {
      if (random() >= how.share) continue;
      const own = weightAt(block, row);
      rows++;
      weight += own;
      forEachStored(block, row, (j, value) => value !== 0 && values[j].push(value) && weights[j].push(own));
    }
  }
  const packed = (lists: number[][]): Float64Array[] => lists.map((list) => new Float64Array(list));
  return { values: packed(values), weights: packed(weights), rows, weight };
}

function weightsByValue(samples: readonly Sample[], feature: number): Map<number, number> {
  const totals = new Map<number, number>();
  const add = (value: number, weight: number): unknown => totals.set(value, (totals.get(value) ?? 0) + weight);
  for (const { values, weights, rows, weight } of samples) {
    for (const [i, value] of values[feature].entries()) add(value, weights[feature][i]);
    if (values[feature].length < rows) add(0, weight - sum(weights[feature]));
  }
  return totals;
}

/** Spark's rule: a threshold lies midway between two values, where the running weight is nearest to its next target. */
function thresholdsOf(totals: Map<number, number>, bins: number): number[] {
  const values = Float64Array.from(totals.keys()).sort();
  const stride = sum([...totals.values()]) / bins;
  const thresholds: number[] = [];
  let running = totals.get(values[0]) ?? 0;
  for (let i = 1, target = stride; i < values.length && thresholds.length < bins - 1; i++) {
    const before = running;
    running += totals.get(values[i])!;
    if (values.length > bins && Math.abs(before - target) >= Math.abs(running - target)) continue;
    thresholds.push((values[i - 1] + values[i]) / 2);
    target += stride;
  }
  return thresholds;
}

export async function findBins(examples: Examples, maxBins: number, seed: number): Promise<Binning> {
  const { blocks, rows, size, featuresField } = examples;
  const categories = new Array<number>(size).fill(0);
  for (const [index, count] of categoricalFeatures(featuresField)) {
    const problem = `has ${count} categories in feature ${index}`;
    if (count > maxBins) throw invalidValue(featuresField.name, problem, `Raise maxBins to ${count}, or drop it`);
    categories[index] = count;
  }
  const share = Math.max(maxBins ** 2, LEAST_SAMPLE) / rows;
  const samples = await blocks.collect(drawSample, { share, seed, size });
  const thresholds = categories.map((count, j) =>
    count > 0 ? [] : thresholdsOf(weightsByValue(samples, j), Math.min(maxBins, rows)),
  );
  const bins = categories.reduce((most, count, j) => Math.max(most, count, thresholds[j].length + 1), 1);
  return { thresholds, categories, bins };
}

interface Lookup {
  readonly column: string;
  readonly categories: Int32Array;
  /** For each feature `width` thresholds, filled up with infinity. The width is a power of two. */
  readonly table: Float64Array;
  readonly width: number;
}

function binBlock(block: Block, { column, categories, table, width }: Lookup): BinnedBlock['bins'] {
  const { rows, size } = block;
  const bins = width <= 256 ? new Uint8Array(rows * size) : new Uint16Array(rows * size);
  const values = new Float64Array(size);
  for (let row = 0; row < rows; row++) {
    addRow(block, row, 1, values, 0);
    for (let j = 0; j < size; j++) {
      const value = values[j];
      values[j] = 0;
      let bin = 0;
      // A binary search with no branch, since these comparisons cannot be predicted.
      for (let step = width >> 1; step > 0; step >>= 1)
        bin += step & -Number(table[j * width + bin + step - 1] < value);
      if (categories[j] > 0) bin = checkedCategory(column, j, value, categories[j]);
      bins[row * size + j] = bin;
    }
  }
  return bins;
}

function checkedCategory(column: string, feature: number, value: number, count: number): number {
  if (Number.isInteger(value) && value >= 0 && value < count) return value;
  const problem = `holds ${value} in feature ${feature}, whose categories run from 0 to ${count - 1}`;
  throw invalidValue(column, problem, 'Number them with StringIndexer');
}

function* binBlocks(blocks: Iterable<Block>, lookup: Lookup, partition: number): Iterable<BinnedBlock> {
  let position = 0;
  for (const block of blocks) {
    const { rows, size, labels, weights } = block;
    yield { rows, size, labels, weights, bins: binBlock(block, lookup), key: mix(mix(0, partition), position++) };
  }
}

export function binned({ blocks, size, featuresField }: Examples, binning: Binning): Blocks<BinnedBlock> {
  const width = 2 ** Math.ceil(Math.log2(binning.bins));
  const table = new Float64Array(size * width).fill(Infinity);
  for (const [j, thresholds] of binning.thresholds.entries()) table.set(thresholds, j * width);
  const categories = Int32Array.from(binning.categories);
  return blocks.map(binBlocks, { column: featuresField.name, categories, table, width });
}
