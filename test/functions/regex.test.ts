import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { remote, spark } from '../session.ts';
import { assertAnswers, assertConditions } from './column-answers.ts';

test('LIKE has an escape, and may take its pattern from a column', () =>
  assertAnswers(spark, ["'50%'", "'5\\\\0'", "'É\\n'", 'NULL'], {
    "x LIKE '%\\\\%'": ['true', 'false', 'false', null],
    "x LIKE '_\\\\_' ESCAPE '!'": ['false', 'true', 'false', null],
    "x ILIKE 'é_'": ['false', 'false', 'true', null],
    "'50%' LIKE replace(x, '\\\\', '\\\\\\\\')": ['true', 'false', 'false', null],
  }));

test('anchors, classes and flags mean what they do in Java', () =>
  assertAnswers(spark, ["'ab\\n'", "'Éa b'", "'a\\r\\nb'", 'NULL'], {
    "x RLIKE 'b$'": ['true', 'true', 'true', null],
    "x RLIKE 'a.'": ['true', 'true', 'false', null],
    "x RLIKE '\\\\ba'": ['true', 'false', 'true', null],
    "x RLIKE '(?i)é'": ['false', 'false', 'false', null],
    "x RLIKE '(?iu)é'": ['false', 'true', 'false', null],
    "regexp_replace(x, '(?m)^', '>')": ['>ab\n', '>Éa b', '>a\r\n>b', null],
    "regexp_extract_all(x, '[\\\\p{L}&&[^b]]+', 0)": ['[a]', '[Éa]', '[a]', null],
    "regexp_count(x, '\\\\R')": ['1', '0', '1', null],
    "regexp_instr(x, '\\\\Qa \\\\E')": ['0', '2', '0', null],
  }));

test('look-around, back-references and empty matches work', () =>
  assertAnswers(spark, ["'1234567'", "'aab,,c,'", "''"], {
    "regexp_replace(x, '(\\\\d)(?=(\\\\d{3})+$)', '$1,')": ['1,234,567', 'aab,,c,', ''],
    "regexp_extract(x, '(.)\\\\1')": ['', 'a', ''],
    "regexp_replace(x, 'a*', '-')": ['-1-2-3-4-5-6-7-', '--b-,-,-c-,-', '-'],
    "regexp_replace(x, '^.', '\\\\$', 2)": ['1$34567', 'a$b,,c,', ''],
    "regexp_substr(x, 'a++a')": [null, null, null],
    "split(x, ',')": ['[1234567]', '[aab, , c, ]', '[]'],
    "split(x, ',', 2)": ['[1234567]', '[aab, ,c,]', '[]'],
    "split(x, '', 3)": ['[1, 2, 34567]', '[a, a, b,,c,]', '[]'],
    "split(x, '(?<=,)')": ['[1234567]', '[aab,, ,, c,, ]', '[]'],
  }));

test('bad patterns are named', () =>
  assertConditions(spark, {
    "'a' RLIKE '('": 'INVALID_PARAMETER_VALUE.PATTERN',
    "'a' RLIKE '\\\\y'": 'INVALID_PARAMETER_VALUE.PATTERN',
    "regexp_extract('a', 'a', 1)": 'INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX',
    "regexp_replace('a', 'a', '$1')": 'INVALID_REGEXP_REPLACE',
    "regexp_replace('a', 'a', '', 0)": 'DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE',
    "'a' LIKE '\\\\a'": 'INVALID_FORMAT.ESC_IN_THE_MIDDLE',
  }));

test("loops, references and \\G keep to Java's rules where JavaScript has others", () =>
  assertAnswers(spark, ["'The the ab'", "'aab'", "'b'"], {
    "regexp_extract(x, '(?i)\\\\b(\\\\w+) \\\\1\\\\b')": ['The', '', ''],
    "x RLIKE '^(a)?\\\\1b'": ['false', 'true', 'false'],
    "regexp_extract(x, '(?:(a)|b)+$')": ['a', 'a', ''],
    "regexp_replace(x, '(a*)*b', '<$1>')": ['The the <>', '<>', '<>'],
    "regexp_replace(x, '(?:|a)*', '-')": ['-T-h-e- -t-h-e- -a-b-', '-a-a-b-', '-b-'],
    "split(x, '(?<=\\\\G..)')": ['[Th, e , th, e , ab, ]', '[aa, b]', '[b]'],
  }));

test('a pattern nested past the limit is refused', { skip: remote }, () =>
  assertConditions(spark, { "'a' RLIKE repeat('(', 100000)": 'INVALID_PARAMETER_VALUE.PATTERN' }),
);

test('a constant pattern answers as the same pattern from a column does', async () => {
  const atom = fc.constantFrom('a', 'b', '.', '\\s', '[^a]', '(?i:B)', '(?:a|ab)', '\\w');
  const piece = fc.oneof(
    fc.tuple(atom, fc.constantFrom('', '', '+', '*', '?', '+?', '{2}')).map((parts) => parts.join('')),
    fc.constantFrom('^', '$', '\\b', '|'),
  );
  const patterns = fc.sample(
    fc.array(piece, { minLength: 1, maxLength: 4 }).map((pieces) => `(${pieces.join('')})`),
    { seed: 2, numRuns: 60 },
  );
  const texts = fc.sample(fc.string({ unit: fc.constantFrom('a', 'b', ' ', '\n', 'é'), maxLength: 6 }), {
    seed: 3,
    numRuns: 60,
  });
  const calls = (p) =>
    `struct(s RLIKE ${p}, regexp_replace(s, ${p}, '<$1>'), regexp_extract(s, ${p}), regexp_extract_all(s, ${p}), split(s, ${p}))`;
  for (const pattern of patterns) {
    const frame = spark.createDataFrame(
      texts.map((text) => [text, pattern]),
      's string, p string',
    );
    const rows = await frame
      .selectExpr('s', `${calls(`r'${pattern}'`)} AS fixed`, `${calls('p')} AS varying`)
      .collect();
    for (const { s, fixed, varying } of rows) assert.deepEqual(fixed, varying, JSON.stringify([pattern, s]));
  }
});
