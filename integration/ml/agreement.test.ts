// Fits the same pipelines here and with PySpark, on the data of the pyspark package and on generated data.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import * as ml from 'faisca/ml';
import { sparkHome, sparkPython } from '../../scripts/python-env.js';
import { assertClose, PEOPLE, people, ratings } from '../../test/ml/data.ts';
import { spark } from '../../test/session.ts';
import { CASES } from './cases.ts';

const folder = mkdtempSync(join(tmpdir(), 'faisca-ml-'));
after(() => rmSync(folder, { recursive: true }));

function written(name: string, text: string) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

const python = sparkPython();
const data = join(sparkHome(python), 'data', 'mllib');
const sample = (name: string) => ({ format: 'libsvm', path: join(data, `sample_${name}_data.txt`) });
const generated = (name: string, rows: object[], schema: string) => {
  return { format: 'json', schema, path: written(name, rows.map((row) => JSON.stringify(row)).join('\n')) };
};
const lists = people(50).map(({ id, tier }) => ({
  label: [tier, 3 + (id % 4)],
  prediction: [5, id % 3, 3, 6].slice(id % 2),
}));
const sources = {
  binary: sample('libsvm'),
  multiclass: sample('multiclass_classification'),
  regression: sample('linear_regression'),
  people: generated('people.json', people(3000), PEOPLE),
  ratings: generated('ratings.json', ratings(100, 60), 'id int, user int, item int, rating double'),
  lists: generated('lists.json', lists, 'label array<double>, prediction array<double>'),
};

const files = [written('job.json', JSON.stringify({ sources, cases: CASES })), join(folder, 'results.jsonl')];
execFileSync(python, ['integration/ml/fit_cases.py', ...files], {
  env: { ...process.env, PYSPARK_PYTHON: python },
  stdio: 'pipe',
});
const expected = Object.fromEntries(
  readFileSync(files[1], 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line)),
);

const build = ([name, params]) => new (Reflect.get(ml, name))(params);

function attribute(model, path: string) {
  const value = path.split('.').reduce((owner, name) => owner[name], model);
  return value.toArray?.() ?? value;
}

// The sign of a principal component is arbitrary, and ours start with a negative element.
const { attributes: pca } = expected.pca;
pca.pc = pca.pc.map((row) => row.map((value, k) => -value * Math.sign(pca.pc[0][k])));

for (const [name, { data, stages, attributes = [], outputs = [], metrics = [], holdOut }] of Object.entries(CASES)) {
  test(`${name} agrees with Spark`, async () => {
    const { path, ...options } = sources[data];
    const frame = spark.read.load(path, options);
    const model = await new ml.Pipeline({ stages: stages.map(build) }).fit(
      holdOut ? frame.where(`NOT (${holdOut})`) : frame,
    );
    const result = model.transform(holdOut ? frame.where(holdOut) : frame);
    const rows = outputs.length > 0 ? await result.select(...outputs).take(40) : [];
    const actual = {
      attributes: Object.fromEntries(attributes.map((each) => [each, attribute(model.stages.at(-1), each)])),
      outputs: rows.map(Object.values),
      metrics: await Promise.all(metrics.map((each) => build(each).evaluate(result))),
    };
    if (!holdOut) return assertClose(actual, expected[name], 1e-4, name);
    const [[ours], [theirs]] = [actual.metrics, expected[name].metrics];
    assert.ok(ours >= 0.98 * theirs, `the held-out metric is ${ours}, and Spark's is ${theirs}`);
  });
}
