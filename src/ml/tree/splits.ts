/** The best split of a node, from its histograms. */
import { addInto, argmax, range, shares } from '../linalg/arrays.ts';
import type { Binning } from './bins.ts';
import { type Statistics, statisticsWidth } from './histograms.ts';
import type { Split, TreeNode } from './node.ts';

export interface SplitRules extends Statistics {
  readonly impurity: 'gini' | 'entropy' | 'variance';
  readonly minInstancesPerNode: number;
  readonly minWeight: number;
  readonly minInfoGain: number;
  readonly maxBins: number;
}

export interface Choice {
  readonly split: Split;
  readonly left: Float64Array;
  readonly right: Float64Array;
}

function weightOf(stats: Float64Array, { classes }: Statistics): number {
  let weight = stats[0];
  for (let k = 1; k < classes; k++) weight += stats[k];
  return weight;
}

export function impurityOf(stats: Float64Array, rules: SplitRules): number {
  const weight = weightOf(stats, rules);
  if (weight === 0) return 0;
  if (rules.impurity === 'variance') return (stats[2] - (stats[1] * stats[1]) / weight) / weight;
  const isGini = rules.impurity === 'gini';
  let impurity = isGini ? 1 : 0;
  for (let k = 0; k < rules.classes; k++) {
    const share = stats[k] / weight;
    if (share > 0) impurity -= share * (isGini ? share : Math.log(share) / Math.LN2);
  }
  return impurity;
}

export function leafOf(stats: Float64Array, rules: Statistics): TreeNode {
  const weight = weightOf(stats, rules);
  const byClass = stats.subarray(0, rules.classes);
  const prediction = rules.classes > 0 ? argmax(byClass) : stats[1] / (weight || 1);
  return { prediction, weight, distribution: shares(byClass) };
}

/** Weighs the splits of one node, and keeps the first of the best. */
export class SplitSearch {
  readonly total: Float64Array;
  best: Choice | undefined;
  readonly #rules: SplitRules;
  readonly #binning: Binning;
  readonly #impurity: number;
  readonly #left: Float64Array;
  readonly #right: Float64Array;

  /** Every feature's histogram adds up to the same, so any will do. */
  constructor(rules: SplitRules, binning: Binning, anyHistogram: Float64Array) {
    this.#rules = rules;
    this.#binning = binning;
    [this.total, this.#left, this.#right] = range(3).map(() => new Float64Array(statisticsWidth(rules)));
    for (let bin = 0; bin < binning.bins; bin++) this.#addBin(this.total, anyHistogram, bin);
    this.#impurity = impurityOf(this.total, rules);
  }

  consider(feature: number, histogram: Float64Array): void {
    const categories = this.#binning.categories[feature];
    const { classes, maxBins } = this.#rules;
    this.#left.fill(0);
    if (categories === 0) this.#byThreshold(feature, histogram);
    else if (classes > 2 && categories <= Math.log2(maxBins / 2 + 1) + 1)
      this.#bySubset(feature, histogram, categories);
    else this.#byRank(feature, histogram, categories);
  }

  #byThreshold(feature: number, histogram: Float64Array): void {
    const thresholds = this.#binning.thresholds[feature];
    for (let bin = 0; bin < thresholds.length; bin++) {
      this.#addBin(this.#left, histogram, bin);
      const gain = this.#improvement();
      if (gain > 0) this.#keep({ feature, bin, threshold: thresholds[bin], gain });
    }
  }

  /** With several classes no order of the categories holds the best split, so a few are tried in every grouping. */
  #bySubset(feature: number, histogram: Float64Array, count: number): void {
    for (let subset = 1; subset < 2 ** (count - 1); subset++) {
      const categories = range(count).filter((category) => (subset >> category) & 1);
      this.#left.fill(0);
      for (const category of categories) this.#addBin(this.#left, histogram, category);
      const gain = this.#improvement();
      if (gain > 0) this.#keep({ feature, bin: 0, threshold: 0, categories, gain });
    }
  }

  /** Puts the categories in Spark's order, and cuts that. */
  #byRank(feature: number, histogram: Float64Array, count: number): void {
    const rules = this.#rules;
    const width = this.total.length;
    const ranks = range(count).map((category) => {
      const stats = histogram.subarray(category * width, (category + 1) * width);
      if (weightOf(stats, rules) === 0) return Number.MAX_VALUE;
      if (rules.classes > 2) return impurityOf(stats, rules);
      return rules.classes > 0 ? stats[1] : stats[1] / stats[0];
    });
    const order = range(count).sort((a, b) => ranks[a] - ranks[b]);
    for (let taken = 1; taken < count; taken++) {
      this.#addBin(this.#left, histogram, order[taken - 1]);
      const gain = this.#improvement();
      if (gain > 0) this.#keep({ feature, bin: 0, threshold: 0, categories: order.slice(0, taken), gain });
    }
  }

  #addBin(stats: Float64Array, histogram: Float64Array, bin: number): void {
    for (let i = 0; i < stats.length; i++) stats[i] += histogram[bin * stats.length + i];
  }

  /** The gain of sending `left` to the left, if that is allowed and the best so far, or else 0. */
  #improvement(): number {
    const rules = this.#rules;
    const left = this.#left;
    const right = this.#right;
    right.set(this.total);
    addInto(right, left, -1);
    const leftWeight = weightOf(left, rules);
    const rightWeight = weightOf(right, rules);
    const lighter = Math.min(leftWeight, rightWeight);
    const fewer = rules.weighted ? Math.min(left[left.length - 1], right[right.length - 1]) : lighter;
    if (fewer < rules.minInstancesPerNode || lighter < rules.minWeight) return 0;
    const weight = leftWeight + rightWeight;
    const gain =
      this.#impurity -
      (leftWeight / weight) * impurityOf(left, rules) -
      (rightWeight / weight) * impurityOf(right, rules);
    return gain >= rules.minInfoGain && gain > (this.best?.split.gain ?? 0) ? gain : 0;
  }

  #keep(split: Split): void {
    this.best = { split, left: this.#left.slice(), right: this.#right.slice() };
  }
}
