import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { spark } from '../session.ts';
import { assertAnswers, assertConditions } from './column-answers.ts';

test('positions count characters, from either end', () =>
  assertAnswers(spark, ["'Mad tea-party'", "'ßé😀 ΟΣ'", "''", 'NULL'], {
    'substring(x, 0, 3)': ['Mad', 'ßé😀', '', null],
    'substring(x, -15, 4)': ['Ma', '', '', null],
    'substr(x, -2)': ['ty', 'ΟΣ', '', null],
    'left(x, -1)': ['', '', '', null],
    'right(x, 4)': ['arty', '😀 ΟΣ', '', null],
    "overlay(x, '__', 2)": ['M__ tea-party', 'ß__ ΟΣ', '__', null],
    'hex(substring(binary(x), 2, 2))': ['6164', '9FC3', '', null],
    "locate('t', x, 6)": ['12', '0', '0', null],
    "instr(x, ' ')": ['4', '4', '0', null],
    'length(x)': ['13', '6', '0', null],
    'octet_length(x)': ['13', '13', '0', null],
  }));

test('case follows the full mappings of Unicode', () =>
  assertAnswers(spark, ["'Mad tea-party'", "'ßé😀 ΟΣ'", "''", 'NULL'], {
    'upper(x)': ['MAD TEA-PARTY', 'SSÉ😀 ΟΣ', '', null],
    'lower(x)': ['mad tea-party', 'ßé😀 ος', '', null],
    'initcap(x)': ['Mad Tea-party', 'Ssé😀 Ος', '', null],
    'reverse(x)': ['ytrap-aet daM', 'ΣΟ 😀éß', '', null],
    'mask(x, otherChar => NULL)': ['Xxx xxx-xxxxx', 'xx😀 XX', '', null],
  }));

test('joining and cutting treat nulls and empty text as Spark does', () =>
  assertAnswers(spark, ["'Mad tea-party'", "'ßé😀 ΟΣ'", "''", 'NULL'], {
    'concat(x, 1)': ['Mad tea-party1', 'ßé😀 ΟΣ1', '1', null],
    "concat_ws('|', x, array('a', NULL))": ['Mad tea-party|a', 'ßé😀 ΟΣ|a', '|a', 'a'],
    "array_join(array(x, NULL), '|', '?')": ['Mad tea-party|?', 'ßé😀 ΟΣ|?', '|?', '?|?'],
    "elt(2, 'a', x)": ['Mad tea-party', 'ßé😀 ΟΣ', '', null],
    "split_part(x, ' ', -1)": ['tea-party', 'ΟΣ', '', null],
    "substring_index(x, 'a', -2)": ['-party', 'ßé😀 ΟΣ', '', null],
    "translate(x, 'aeM', 'e1')": ['ed t1e-perty', 'ßé😀 ΟΣ', '', null],
    "translate(x, 'ae', '1')": ['M1d t1-p1rty', 'ßé😀 ΟΣ', '', null],
    "replace(x, '', '!')": ['Mad tea-party', 'ßé😀 ΟΣ', '', null],
    "find_in_set(x, 'a,,b')": ['0', '0', '2', null],
  }));

test('only spaces are trimmed, and padding also cuts', () =>
  assertAnswers(spark, ["' \\ta '", "'xyx'", 'NULL'], {
    'trim(x)': ['\ta', 'xyx', null],
    "trim(LEADING 'x ' FROM x)": ['\ta ', 'yx', null],
    "btrim(x, 'x')": [' \ta ', 'y', null],
    "lpad(x, 6, 'ab')": ['ab \ta ', 'abaxyx', null],
    'rpad(x, 2)': [' \t', 'xy', null],
    "rpad(x, 9, '')": [' \ta ', 'xyx', null],
    'hex(lpad(binary(x), 5))': ['0020096120', '0000787978', null],
  }));

test('text turns into bytes and back', () =>
  assertAnswers(spark, ["'né'", "''", 'NULL'], {
    "hex(encode(x, 'UTF-16'))": ['FEFF006E00E9', '', null],
    "decode(encode(x, 'utf-32'), 'utf-32')": ['né', '', null],
    "decode(binary(x), 'ISO-8859-1')": ['nÃ©', '', null],
    'base64(x)': ['bsOp', '', null],
    'length(base64(repeat(x, 40)))': ['164', '0', null],
    "string(unbase64(concat(' ', base64(x))))": ['né', '', null],
    'is_valid_utf8(left(binary(x), 2))': ['false', 'true', null],
    'make_valid_utf8(left(binary(x), 2))': ['n�', '', null],
    "hex(try_to_binary(x, 'base64'))": [null, '', null],
  }));

