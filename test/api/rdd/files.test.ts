import assert from 'node:assert/strict';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { SparkFiles } from 'faisca';
import fc from 'fast-check';
import { remote, spark } from '../../session.ts';

const sc = spark.sparkContext;
const folder = mkdtempSync(join(tmpdir(), 'rdd-files-'));
after(() => rmSync(folder, { recursive: true }));

function file(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

test('every line is read once, wherever the file is cut', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'é', '\r', '\n'), maxLength: 20, size: 'max' });
  const property = fc.asyncProperty(text, fc.integer({ min: 1, max: 8 }), async (content, partitions) => {
    const expected = content.split(/\r\n|\r|\n/);
    if (expected.at(-1) === '') expected.pop();
    assert.deepEqual(await sc.textFile(file('cut.log', content), partitions).collect(), expected);
  });
  return fc.assert(property, { seed: 4, numRuns: remote ? 1 : 30 });
});

test('globs, lists, gzip and whole files', async () => {
  const paths = [file('a.txt', '\ufeffone\ntwo\n'), file('b.txt.gz', gzipSync('three\n'))];
  file('_hidden.txt', 'no');
  assert.deepEqual((await sc.textFile(join(folder, '*.txt*')).collect()).sort(), ['one', 'three', 'two']);
  assert.equal(await sc.textFile(paths.join(',')).count(), 3);
  assert.deepEqual(await sc.wholeTextFiles(paths[1]).collect(), [[paths[1], 'three\n']]);
  await assert.rejects(sc.textFile(file('broken.gz', 'not gzip')).count(), /broken\.gz/);
});

test('a missing file fails at the action', async () => {
  const counts = sc.textFile(join(folder, 'absent')).keyBy(String).groupByKey();
  await assert.rejects(counts.count(), { condition: 'PATH_NOT_FOUND' });
});

test('saved text is read back, and never overwrites', async () => {
  const path = join(folder, 'saved');
  const records = sc.parallelize(['text', 2, ['a,b', 1], { x: null }], 2);
  await records.saveAsTextFile(path, { compression: 'gzip' });
  assert.deepEqual((await sc.textFile(path).collect()).sort(), ['2', '["a,b",1]', 'text', '{"x":null}']);
  await assert.rejects(records.saveAsTextFile(path), { condition: 'PATH_ALREADY_EXISTS' });
});

test('a save has one file a partition, or leaves nothing', { skip: remote }, async () => {
  const parent = join(folder, 'parts');
  await sc.range(0, 3, 1, 2).saveAsTextFile(join(parent, 'good'));
  await assert.rejects(
    sc
      .range(4)
      .map((n) => n.missing.field)
      .saveAsTextFile(join(parent, 'bad')),
    /TypeError/,
  );
  assert.deepEqual(readdirSync(parent), ['good']);
  assert.deepEqual(readdirSync(join(parent, 'good')), ['_SUCCESS', 'part-00000', 'part-00001']);
  assert.equal(readFileSync(join(parent, 'good', 'part-00001'), 'utf8'), '1\n2\n');
});

test('object files and checkpoints keep records as they are', async () => {
  const records = [
    [new Date(5), new Map([[1n, 'a']])],
    [null, new Int32Array([1])],
  ];
  await sc.parallelize(records).saveAsObjectFile(join(folder, 'objects'));
  assert.deepEqual(await sc.objectFile(join(folder, 'objects')).collect(), records);
  await assert.rejects(sc.objectFile(file('plain', 'some other text')).count(), /not an object file/);

  sc.setCheckpointDir(join(folder, 'checkpoints'));
  const random = sc
    .range(4)
    .map(() => Math.random())
    .checkpoint();
  assert.deepEqual(await random.collect(), await random.collect());
  assert.ok(existsSync(random.getCheckpointFile()));
  assert.doesNotMatch(random.toDebugString(), /range/);
});

test('pipe sends lines through a program', async () => {
  const words = sc.parallelize(['a b', '$HOME'], 1);
  assert.deepEqual(await words.pipe(`sed 's/ /; /'`).collect(), ['a; b', '$HOME']);
  assert.deepEqual(await words.pipe(['printenv', 'GREETING'], { GREETING: 'hi' }).collect(), ['hi']);
  await assert.rejects(words.pipe('false', { checkCode: true }).count(), { condition: 'PIPE_FUNCTION_EXITED' });
});

test('a task finds an added file', { skip: remote }, async () => {
  sc.addFile(file('added.log', 'hello'));
  assert.equal(
    await sc
      .range(1)
      .map(() => readFileSync(SparkFiles.get('added.log'), 'utf8'))
      .first(),
    'hello',
  );
});
