import assert from 'node:assert/strict';
import { test } from 'node:test';
import { faisca, folderWith } from '../command.ts';

test('-e prints a table for each statement that has columns', async () => {
  const { stdout, status } = await faisca(['sql', '-e', "CREATE TEMP VIEW v AS SELECT 'a;b' AS s; SELECT * FROM v"]);
  assert.deepEqual([stdout, status], ['+---+\n|s  |\n+---+\n|a;b|\n+---+\n\n', 0]);
});

test('-f runs a file and stops at the first failure', async () => {
  const cwd = folderWith({ 'script.sql': '-- first\nSELECT 1;\nSELECT nope;\nSELECT 3;' });
  const { stdout, stderr, status } = await faisca(['sql', '--format=tsv', '-f', 'script.sql'], { cwd });
  assert.deepEqual([stdout, status], ['1\n', 1]);
  assert.match(stderr, /^\[UNRESOLVED_COLUMN/);
});

test('statements may come on the standard input, and settings by --conf', async () => {
  const input = "SELECT id, 'a\\tb', current_timezone() FROM range(2)";
  const { stdout } = await faisca(['sql', '--format=tsv', '--conf', 'spark.sql.session.timeZone=Asia/Tokyo'], {
    input,
  });
  assert.equal(stdout, '0\ta\\tb\tAsia/Tokyo\n1\ta\\tb\tAsia/Tokyo\n');
});

test('CSV and JSON keep nulls, empty text, quotes and large numbers apart', async () => {
  const query = `SELECT CAST(NULL AS string) AS a, '' AS b, 'x,"y"' AS c, 9007199254740993 AS d`;
  const [csv, json] = await Promise.all(
    ['csv', 'json'].map((format) => faisca(['sql', '--format', format, '-e', query])),
  );
  assert.equal(csv.stdout, 'a,b,c,d\n,"","x,""y""",9007199254740993\n');
  assert.equal(json.stdout, '{"b":"","c":"x,\\"y\\"","d":9007199254740993}\n');
});
