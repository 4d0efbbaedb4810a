import type { DataFrame } from 'faisca';
import {
  ALS,
  KMeans,
  LogisticRegression,
  MulticlassClassificationEvaluator,
  RandomForestClassifier,
  RegressionEvaluator,
  VectorAssembler,
} from 'faisca/ml';
import { FEATURES, learningTables } from '../data/learning.ts';
import { startFaisca } from '../harness/faisca.ts';
import { type Step, workload } from '../harness/workload.ts';

/** Seeded models differ from Spark's, so each side answers whether its model reaches these. */
const GOALS = { costPerRow: 8.5, accuracy: 0.75, rmse: 0.5 };

function fitting<M>(name: string, run: () => Promise<M>, check: (model: M) => Promise<(string | boolean)[]>): Step<M> {
  return { name, run, answer: async (model) => ({ rows: [await check(model)] }) };
}

export default workload({
  summary: 'fit from Parquet: logistic regression, k-means and a forest on 20 features, and ALS',
  prepare: async ({ scale }) => ({ tables: await learningTables(scale), features: FEATURES, goals: GOALS }),
  contestants: {
    async faisca({ tables, features, goals }) {
      const spark = await startFaisca();
      const assembler = new VectorAssembler({ inputCols: features, outputCol: 'features' });
      const points = (): DataFrame => assembler.transform(spark.read.parquet(tables.points));
      const ratings = (): DataFrame => spark.read.parquet(tables.ratings);
      const accuracy = new MulticlassClassificationEvaluator({ metricName: 'accuracy' });
      const rmse = new RegressionEvaluator({ labelCol: 'rating' });
      return [
        fitting(
          'logistic',
          () => new LogisticRegression({ maxIter: 20, regParam: 0.01 }).fit(points()),
          async (model) => [...model.coefficients.values, model.intercept].map((value) => value.toFixed(4)),
        ),
        fitting(
          'kmeans',
          () => new KMeans({ k: 20, maxIter: 20, seed: 1 }).fit(points()),
          async (model) => [model.summary.trainingCost / (await points().count()) < goals.costPerRow],
        ),
        fitting(
          'forest',
          () => new RandomForestClassifier({ numTrees: 20, maxDepth: 5, seed: 1 }).fit(points()),
          async (model) => [(await accuracy.evaluate(model.transform(points()))) > goals.accuracy],
        ),
        fitting(
          'als',
          () => new ALS({ rank: 10, maxIter: 10, seed: 1 }).fit(ratings()),
          async (model) => [(await rmse.evaluate(model.transform(ratings()))) < goals.rmse],
        ),
      ];
    },
  },
  pyspark: 'learning.py',
});
