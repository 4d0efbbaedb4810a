import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { parseCalendarInterval, parseDayTimeInterval } from '../../src/core/intervals/parse.ts';
import { typeFromJson } from '../../src/core/type-json.ts';
import { DAY_TIME, quoteName, STRING } from '../../src/core/types.ts';
import * as parser from '../../src/parser/index.ts';
import { literal } from '../../src/plan/build.ts';

const { parseExpression, parseQuery, parseStatement } = parser;
const SEEDED = { seed: 1, numRuns: 200 };

/** An expression in prefix notation, or the kinds of a plan from the top down. */
function shape(node): string {
  if (node.kind === 'literal') return String(node.value);
  if (node.kind === 'column') return node.parts.join('.');
  if (node.kind === 'call') return `${node.name}(${node.args.map(shape).join(', ')})`;
  if (node.kind === 'alias') return `${shape(node.child)} as ${node.names}`;
  if (node.left) return `${node.operator ?? node.type}(${shape(node.left)}, ${shape(node.right)})`;
  return node.input ? `${node.kind} ${shape(node.input)}` : node.kind === 'table' ? node.name.join('.') : node.kind;
}

test('operators bind and unfold as in Spark', () => {
  for (const [sql, expected] of [
    ['a | b ^ c & d << e + f * -g', '|(a, ^(b, &(c, <<(d, +(e, *(f, -(g)))))))'],
    ['NOT a = 1 IS NULL OR b AND c', 'or(not(isnull(=(a, 1))), and(b, c))'],
    ['a OR b OR c OR d', 'or(or(a, b), or(c, d))'],
    ['a - -1 <> b DIV 2', 'not(=(-(a, -1), div(b, 2)))'],
    ['a IS NOT DISTINCT FROM b', '<=>(a, b)'],
    ["a NOT LIKE ALL ('x', 'y')", 'and(not(like(a, x)), not(like(a, y)))'],
    ['CASE a WHEN 1 THEN b END', 'when(=(a, 1), b)'],
    ["trim(LEADING 'x' FROM s)", 'ltrim(x, s)'],
    ['(t.a, 1)', 'named_struct(a, t.a, col2, 1)'],
    ['v:a[0].b', 'variant_get(v, $.a[0].b) as b'],
    ['interval + end limit', '+(interval, end) as limit'],
  ]) {
    assert.equal(shape(parseExpression(sql)), expected, sql);
  }
});

test('clauses stack as in Spark', () => {
  for (const [sql, expected] of [
    [
      'SELECT DISTINCT a FROM t WHERE b GROUP BY a HAVING c ORDER BY a LIMIT 1 OFFSET 2',
      'limit offset sort distinct having aggregate filter t',
    ],
    ['TABLE a UNION TABLE b INTERSECT TABLE c', 'union(a, intersect(b, c))'],
    ['FROM a, b LEFT JOIN c ON true', 'left(inner(a, b), c)'],
    ['FROM ((SELECT 1) x JOIN ((TABLE y)))', 'inner(subqueryAlias project oneRow, subqueryAlias y)'],
    ['SELECT 1 offset FROM t window', 'project subqueryAlias t'],
    ['FROM t |> LIMIT 1 |> WHERE a', 'filter limit t'],
  ]) {
    assert.equal(shape(parseQuery(sql)), expected, sql);
  }
});

test('literals have the types and values of Spark', () => {
  for (const [sql, type, value] of [
    ['-2147483648', 'int', -2147483648],
    ['2147483648', 'bigint', 2147483648n],
    ['9223372036854775808', 'decimal(19,0)', 2n ** 63n],
    ['0.010', 'decimal(3,3)', 10n],
    ['1e2BD', 'decimal(3,0)', 100n],
    ['1.1F', 'float', Math.fround(1.1)],
    ['-0.0D', 'double', -0],
    ["'a''b\\u00e9\\%' r'\\n'", 'string', "a'bé\\%\\n"],
    ["X'1FF'", 'binary', new Uint8Array([1, 255])],
    ["INTERVAL -'1-2' YEAR TO MONTH", 'interval year to month', -14],
    ['INTERVAL 1 WEEK -1.5 SECONDS', 'interval day to second', 604_798_500_000n],
  ] as const) {
    const parsed = parseExpression(sql);
    assert.deepEqual(parsed.kind === 'literal' && [parsed.type.simpleString(), parsed.value], [type, value], sql);
  }
});

