import assert from 'node:assert/strict';
import { test } from 'node:test';
import { functions as F } from 'faisca';
import fc from 'fast-check';
import { spark } from '../session.ts';

const cell = fc.option(fc.integer({ min: 0, max: 4 }), { freq: 4 });
const table = fc.array(fc.record({ a: cell, b: cell }, { noNullPrototype: true }), { maxLength: 8 });
const side = fc.constantFrom('a', 'b');
const frameOf = (rows) => spark.createDataFrame(rows, 'a int, b int');
const sorted = (rows) => rows.toSorted((x, y) => (x.a ?? -1) - (y.a ?? -1) || (x.b ?? -1) - (y.b ?? -1));
const distinct = (rows) => [...new Map(rows.map((row) => [`${row.a} ${row.b}`, row])).values()];

function joined(rows, others, type) {
  const matches = (row) => others.filter((other) => row.a !== null && other.a === row.a);
  if (type === 'semi' || type === 'anti') return rows.filter((row) => matches(row).length > 0 === (type === 'semi'));
  const pairs = rows.flatMap((row) => matches(row).map((other) => ({ a: row.a, b: other.b ?? row.b })));
  const left = type === 'left' || type === 'full' ? joined(rows, others, 'anti') : [];
  return [...pairs, ...left, ...(type === 'right' || type === 'full' ? joined(others, rows, 'anti') : [])];
}

/** Each step is the same change to a frame and to an array of rows. */
const step = fc.oneof(
  fc.tuple(side, side).map(([to, from]) => ({
    frame: (df) => df.withColumn(to, F.coalesce(F.col(from).plus(1), F.lit(0)).mod(5)),
    model: (rows) => rows.map((row) => ({ ...row, [to]: row[from] === null ? 0 : (row[from] + 1) % 5 })),
  })),
  side.map((to) => ({
    frame: (df) => df.withColumn(to, F.lit(2)),
    model: (rows) => rows.map((row) => ({ ...row, [to]: 2 })),
  })),
  fc.tuple(side, fc.nat(3)).map(([name, bound]) => ({
    frame: (df) => df.where(F.col(name).geq(bound)),
    model: (rows) => rows.filter((row) => row[name] !== null && row[name] >= bound),
  })),
  fc.tuple(fc.nat(2), fc.nat(6)).map(([skip, count]) => ({
    frame: (df) => df.orderBy('a', 'b').offset(skip).limit(count),
    model: (rows) => sorted(rows).slice(skip, skip + count),
  })),
  table.map((others) => ({ frame: (df) => df.union(frameOf(others)), model: (rows) => [...rows, ...others] })),
  fc.tuple(table, fc.constantFrom('inner', 'left', 'right', 'full', 'semi', 'anti')).map(([others, type]) => ({
    frame: (df) => {
      const both = df.join(frameOf(others).toDF('a', 'c'), 'a', type);
      return type === 'semi' || type === 'anti' ? both : both.select('a', F.coalesce('c', 'b').alias('b'));
    },
    model: (rows) => joined(rows, others, type),
  })),
  fc.constantFrom(
    { frame: (df) => df.distinct(), model: distinct },
    { frame: (df) => df.cache(), model: (rows) => rows },
    { frame: (df) => df.select('b', 'a').toDF('a', 'b'), model: (rows) => rows.map(({ a, b }) => ({ a: b, b: a })) },
    { frame: (df) => df.select('a', 'a').toDF('a', 'b'), model: (rows) => rows.map(({ a }) => ({ a, b: a })) },
    {
      frame: (df) => df.groupBy('a').agg(F.count('b').cast('int').alias('b')),
      model: (rows) =>
        distinct(rows.map(({ a }) => ({ a, b: rows.filter((row) => row.a === a && row.b !== null).length }))),
    },
    {
      frame: (df) => df.selectExpr('a', 'CAST(count(*) OVER (PARTITION BY b) AS INT) AS b'),
      model: (rows) => rows.map(({ a, b }) => ({ a, b: rows.filter((row) => row.b === b).length })),
    },
    {
      frame: (df) => df.selectExpr('a', 'explode(array(a, b)) AS b'),
      model: (rows) =>
        rows.flatMap(({ a, b }) => [
          { a, b: a },
          { a, b },
        ]),
    },
  ),
);

test('any chain of operators gives what a plain array gives, whichever columns are read', async () => {
  const property = fc.asyncProperty(table, fc.array(step, { minLength: 2, maxLength: 7 }), async (rows, steps) => {
    const frame = steps.reduce((df, one) => one.frame(df), frameOf(rows));
    const expected = sorted(steps.reduce((all, one) => one.model(all), rows));
    assert.deepEqual(await frame.orderBy('a', 'b').collect(), expected);
    assert.deepEqual(
      await frame.orderBy('a', 'b').select('b').collect(),
      expected.map(({ b }) => ({ b })),
    );
    assert.equal(await frame.count(), expected.length);
  });
  await fc.assert(property, { seed: 7, numRuns: 80 });
});

test('hundreds of columns that build on each other stay exact', async () => {
  let frame = spark.range(1).withColumn('c0', F.lit(0)).withColumn('c1', F.lit(1));
  const values = [0, 1];
  for (let i = 2; i < 200; i++) {
    frame = frame.withColumn(`c${i}`, F.expr(`(c${i - 1} + c${i - 2}) % 1000`));
    values.push((values[i - 1] + values[i - 2]) % 1000);
  }
  assert.deepEqual(Object.values(await frame.drop('id').first()), values);
});

test('a random column has one value wherever it is read', async () => {
  const frame = spark
    .range(100)
    .withColumn('r', F.rand())
    .withColumn('twice', F.col('r').plus(F.col('r')));
  assert.equal(await frame.where('twice = 2 * r').count(), 100);
});

test('a seeded sample takes the same rows each time, and splits do not overlap', async () => {
  const numbers = spark.range(600_000).cache();
  const sum = async (frame) => (await frame.agg(F.sum('id').alias('sum')).first()).sum;
  assert.equal(await sum(numbers.sample(0.5, 1)), await sum(numbers.sample(0.5, 1)));
  const [train, held] = numbers.randomSplit([1, 1], 1);
  assert.equal((await sum(train)) + (await sum(held)), await sum(numbers));
});

test('settings are substituted in SQL text, but not in parameters', async () => {
  await spark.conf.set('least', '2');
  const variable = ['$', '{least}'].join('');
  assert.deepEqual(await spark.sql(`SELECT ${variable} AS n, :text AS text`, { text: variable }).collect(), [
    { n: 2, text: variable },
  ]);
});
