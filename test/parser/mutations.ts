// A seeded source of nearly valid SQL: statements that cover the grammar, cut up and spliced together.
import assert from 'node:assert/strict';
import { SparkError } from '../../src/core/errors.ts';
import { BIGINT, STRING } from '../../src/core/types.ts';
import * as parser from '../../src/parser/index.ts';
import { literal } from '../../src/plan/build.ts';

export const SAMPLES = [
  "SELECT /*+ BROADCAST(t), COALESCE(2) */ DISTINCT a.b[0] AS x, -1.5e3, 2BD, 7Y, r'\\d', 'a' \"b\\n\", X'1F', t.* EXCEPT (c) FROM t",
  'WITH RECURSIVE r(n) MAX RECURSION LEVEL 9 AS (VALUES (1) UNION ALL SELECT n + 1 FROM r WHERE n < 5) TABLE r LIMIT 3 OFFSET 1',
  'SELECT a, sum(b) FILTER (WHERE c) FROM t GROUP BY a, ROLLUP((b, c), d), GROUPING SETS (CUBE(a), ()) HAVING 1 ORDER BY 1 DESC NULLS FIRST',
  'SELECT rank() OVER w, lag(a) IGNORE NULLS OVER (PARTITION BY b ORDER BY c ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) FROM t WINDOW w AS (ORDER BY a)',
  "SELECT CASE a WHEN 1 THEN 'x' ELSE 'y' END, a NOT BETWEEN 1 AND 2 OR b LIKE ANY ('a%', 'b') AND NOT c IS DISTINCT FROM d, e LIKE 'x' ESCAPE '/'",
  "SELECT INTERVAL '1 2:03' DAY TO MINUTE, INTERVAL -1 YEAR 2 MONTHS, INTERVAL '3.5 seconds', DATE '2020-01-01', timestampadd(DAY, 1, t)",
  'SELECT CAST(a AS map<string, array<struct<x: decimal(5, 2) NOT NULL>>>), b::interval day to hour, v:a.b[1], transform(a, (x, i) -> x << i)',
  "SELECT trim(BOTH 'x' FROM a), substring(a FROM 1 FOR 2), position(a IN b), overlay(a PLACING b FROM 1), extract(YEAR FROM d), f(k => 1)",
  'SELECT * FROM a TABLESAMPLE (10 PERCENT) REPEATABLE (1) x NATURAL LEFT JOIN (b CROSS JOIN c), LATERAL (SELECT x.k) FULL JOIN range(3) r(k) USING (k) LATERAL VIEW OUTER explode(m) e AS k, v',
  "SELECT * FROM t VERSION AS OF 3 PIVOT (sum(a) s FOR (b, c) IN ((1, 'x') AS p)) UNPIVOT INCLUDE NULLS (v FOR k IN (a AS b, c)) u",
  'FROM t |> WHERE (a, b) IN (SELECT 1, 2) |> EXTEND a + 1 AS c |> SET c = 2 |> DROP a |> AS u |> AGGREGATE sum(c) GROUP BY b |> ORDER BY b',
  "(SELECT :p) INTERSECT (SELECT ((SELECT 1) + 1)) EXCEPT ALL SELECT IDENTIFIER('a.' || :p) WHERE EXISTS (SELECT 1) CLUSTER BY 1",
  "CREATE TABLE IF NOT EXISTS d.t (a int NOT NULL DEFAULT 1 COMMENT 'c', b char(3)) USING csv OPTIONS (header true) PARTITIONED BY (b) TBLPROPERTIES ('k' = 'v')",
  'WITH s AS (SELECT 1) INSERT OVERWRITE TABLE t PARTITION (b = 1, c) (a) SELECT * FROM s;',
  'EXPLAIN EXTENDED CREATE OR REPLACE GLOBAL TEMP VIEW v (a) AS SELECT 1 -- done',
  "ALTER TABLE t DROP IF EXISTS PARTITION (a = 1), PARTITION (a = '2')",
  "SHOW TABLES IN d LIKE 'a*'",
  'DESCRIBE TABLE EXTENDED d.`t``` a',
  "SET TIME ZONE INTERVAL '-08:00' HOUR TO MINUTE",
  'SET spark.x = a b /* c */',
];
export const PARAMETERS = { p: literal('q', STRING), n: literal(3n, BIGINT) };

const PIECES = SAMPLES.map((sample) => sample.match(/\w+|\S/g)!);
const ODD = [
  '\0',
  '\ud800',
  'é',
  '/*',
  '*/',
  '\\',
  '?',
  ':n',
  '1e999',
  '9'.repeat(400),
  '1e99999999999BD',
  '__proto__',
  'constructor',
];
const VOCABULARY = [...new Set([...PIECES.flat(), ...ODD])];
const ENTRY_POINTS = [parser.parseExpression, parser.parseSchema, parser.parseTypeOrSchema, parser.parseColumnName];

export function* mutations(seed: number): Generator<string> {
  let state = seed;
  const below = (limit: number) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  const pick = <T>(items: readonly T[]) => items[below(items.length)];
  const fragment = (text: string) => text.slice(below(text.length)).slice(0, below(60));
  for (;;) {
    let text = pick(SAMPLES);
    for (let edits = 1 + below(3); edits > 0; edits--) {
      const boundaries = [...text.matchAll(/\b|$/g)].map((match) => match.index);
      const index = below(boundaries.length);
      const inserted = pick(['', ` ${pick(VOCABULARY)} `, pick(VOCABULARY), fragment(pick(SAMPLES))]);
      const resume = boundaries[index + pick([0, 0, 1, 2, 5, 500])] ?? text.length;
      text =
        text.slice(0, boundaries[index]) + (below(200) === 0 ? inserted.repeat(1500) : inserted) + text.slice(resume);
    }
    yield text;
  }
}

/** Whatever the text, the parser gives a result or a SparkError. Returns whether it was a statement. */
export function survives(text: string): boolean {
  const succeeds = (parse: () => unknown) => {
    try {
      parse();
      return true;
    } catch (error) {
      assert.ok(error instanceof SparkError, `${(error as Error).stack}\nfor ${JSON.stringify(text.slice(0, 2000))}`);
      return false;
    }
  };
  parser.splitStatements(text);
  const isQuery = parser.isQuery(text);
  for (const parse of ENTRY_POINTS) succeeds(() => parse(text.replace(/^SELECT /, '')));
  return succeeds(() => assert.equal(parser.parseStatement(text, PARAMETERS).kind === 'query', isQuery));
}
