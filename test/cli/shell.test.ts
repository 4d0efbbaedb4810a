import assert from 'node:assert/strict';
import { test } from 'node:test';
import { faisca, folderWith } from '../command.ts';

const SHELL = ['shell', '--master', 'local[1]', '--conf', 'spark.ui.enabled=false'];

test('what one input declares, later ones use, and closures take along', async () => {
  const input = `
import { basename } from 'node:path'
import { Decimal } from 'faisca'
import { twice } from './twice.ts'
const factor: number = 2
const { offset = 1, ...rest } = {}
class Box {
  constructor(readonly n: number) {}
}
function scaled(n: number): Box {
  return new Box(twice(n) * factor + offset)
}
const factor = await Promise.resolve(10)
sc.parallelize([1, 2], 1)
  .map((n) => basename('/a/' + scaled(n).n))
  .collect()
{ rest, decimal: typeof Decimal }
spark.sql('CREATE TEMP VIEW v AS SELECT 1 AS a')
spark.table('v').select(F.col('a').plus(1).alias('b'))
`;
  const cwd = folderWith({
    'twice.ts': 'export const twice = (n: number) => n * 2;',
    'package.json': '{"type":"module"}',
  });
  const { stdout, stderr, status } = await faisca(SHELL, { input, cwd });
  const table = '+---+\n|  b|\n+---+\n|  2|\n+---+\n\n';
  assert.deepEqual([stdout, stderr, status], [`[ '21', '41' ]\n{ rest: {}, decimal: 'function' }\n${table}`, '', 0]);
});

test('input from a pipe stops at its first failure', async () => {
  const { stdout, stderr, status } = await faisca(SHELL, { input: '`a\nb`\nconst = 1\n2\n' });
  assert.deepEqual([stdout, status], ["'a\\nb'\n", 1]);
  assert.match(stderr, /^SyntaxError: .*line 1, column 7/);
});