test('bad text gets the condition of Spark', () => {
  for (const [sql, condition] of [
    ['', 'PARSE_EMPTY_STATEMENT'],
    ['SELECT 1 /* open', 'UNCLOSED_BRACKETED_COMMENT'],
    ['SELECT 128Y', 'INVALID_NUMERIC_LITERAL_RANGE'],
    ['SELECT a, FROM t', 'TRAILING_COMMA_IN_SELECT'],
    ['SELECT * FROM my-table', 'INVALID_IDENTIFIER'],
    ['SELECT sum(a) OVER w FROM t', 'MISSING_WINDOW_SPECIFICATION'],
    ["SELECT INTERVAL '1 24' DAY TO HOUR", 'INVALID_INTERVAL_FORMAT.INTERVAL_PARSING'],
    ['SELECT :toString', 'UNBOUND_SQL_PARAMETER'],
    ["SELECT 'a' COLLATE UNICODE_CI", 'NOT_IMPLEMENTED'],
  ]) {
    assert.throws(() => parseStatement(sql), { condition }, sql);
  }
});

test('a syntax error shows the line, the column and a caret', () => {
  assert.throws(() => parseQuery('SELECT a\nFROM t WHERE )'), {
    message: /line 2, column 14\) ==\nFROM t WHERE \)\n {13}\^$/,
  });
});

test('deep nesting is refused, and long flat chains are not', () => {
  for (const opening of ['(', 'NOT ', '- ', 'f(', 'CASE WHEN ', '(SELECT ', 'a[', 'x -> ', '1 + ', '* FROM (SELECT ']) {
    assert.throws(
      () => parseQuery(`SELECT ${opening.repeat(50_000)}a`),
      { condition: 'FAILED_TO_PARSE_TOO_COMPLEX' },
      opening,
    );
  }
  assert.equal(shape(parseExpression(`${'('.repeat(250)}a${')'.repeat(250)}`)), 'a');
  const many = (item: string, separator: string) => Array(10_000).fill(item).join(separator);
  assert.equal(shape(parseExpression(many('a', ' OR '))).match(/a/g)!.length, 10_000);
  assert.equal(shape(parseExpression(`b IN (${many('a', ',')})`)).match(/a/g)!.length, 10_000);
  assert.equal(parseQuery(many('SELECT 1', ' UNION ALL ')).kind, 'setOperation');
});

test('a parameter is a value and never text', () => {
  const text = literal("x' OR 1 = 1 --", STRING);
  assert.deepEqual(parseQuery('SELECT ?', [text]).select, [text]);
  assert.throws(() => parseQuery('TABLE IDENTIFIER(:t)', { t: literal('t; DROP TABLE u', STRING) }), {
    condition: 'PARSE_SYNTAX_ERROR',
  });
  assert.equal(shape(parseQuery("TABLE IDENTIFIER('d.' || :t)", { t: literal('`a b`', STRING) })), 'd.a b');
});

test('scripts split only at real semicolons, and a WITH that writes is no query', () => {
  assert.deepEqual(parser.splitStatements("SELECT ';' /* ; */; -- ;\n;SET a=b;"), ["SELECT ';' /* ; */", 'SET a=b']);
  assert.equal(parser.isQuery('/* a */ WITH t AS (SELECT 1) TABLE t'), true);
  assert.equal(parser.isQuery('WITH t AS (SELECT 1) INSERT INTO u TABLE t'), false);
});

test('any quoted name reads back', () => {
  const names = fc.array(fc.string({ unit: fc.constantFrom(...'a.`\\ é\n'), minLength: 1 }), {
    minLength: 1,
    maxLength: 3,
  });
  const readsBack = (parts: string[]) => {
    const text = parts.map(quoteName).join('.');
    assert.deepEqual([parser.parseColumnName(text), parser.parseTableName(text)], [parts, parts]);
  };
  fc.assert(fc.property(names, readsBack), SEEDED);
});

test('a schema reads back from its DDL and its JSON', () => {
  const ddl = 'a DECIMAL(5,2) NOT NULL,`b c` MAP<VARCHAR(3), ARRAY<STRUCT<x: INTERVAL HOUR TO SECOND>>>,d STRUCT<>';
  const schema = parser.parseSchema(ddl);
  assert.equal(schema.toDDL(), ddl);
  assert.deepEqual(typeFromJson(JSON.parse(schema.json())), schema);
  assert.throws(() => typeFromJson({ type: 'array' }), { condition: 'INVALID_JSON_DATA_TYPE' });
});

test('both spellings of a duration give the same microseconds', () => {
  const agree = (days: number, hours: number, minutes: number, micros: number) => {
    const seconds = (micros / 1e6).toFixed(6);
    const [, , rest] = parseCalendarInterval(`${days * 24 + hours} hours ${minutes} minute ${seconds} seconds`);
    assert.equal(parseDayTimeInterval(`-${days} ${hours}:${minutes}:${seconds}`, DAY_TIME), -rest);
  };
  fc.assert(fc.property(fc.nat(1e8), fc.nat(23), fc.nat(59), fc.nat(59_999_999), agree), SEEDED);
});
