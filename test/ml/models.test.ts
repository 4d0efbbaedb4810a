import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  ALS,
  BinaryClassificationEvaluator,
  ClusteringEvaluator,
  DecisionTreeClassifier,
  GBTClassifier,
  GBTRegressor,
  KMeans,
  LinearRegression,
  LogisticRegression,
  MulticlassClassificationEvaluator,
  NaiveBayes,
  RandomForestClassifier,
  RandomForestRegressor,
  RegressionEvaluator,
  VectorAssembler,
  Vectors,
} from 'faisca/ml';
import { remote, spark } from '../session.ts';
import { assertClose, PEOPLE, people, randomSource, ratings } from './data.ts';

const assembler = new VectorAssembler({ inputCols: ['a', 'b', 'c'], outputCol: 'features' });
const [training, held] = [7, 11].map((seed) => assembler.transform(spark.createDataFrame(people(600, seed), PEOPLE)));

test('both solvers of linear regression find an exact line, with a constant and a repeated feature', async () => {
  const rows = people(50).map(({ a, b }) => ({ features: Vectors.dense(a, b, 4, a), label: 2 * a - 0.5 * b + 3 }));
  for (const solver of ['normal', 'l-bfgs'] as const) {
    const model = await new LinearRegression({ solver, tol: 1e-12 }).fit(spark.createDataFrame(rows));
    assertClose([model.coefficients.toArray(), model.intercept, model.summary.r2], [[1, -0.5, 0, 1], 3, 1], 1e-5);
  }
});

test('logistic regression ends where the gradient of the likelihood is zero', async () => {
  const model = await new LogisticRegression({ labelCol: 'bought', tol: 1e-10 }).fit(training);
  const errors = people(600).map(({ a, b, c, bought }) => [a, model.predictProbability([a, b, c]).values[1] - bought]);
  assertClose(
    errors.reduce((sum, [, error]) => sum + error, 0),
    0,
    1e-4,
  );
  assertClose(
    errors.reduce((sum, [a, error]) => sum + a * error, 0),
    0,
    1e-4,
  );
});

test('sparse vectors give the model of dense ones, and a weight that of repeated rows', async () => {
  const rows = people(80).map(({ id, a, tier: label }) => ({
    label,
    weight: 1 + (id % 2),
    features: Vectors.sparse(9, { [id % 9]: a }),
  }));
  const repeated = rows.flatMap((row) =>
    Array(row.weight).fill({ ...row, features: Vectors.dense(row.features.toArray()) }),
  );
  const params = { regParam: 0.1, standardization: false, tol: 1e-10 };
  for (const Regression of [LogisticRegression, LinearRegression]) {
    const weighted = await new Regression({ ...params, weightCol: 'weight' }).fit(spark.createDataFrame(rows));
    const plain = await new Regression(params).fit(spark.createDataFrame(repeated));
    assertClose(weighted.transformRow(rows[1]), plain.transformRow(rows[1]), 1e-6);
  }
});

test('an L1 penalty sets coefficients to exactly zero', async () => {
  const model = await new LogisticRegression({ labelCol: 'bought', regParam: 0.2, elasticNetParam: 1 }).fit(training);
  assert.deepEqual(model.coefficients.toArray().map(Math.sign), [1, 0, 0]);
});

for (const classifier of [
  new NaiveBayes({ modelType: 'gaussian' }),
  new DecisionTreeClassifier(),
  new RandomForestClassifier(),
  new GBTClassifier({ maxIter: 5, subsamplingRate: 0.8 }),
]) {
  test(`${classifier.constructor.name} predicts rows that it has not seen`, async () => {
    const scored = (await classifier.setLabelCol('bought').fit(training)).transform(held);
    const evaluator = new MulticlassClassificationEvaluator({ labelCol: 'bought', metricName: 'accuracy' });
    assert.ok((await evaluator.evaluate(scored)) > 0.75);
  });
}

