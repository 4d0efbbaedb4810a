import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import {
  ALS,
  CrossValidator,
  CrossValidatorModel,
  DecisionTreeClassifier,
  GBTClassifier,
  KMeans,
  KMeansModel,
  LinearRegression,
  LogisticRegression,
  NaiveBayes,
  OneHotEncoder,
  ParamGridBuilder,
  Pipeline,
  PipelineModel,
  RandomForestClassifier,
  RegressionEvaluator,
  StringIndexer,
  TrainValidationSplit,
  VectorAssembler,
  Vectors,
} from 'faisca/ml';
import { folderWith } from '../command.ts';
import { spark } from '../session.ts';
import { assertClose, PEOPLE, people } from './data.ts';

const frame = spark.createDataFrame(people(200), PEOPLE);
const indexer = new StringIndexer({ inputCol: 'city', outputCol: 'place' });
const assembler = new VectorAssembler({ inputCols: ['a', 'b', 'c'], outputCol: 'features' });

test('parameters have accessors and defaults, and are checked', () => {
  const lr = new LogisticRegression({ maxIter: 20 }).setRegParam(0.1);
  assert.deepEqual([lr.getMaxIter(), lr.getRegParam(), lr.getTol()], [20, 0.1, 1e-6]);
  assert.deepEqual([lr.copy(new Map([[lr.maxIter, 5]])).getMaxIter(), lr.getMaxIter()], [5, 20]);
  assert.throws(() => new LogisticRegression({ maxiter: 1 }), /no parameter `maxiter`.*maxIter/);
  assert.throws(
    () => lr.setElasticNetParam(2),
    /`elasticNetParam` of LogisticRegression should be a number from 0 to 1/,
  );
});

test('a saved pipeline scores a row in a process with no session', async () => {
  const model = await new Pipeline({
    stages: [
      indexer,
      new OneHotEncoder({ inputCol: 'place', outputCol: 'hot' }),
      new VectorAssembler({ inputCols: ['a', 'place', 'hot'], outputCol: 'features' }),
      new LinearRegression({ labelCol: 'amount', predictionCol: 'estimate' }),
      new RandomForestClassifier({ labelCol: 'tier', numTrees: 3 }),
    ],
  }).fit(frame);
  const folder = folderWith();
  const path = join(folder, 'model');
  await model.save(path);
  await assert.rejects(model.save(path), { condition: 'PATH_ALREADY_EXISTS' });
  await model.write().overwrite().save(path);
  assert.deepEqual(
    readdirSync(folder).filter((name) => name.startsWith('model')),
    ['model'],
  );
  const program = `import { PipelineModel } from 'faisca/ml';
    const model = await PipelineModel.load(process.argv[1]);
    console.log(JSON.stringify(model.transformRow(JSON.parse(process.argv[2]))));`;
  const args = ['--input-type=module', '-e', program, path, JSON.stringify(people(1)[0])];
  const scored = JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' }));
  assertClose(scored, await model.transform(frame).where('id = 0').first());

  await assert.rejects(KMeansModel.load(path), /holds a PipelineModel, not a KMeansModel/);
  await assert.rejects(PipelineModel.load(`${path}2`), { condition: 'PATH_NOT_FOUND' });
  writeFileSync(path, 'some text');
  await assert.rejects(PipelineModel.load(path), /cannot be loaded/);
});

test('validation picks the best of a grid, through a pipeline, and is saved whole', async () => {
  const lr = new LinearRegression({ labelCol: 'amount' });
  const params = {
    estimator: new Pipeline({ stages: [assembler, lr] }),
    estimatorParamMaps: new ParamGridBuilder().addGrid(lr.regParam, [50, 0.01]).build(),
    evaluator: new RegressionEvaluator({ labelCol: 'amount' }),
  };
  const crossed = await new CrossValidator({ ...params, numFolds: 2, parallelism: 2 }).fit(frame);
  assert.ok(crossed.avgMetrics[1] < crossed.avgMetrics[0]);
  const path = join(folderWith(), 'model');
  await crossed.save(path);
  const loaded = await CrossValidatorModel.load(path);
  assert.equal(loaded.bestModel.stages[1].getRegParam(), 0.01);
  assert.deepEqual(loaded.transformRow(people(1)[0]), crossed.transformRow(people(1)[0]));
  const split = new TrainValidationSplit(params);
  assert.deepEqual((await split.fit(frame)).validationMetrics, (await split.fit(frame)).validationMetrics);
  await assert.rejects(split.setEstimator(new LinearRegression()).fit(frame), /`regParam`.*not in the estimator/);
});

test('a fit can be canceled', async () => {
  const controller = new AbortController();
  const options = { signal: controller.signal, onProgress: () => controller.abort() };
  await assert.rejects(new GBTClassifier({ labelCol: 'bought' }).fit(assembler.transform(frame), options), {
    condition: 'OPERATION_CANCELED',
  });
});

test('faults in the data name the column and the fix', async () => {
  const examples = (...rows) => spark.createDataFrame(rows, ['label', 'features']);
  const good = [0, Vectors.dense(1, 2)];
  const gappy = new VectorAssembler({ inputCols: ['a', 'gappy'], outputCol: 'features' }).transform(frame);
  const indexed = await indexer.fit(frame);
  const lr = new LogisticRegression();
  const faults: [() => Promise<unknown>, RegExp][] = [
    [() => new KMeans().fit(gappy), /`gappy` holds a null.*Imputer/],
    [() => gappy.collect(), /`gappy` holds a null.*handleInvalid/],
    [() => lr.fit(examples(good, [1, Vectors.dense(NaN, 1)])), /`features` holds NaN.*Imputer/],
    [() => lr.fit(examples(good, [1, null])), /`features` holds a null/],
    [() => lr.fit(examples(good, [null, good[1]])), /`label` holds a null/],
    [() => lr.fit(examples(good, [1, Vectors.dense(1)])), /`features` holds vectors of sizes/],
    [() => lr.fit(examples(good, [-1, good[1]])), /`label` holds the label -1.*StringIndexer/],
    [() => new DecisionTreeClassifier().fit(examples([0.5, good[1]])), /`label` holds the label 0.5/],
    [() => new GBTClassifier().fit(examples([2, good[1]])), /`label` holds the label 2.*from 0 to 1/],
    [() => new NaiveBayes().fit(examples([0, Vectors.dense(-1)])), /`features` holds -1.*gaussian/],
    [() => lr.fit(examples(good).where('label > 0')), /`features` has no values.*filters/],
    [() => new ALS({ userCol: 'id', itemCol: 'id', ratingCol: 'a' }).fit(frame.limit(0)), /`a` has no values/],
    [() => lr.fit(frame), /`features` is not in the input/],
    [() => lr.copy({ featuresCol: 'a' }).fit(frame), /`a` holds double.*VectorAssembler/],
    [() => indexed.transform(spark.createDataFrame([{ city: 'Rio' }])).collect(), /`city` holds Rio.*handleInvalid/],
    [async () => indexed.transformRow({ city: 'Rio' }), /`city` holds Rio.*handleInvalid/],
  ];
  for (const [act, message] of faults) await assert.rejects(act, message);
});
