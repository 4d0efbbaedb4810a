import type { Vector } from '../../core/values/vectors.ts';
import { shares, sigmoid } from '../linalg/arrays.ts';
import { CLASSIFIER, choice } from '../pipeline/params.ts';
import { classificationModel, predictionModel, type Scoring } from '../pipeline/predictor.ts';
import { inspectable } from './inspection.ts';
import { leafFor } from './node.ts';
import { BOOSTING, FOREST, TREE, type Trees } from './training.ts';

const BY_CLASS = { ...CLASSIFIER, impurity: choice('gini', 'entropy') };
const BY_VARIANCE = { impurity: choice('variance') };

export const TREE_CLASSIFIER = { ...TREE, ...BY_CLASS };
export const TREE_REGRESSOR = { ...TREE, ...BY_VARIANCE };
export const FOREST_CLASSIFIER = { ...FOREST, ...BY_CLASS };
export const FOREST_REGRESSOR = { ...FOREST, ...BY_VARIANCE };
export const GBT_CLASSIFIER = { ...BOOSTING, ...CLASSIFIER, ...BY_VARIANCE, lossType: choice('logistic') };
export const GBT_REGRESSOR = { ...BOOSTING, ...BY_VARIANCE, lossType: choice('squared', 'absolute') };

function weightedSum({ trees, weights }: Trees, features: Vector): number {
  let total = 0;
  for (let i = 0; i < trees.length; i++) total += weights[i] * leafFor(trees[i], features).prediction;
  return total;
}

function votes({ trees, numClasses }: Trees, features: Vector): number[] {
  const totals = new Array<number>(numClasses).fill(0);
  for (const tree of trees) {
    const { distribution } = leafFor(tree, features);
    for (let k = 0; k < numClasses; k++) totals[k] += distribution[k];
  }
  return totals;
}

/** A fitted `DecisionTreeClassifier`. Its raw prediction is the weight of each class in the leaf. */
export class DecisionTreeClassificationModel extends inspectable(
  classificationModel(TREE_CLASSIFIER)<Trees>(),
  'averaged',
) {
  /** @internal */
  scoring(): Scoring {
    const [tree] = this.learned.trees;
    const raw = (features: Vector): number[] => {
      const { distribution, weight } = leafFor(tree, features);
      return distribution.map((share) => share * weight);
    };
    return { raw, probabilities: shares };
  }
}

/** A fitted `RandomForestClassifier`. */
export class RandomForestClassificationModel extends inspectable(
  classificationModel(FOREST_CLASSIFIER)<Trees>(),
  'averaged',
) {
  /** @internal */
  scoring(): Scoring {
    const { learned } = this;
    return { raw: (features) => votes(learned, features), probabilities: shares };
  }
}

/** A fitted `GBTClassifier`. */
export class GBTClassificationModel extends inspectable(classificationModel(GBT_CLASSIFIER)<Trees>(), 'boosted') {
  /** @internal */
  scoring(): Scoring {
    const { learned } = this;
    const raw = (features: Vector): number[] => {
      const margin = weightedSum(learned, features);
      return [-margin, margin];
    };
    return { raw, probabilities: (margins) => margins.map((margin) => sigmoid(2 * margin)) };
  }
}

function regression(learned: Trees, divisor = 1): (features: Vector) => number {
  return (features) => weightedSum(learned, features) / divisor;
}

/** A fitted `DecisionTreeRegressor`. */
export class DecisionTreeRegressionModel extends inspectable(predictionModel(TREE_REGRESSOR)<Trees>(), 'averaged') {
  /** @internal */
  predictor(): (features: Vector) => number {
    return regression(this.learned);
  }
}

/** A fitted `RandomForestRegressor`. */
export class RandomForestRegressionModel extends inspectable(predictionModel(FOREST_REGRESSOR)<Trees>(), 'averaged') {
  /** @internal */
  predictor(): (features: Vector) => number {
    return regression(this.learned, this.learned.trees.length);
  }
}

/** A fitted `GBTRegressor`. */
export class GBTRegressionModel extends inspectable(predictionModel(GBT_REGRESSOR)<Trees>(), 'boosted') {
  /** @internal */
  predictor(): (features: Vector) => number {
    return regression(this.learned);
  }
}
