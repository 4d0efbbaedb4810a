import { test } from 'node:test';
import { answers, fails } from './answers.ts';

test('GROUP BY takes ordinals, aliases and ALL', async () => {
  for (const key of ['1', 'band', 'ALL', 'pay > 15']) {
    await answers(`SELECT pay > 15 AS band, count(*) FROM staff GROUP BY ${key}`, [
      [false, 1],
      [true, 3],
    ]);
  }
});

test('a column outside GROUP BY is an error', () =>
  fails('SELECT name FROM staff GROUP BY team', 'MISSING_AGGREGATION'));

test('HAVING prefers the input inside an aggregate, and the alias outside', () =>
  answers('SELECT team, sum(pay) AS pay FROM staff GROUP BY team HAVING pay > 25 AND max(pay) = 30', [['ops', 40]]));

test('HAVING filters before a window counts', () =>
  answers('SELECT team, count(*) OVER () FROM staff GROUP BY team HAVING sum(pay) > 25', [['ops', 1]]));

test('a rollup tells its own nulls from the data’s', () =>
  answers('SELECT grouping(team), sum(pay) FROM staff GROUP BY ROLLUP (team) HAVING team IS NULL', [
    [0, 20],
    [1, 80],
  ]));

test('a key that no grouping set has is null', () =>
  answers("SELECT team, pay, grouping_id() FROM staff WHERE team = 'dev' GROUP BY team, pay GROUPING SETS (team)", [
    ['dev', null, 1],
  ]));

test('a rollup of no rows has no total', () =>
  answers('SELECT count(*) FROM staff WHERE id < 0 GROUP BY ROLLUP (team)', []));

test('NOT IN finds nothing once the subquery has a null', () =>
  answers('SELECT id FROM staff WHERE id NOT IN (SELECT boss FROM staff)', []));

test('IN as a value is false where the standard says null', () =>
  answers('SELECT id IN (SELECT boss FROM staff), id NOT IN (SELECT boss FROM staff) FROM staff WHERE id = 2', [
    [false, false],
  ]));

test('a correlated IN compares several columns', () =>
  answers(
    'SELECT id FROM staff a WHERE (team, pay) IN (SELECT team, max(pay) FROM staff b WHERE b.team = a.team GROUP BY team)',
    [[2], [3]],
  ));

test('a correlated count of nothing is 0', () =>
  answers('SELECT team, (SELECT count(*) FROM staff s WHERE s.team = t.team) FROM teams t', [
    ['dev', 1],
    ['law', 0],
    ['ops', 2],
  ]));

test('a subquery may aggregate its own copy of an outer column', () =>
  answers('SELECT (SELECT sum(x) FROM (SELECT pay AS x)) FROM staff WHERE id < 3', [[10], [30]]));

test('a lateral join takes the top of each group', () =>
  answers(
    'SELECT t.team, name FROM teams t LEFT JOIN LATERAL (SELECT name FROM staff s WHERE s.team = t.team ORDER BY pay DESC LIMIT 1)',
    [
      ['dev', 'Caio'],
      ['law', null],
      ['ops', 'Bia'],
    ],
  ));

test('a recursive table ends, or fails at its limit', async () => {
  await answers(
    `WITH RECURSIVE up(id, boss) AS (SELECT id, boss FROM staff WHERE id = 4
       UNION ALL SELECT s.id, s.boss FROM staff s JOIN up ON s.id = up.boss) SELECT id FROM up`,
    [[1], [3], [4]],
  );
  await fails(
    'WITH RECURSIVE r(n) MAX RECURSION LEVEL 5 AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT max(n) FROM r',
    'RECURSION_LEVEL_LIMIT_EXCEEDED',
  );
});

test('a pivot gives null, not 0, for a value that no row has', () =>
  answers("SELECT * FROM (SELECT team FROM staff) PIVOT (count(*) FOR team IN ('ops', 'law'))", [[2, null]]));

test('an unpivot leaves out nulls', () =>
  answers('SELECT what, n FROM (SELECT pay, boss FROM staff WHERE id = 1) UNPIVOT (n FOR what IN (pay, boss))', [
    ['pay', 10],
  ]));

test('an outer generator keeps the row of an empty array', () =>
  answers('SELECT id, posexplode_outer(array_repeat(name, id - 1)) FROM staff WHERE id < 3', [
    [1, null, null],
    [2, 0, 'Bia'],
  ]));

test('a range frame counts by value', () =>
  answers('SELECT count(*) OVER (ORDER BY pay RANGE BETWEEN 10 PRECEDING AND CURRENT ROW) FROM staff ORDER BY id', [
    [1],
    [3],
    [3],
    [3],
  ]));

test('a union widens its columns', () => answers('SELECT 1 UNION SELECT 1.5D UNION SELECT 1L', [[1.5], [1]]));

test('LIMIT and OFFSET apply in order', () =>
  answers('SELECT id FROM (SELECT id FROM staff ORDER BY id LIMIT 3 OFFSET 1) WHERE id > 2', [[3], [4]]));

test('ORDER BY may ask for grouping() above a window over exact sums', () =>
  answers(
    `SELECT team, rank() OVER (ORDER BY sum(pay * 1.5)) FROM staff WHERE team IS NOT NULL GROUP BY ROLLUP (team)
     ORDER BY grouping(team) DESC, team`,
    [
      [null, 3],
      ['dev', 1],
      ['ops', 2],
    ],
  ));
