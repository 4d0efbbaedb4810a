import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import {
  Bucketizer,
  CountVectorizer,
  HashingTF,
  IDF,
  Imputer,
  IndexToString,
  MinMaxScaler,
  OneHotEncoder,
  PCA,
  Pipeline,
  StandardScaler,
  StringIndexer,
  Tokenizer,
  VectorAssembler,
  Vectors,
} from 'faisca/ml';
import fc from 'fast-check';
import { folderWith } from '../command.ts';
import { remote, spark } from '../session.ts';
import { assertClose, PEOPLE, people } from './data.ts';

test('vectors are a column type that prints as in Spark, and survives files and shuffles', async () => {
  const rows = [{ v: Vectors.dense(1, 0.5) }, { v: Vectors.sparse(3, { 2: 4 }) }, { v: null }];
  const frame = spark.createDataFrame(rows);
  assert.deepEqual(await frame.dtypes(), [['v', 'vector']]);
  assert.deepEqual(await frame.collect(), rows);
  assert.deepEqual(await frame.rdd.coalesce(1).repartition(1).collect(), rows);
  assert.deepEqual(
    rows.slice(0, 2).map(({ v }) => String(v)),
    ['[1.0,0.5]', '(3,[2],[4.0])'],
  );
  const path = join(folderWith(), 'vectors');
  await frame.coalesce(1).write.parquet(path);
  assert.deepEqual(await spark.read.parquet(path).collect(), rows);
  assert.throws(() => Vectors.sparse(2, [2], [1]), { condition: 'INVALID_VECTOR' });
});

test('LIBSVM lines become labels and sparse vectors', async () => {
  const path = join(folderWith(), 'points.txt');
  writeFileSync(path, '# points\n1 1:0.5 4:2\n\n0 2:1\n');
  assert.deepEqual(await spark.read.format('libsvm').load(path).collect(), [
    { label: 1, features: Vectors.sparse(4, [0, 3], [0.5, 2]) },
    { label: 0, features: Vectors.sparse(4, [1], [1]) },
  ]);
  await assert.rejects(
    spark.read.format('libsvm').load(path, { numFeatures: 3 }).collect(),
    /index 4, and numFeatures is 3/,
  );
});

test('a frame and a single row are transformed alike', { timeout: remote ? 600_000 : 120_000 }, async () => {
  const training = spark.createDataFrame(people(60), PEOPLE);
  const model = await new Pipeline({
    stages: [
      new StringIndexer({ inputCols: ['city', 'gappy'], outputCols: ['place', 'gap'], handleInvalid: 'keep' }),
      new OneHotEncoder({ inputCols: ['place', 'tier'], outputCols: ['hot', 'tiers'], handleInvalid: 'keep' }),
      new Imputer({ inputCol: 'gappy', outputCol: 'filled' }),
      new Bucketizer({
        inputCol: 'a',
        outputCol: 'bucket',
        splits: [-Infinity, 0, 1, Infinity],
        handleInvalid: 'keep',
      }),
      new Tokenizer({ inputCol: 'text', outputCol: 'words' }),
      new VectorAssembler({
        inputCols: ['a', 'c', 'bought', 'tier', 'gappy'],
        outputCol: 'flat',
        handleInvalid: 'skip',
      }),
      new VectorAssembler({ inputCols: ['flat', 'hot'], outputCol: 'all' }),
      new CountVectorizer({ inputCol: 'words', outputCol: 'counts' }),
    ],
  }).fit(training);
  const row = fc.record(
    {
      a: fc.constantFrom(0, 1, -2.5, NaN, null),
      c: fc.constantFrom(0, 0, 7),
      bought: fc.nat(1),
      tier: fc.nat(4),
      gappy: fc.option(fc.constantFrom(0, 3, 99)),
      city: fc.constantFrom('Porto', 'Évora', "O'Hare", null),
      text: fc.array(fc.constantFrom('Fire', 'a', ' ', '\t', '\n', 'Á')).map((parts) => parts.join('')),
    },
    { noNullPrototype: true },
  );
  const rows = fc.sample(row, { seed: 1, numRuns: 200 }).map((each, id) => ({ id, ...each }));
  const schema = 'id int, a double, c double, bought int, tier int, gappy int, city string, text string';
  const expected = rows.map((each) => model.transformRow(each)).filter((each) => each !== null);
  assert.ok(expected.length > 50 && expected.length < rows.length);
  assert.deepEqual(await model.transform(spark.createDataFrame(rows, schema)).orderBy('id').collect(), expected);
});

test('labels go by frequency and then by the alphabet, and come back from their indices', async () => {
  const frame = spark.createDataFrame(['c', 'b', 'c', 'a'].map((name) => ({ name })));
  const { labels } = await new StringIndexer({ inputCol: 'name', outputCol: 'index' }).fit(frame);
  assert.deepEqual(labels, ['c', 'a', 'b']);
  assert.equal(new IndexToString({ inputCol: 'i', outputCol: 'name', labels }).transformRow({ i: 2 }).name, 'b');
});

test('words hash by MurmurHash3 with the seed 42', () => {
  const hashing = new HashingTF({ numFeatures: 10 });
  assert.deepEqual(
    ['a', 'b', 'c'].map((word) => hashing.indexOf(word)),
    [7, 5, 8],
  );
});

test('scalers, IDF and PCA learn from dense and sparse vectors', async () => {
  const vectors = [Vectors.dense(1e9 + 1, 5, 0), Vectors.sparse(3, [0, 1], [1e9 + 2, 5]), Vectors.dense(1e9 + 3, 5, 6)];
  const frame = spark.createDataFrame(vectors.map((v) => ({ v })));
  const columns = { inputCol: 'v', outputCol: 'out' };
  const first = async (stage) => (await stage.fit(frame)).transformRow({ v: vectors[0] }).out.toArray();
  assertClose(await first(new StandardScaler({ ...columns, withMean: true })), [-1, 0, -2 / Math.sqrt(12)]);
  assertClose(await first(new MinMaxScaler(columns)), [0, 0.5, 0]);
  assertClose((await new IDF(columns).fit(frame)).idf.toArray(), [0, 0, Math.log(2)]);
  const pca = await new PCA({ ...columns, k: 1 }).fit(frame);
  assertClose(pca.explainedVariance.toArray(), [(6.5 + Math.sqrt(39.25)) / 13]);
});

test('a null vector that is kept becomes one NaN for each of its elements', async () => {
  const frame = spark.createDataFrame([
    { v: Vectors.dense(1, 2), x: 3 },
    { v: null, x: 4 },
  ]);
  const assembler = new VectorAssembler({ inputCols: ['v', 'x'], outputCol: 'all', handleInvalid: 'keep' });
  const rows = await assembler.transform(frame.withMetadata('v', { ml_attr: { num_attrs: 2 } })).collect();
  assert.deepEqual(
    rows.map(({ all }) => all.toArray()),
    [
      [1, 2, 3],
      [NaN, NaN, 4],
    ],
  );
  await assert.rejects(assembler.transform(frame).collect(), /`v` holds a null in place of a vector/);
});