test('formats round half up from the shortest digits', () =>
  assertAnswers(spark, ['1.005D', '-0.001D', '1234567.5D', '1e22D', "double('NaN')", 'NULL'], {
    "format_string('%.2f', x)": ['1.01', '-0.00', '1234567.50', '10000000000000000000000.00', 'NaN', 'nu'],
    "format_string('%.0f', x)": ['1', '-0', '1234568', '10000000000000000000000', 'NaN', ''],
    "format_string('%,14.1f|', x)": [
      '           1.0|',
      '          -0.0|',
      '   1,234,567.5|',
      '10,000,000,000,000,000,000,000.0|',
      '           NaN|',
      '             n|',
    ],
    "format_string('%.1e %<g', x)": [
      '1.0e+00 1.00500',
      '-1.0e-03 -0.00100000',
      '1.2e+06 1.23457e+06',
      '1.0e+22 1.00000e+22',
      'NaN NaN',
      'n null',
    ],
    "format_string('%2$-3s|%1$04d', 7, 'a')": ['a  |0007', 'a  |0007', 'a  |0007', 'a  |0007', 'a  |0007', 'a  |0007'],
  }));

test('names, numbers and sentences are taken apart', () =>
  assertAnswers(spark, ["'Ashcraft'", "'4539578763621486'", '"It\'s 3.5 km. Go on!"', "'émile'"], {
    'soundex(x)': ['A261', '4539578763621486', 'I322', 'émile'],
    'luhn_check(x)': ['false', 'true', 'false', 'false'],
    'sentences(x)': ['[[Ashcraft]]', '[[4539578763621486]]', "[[It's, 3.5, km], [Go, on]]", '[[émile]]'],
    "levenshtein(x, 'emile')": ['8', '16', '18', '1'],
    "levenshtein(x, 'emile', 2)": ['-1', '-1', '-1', '1'],
    'quote(x)': ["'Ashcraft'", "'4539578763621486'", "'It\\'s 3.5 km. Go on!'", "'émile'"],
    "decode(x, 'émile', 'yes', 'no')": ['no', 'no', 'no', 'yes'],
  }));

test('bad arguments are named', () =>
  assertConditions(spark, {
    "elt(3, 'a')": 'INVALID_ARRAY_INDEX',
    "split_part('a', ',', 0)": 'INVALID_INDEX_OF_ZERO',
    "encode('é', 'us-ascii')": 'MALFORMED_CHARACTER_CODING',
    "encode('a', 'ebcdic')": 'INVALID_PARAMETER_VALUE.CHARSET',
    "to_binary('zz')": 'CONVERSION_INVALID_INPUT',
    "validate_utf8(X'C3')": 'INVALID_UTF8_STRING',
    "mask('a', 'XY')": 'DATATYPE_MISMATCH.INPUT_SIZE_NOT_ONE',
    "format_string('%0$s', 1)": 'INVALID_PARAMETER_VALUE.ZERO_INDEX',
    'randstr(-1)': 'INVALID_PARAMETER_VALUE.LENGTH',
  }));

test('substring, reverse and upper agree with the same steps on code points', async () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'ß', 'é', '\u0301', '😀', 'ƛ', ' '), maxLength: 8 });
  const samples = fc.sample(fc.tuple(text, fc.integer({ min: -10, max: 10 }), fc.integer({ min: -2, max: 10 })), {
    seed: 1,
    numRuns: 500,
  });
  const rows = await spark
    .createDataFrame(samples, 's string, pos int, len int')
    .selectExpr('s', 'pos', 'len', 'substring(s, pos, len) AS part', 'reverse(s) AS reversed', 'upper(s) AS upper')
    .collect();
  assert.equal(rows.length, samples.length);
  for (const { s, pos, len, ...found } of rows) {
    const points = [...s];
    const start = pos < 0 ? points.length + pos : Math.max(pos - 1, 0);
    const part = points.slice(Math.max(start, 0), Math.max(start + len, 0)).join('');
    assert.deepEqual(found, { part, reversed: points.toReversed().join(''), upper: s.toUpperCase() });
  }
});