test('a seed repeats a forest, and another seed gives another', async () => {
  const forest = (seed: number) => new RandomForestRegressor({ labelCol: 'amount', numTrees: 3, seed }).fit(training);
  const [first, again, other] = await Promise.all([1, 1, 2].map(forest));
  assert.equal(again.toDebugString, first.toDebugString);
  assert.notEqual(other.toDebugString, first.toDebugString);
  assertClose(first.featureImportances.norm(1), 1);
});

test('many rounds of boosting report their progress, and keep improving', { skip: Boolean(remote) }, async () => {
  const seen: number[] = [];
  const boosting = new GBTRegressor({ labelCol: 'amount', maxDepth: 1, maxIter: 100 });
  const long = await boosting.fit(training, { onProgress: ({ iteration }) => seen.push(iteration) });
  const short = await boosting.copy({ maxIter: 20 }).fit(training);
  const error = (model) => new RegressionEvaluator({ labelCol: 'amount' }).evaluate(model.transform(training));
  assert.deepEqual([seen.length, seen.at(-1)], [100, 100]);
  assert.ok((await error(long)) < (await error(short)));
});

test('k-means finds clusters, a tiny and distant one too', async () => {
  const { normal } = randomSource(5);
  const centers = [...Array(300).fill(0), ...Array(300).fill(20), 900, 900];
  const points = spark.createDataFrame(centers.map((x) => ({ features: Vectors.dense(x + normal(), normal()) })));
  const model = await new KMeans({ k: 3 }).fit(points);
  assert.deepEqual(model.summary.clusterSizes.toSorted(), [2, 300, 300]);
  assertClose(model.clusterCenters()[model.predict([19, 0])], [20, 0], 0.2);
  assert.ok((await new ClusteringEvaluator().evaluate(model.transform(points))) > 0.95);
});

test('ALS predicts ratings that it has not seen, and recommends the best', async () => {
  const all = spark.createDataFrame(ratings(60, 40));
  const model = await new ALS({ rank: 3, regParam: 0.02 }).fit(all.where('id % 5 > 0'));
  const evaluator = new RegressionEvaluator({ labelCol: 'rating' });
  assert.ok((await evaluator.evaluate(model.transform(all.where('id % 5 = 0')))) < 0.6);
  const [{ recommendations }] = await model.recommendForAllUsers(2).where('user = 4').collect();
  const predicted = Array.from({ length: 40 }, (_, i) => model.transformRow({ user: 4, item: 1000 * i }));
  const best = predicted.sort((a, b) => b.prediction - a.prediction).slice(0, 2);
  assert.deepEqual(
    recommendations,
    best.map(({ item, prediction }) => ({ item, rating: prediction })),
  );
  assert.equal(model.transformRow({ user: 999, item: 0 }).prediction, NaN);
  assert.equal(model.copy({ coldStartStrategy: 'drop' }).transformRow({ user: 999, item: 0 }), null);
});

test('ALS learns from implicit feedback, with factors that are not negative', async () => {
  const clicks = ratings(20, 10).filter(({ user, item }) => user % 2 === (item / 1000) % 2);
  const als = new ALS({ rank: 2, implicitPrefs: true, nonnegative: true, ratingCol: '', alpha: 10, maxIter: 5 });
  const model = await als.fit(spark.createDataFrame(clicks));
  const { user, item } = clicks[0];
  assert.ok(model.transformRow({ user, item }).prediction > 0.7);
  assert.ok(model.transformRow({ user, item: item + 1000 }).prediction < 0.3);
  assert.ok((await model.itemFactors.collect()).every(({ features }) => Math.min(...features) >= 0));
});

test('the area under the ROC curve is the share of pairs in the right order, a tie counting half', async () => {
  const rows = people(70).map(({ a, bought }) => ({ label: bought, rawPrediction: Math.round(a * 2) }));
  const [negatives, positives] = [0, 1].map((label) => rows.filter((row) => row.label === label));
  const pairs = positives.flatMap((p) => negatives.map((n) => (1 + Math.sign(p.rawPrediction - n.rawPrediction)) / 2));
  const area = await new BinaryClassificationEvaluator().evaluate(spark.createDataFrame(rows));
  assertClose(area, pairs.reduce((a, b) => a + b) / pairs.length);
});
