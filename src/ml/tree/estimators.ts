import type { DataFrame } from '../../api/dataframe/dataframe.ts';
import { estimator, type Fit } from '../pipeline/estimator.ts';
import {
  DecisionTreeClassificationModel,
  DecisionTreeRegressionModel,
  FOREST_CLASSIFIER,
  FOREST_REGRESSOR,
  GBT_CLASSIFIER,
  GBT_REGRESSOR,
  GBTClassificationModel,
  GBTRegressionModel,
  RandomForestClassificationModel,
  RandomForestRegressionModel,
  TREE_CLASSIFIER,
  TREE_REGRESSOR,
} from './models.ts';
import { trainBoosted, trainForest } from './training.ts';

/** One tree that predicts a class: `new DecisionTreeClassifier({ maxDepth: 4 })`. */
export class DecisionTreeClassifier extends estimator(TREE_CLASSIFIER)<DecisionTreeClassificationModel>() {
  async train(dataset: DataFrame, fit: Fit): Promise<DecisionTreeClassificationModel> {
    return new DecisionTreeClassificationModel(this.given, await trainForest(dataset, this.params, fit));
  }
}

/** One tree that predicts a number: `new DecisionTreeRegressor({ maxDepth: 4 })`. */
export class DecisionTreeRegressor extends estimator(TREE_REGRESSOR)<DecisionTreeRegressionModel>() {
  async train(dataset: DataFrame, fit: Fit): Promise<DecisionTreeRegressionModel> {
    return new DecisionTreeRegressionModel(this.given, await trainForest(dataset, this.params, fit));
  }
}

/** Trees on random rows and features, which vote on a class: `new RandomForestClassifier({ numTrees: 50 })`. */
export class RandomForestClassifier extends estimator(FOREST_CLASSIFIER)<RandomForestClassificationModel>() {
  async train(dataset: DataFrame, fit: Fit): Promise<RandomForestClassificationModel> {
    return new RandomForestClassificationModel(this.given, await trainForest(dataset, this.params, fit));
  }
}

/** The mean of trees on random rows and features: `new RandomForestRegressor({ numTrees: 50 })`. */
export class RandomForestRegressor extends estimator(FOREST_REGRESSOR)<RandomForestRegressionModel>() {
  async train(dataset: DataFrame, fit: Fit): Promise<RandomForestRegressionModel> {
    return new RandomForestRegressionModel(this.given, await trainForest(dataset, this.params, fit));
  }
}

/** Gradient-boosted trees for two classes: `new GBTClassifier({ maxIter: 50 })`. */
export class GBTClassifier extends estimator(GBT_CLASSIFIER)<GBTClassificationModel>() {
  async train(dataset: DataFrame, fit: Fit): Promise<GBTClassificationModel> {
    return new GBTClassificationModel(this.given, await trainBoosted(dataset, this.params, fit));
  }
}

/** Gradient-boosted trees that predict a number: `new GBTRegressor({ maxIter: 50 })`. */
export class GBTRegressor extends estimator(GBT_REGRESSOR)<GBTRegressionModel>() {
  async train(dataset: DataFrame, fit: Fit): Promise<GBTRegressionModel> {
    return new GBTRegressionModel(this.given, await trainBoosted(dataset, this.params, fit));
  }
}
