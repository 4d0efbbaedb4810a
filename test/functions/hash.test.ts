import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { spark } from '../session.ts';
import { assertAnswers, assertConditions } from './column-answers.ts';

test('numbers hash as in Spark, whatever their type', () =>
  assertAnswers(spark, ['0L', '-7L', '2000000000L', 'NULL'], {
    'hash(x)': ['-1670924195', '222034016', '1322505493', '42'],
    'hash(int(x), x > 0)': ['59727262', '1943925164', '1512688576', '42'],
    'hash(x * -1.5D)': ['-1670924195', '-288302418', '815237952', '42'],
    'hash(CAST(x AS DECIMAL(30, 2)))': ['-783713497', '200332398', '1373193095', '42'],
    'xxhash64(x)': ['-5252525462095825812', '-1663473129717591079', '8427850110164746589', '42'],
    'xxhash64(int(x), x > 0)': ['1151812168208346021', '17258650536122678', '7755621744876324674', '42'],
    'xxhash64(x * -1.5D)': ['-5252525462095825812', '-401586220261913629', '-6184711284139720765', '42'],
    'xxhash64(CAST(x AS DECIMAL(30, 2)))': ['-8959994473701255385', '2160482039129695208', '244632058150135951', '42'],
  }));

test('text hashes as in Spark, whatever its length', () =>
  assertAnswers(spark, ["''", "'héllo'", "repeat('spark ', 13)", 'NULL'], {
    'hash(x)': ['142593372', '1212979866', '1806468078', '42'],
    'hash(1, x)': ['-773700807', '306359979', '-1553122267', '-559580957'],
    'xxhash64(x)': ['-7444071767201028348', '501425390238239234', '-5101645789725522281', '42'],
    'crc32(x)': ['0', '2654700086', '2843148339', null],
    'left(md5(x), 8)': ['d41d8cd9', 'be50e847', '9edd9271', null],
    'left(sha1(x), 8)': ['da39a3ee', '35b5ea45', '2f3b4692', null],
    'left(sha2(x, 0), 8)': ['e3b0c442', '3c48591d', '3dd1ba97', null],
    'left(sha2(x, 384), 8)': ['38b060a7', '19d752a0', '3830ef05', null],
    'sha2(x, 1)': [null, null, null, null],
  }));

test('AES decrypts what it encrypted', () =>
  assertAnswers(spark, ["'secret'", "''", 'NULL'], {
    "hex(aes_encrypt(x, 'sixteen byte key', 'ECB'))": [
      '4DC0B5B726C4FFA68DF2348C958A1B39',
      '32034F5B56D7C3E0BB8D0464209E3732',
      null,
    ],
    "string(aes_decrypt(aes_encrypt(x, 'sixteen byte key'), 'sixteen byte key'))": ['secret', '', null],
    "string(aes_decrypt(aes_encrypt(x, 'sixteen byte key', 'CBC'), 'sixteen byte key', 'CBC'))": ['secret', '', null],
    "try_aes_decrypt(aes_encrypt(x, 'sixteen byte key'), 'sixteen byte KEY')": [null, null, null],
  }));

test('bad arguments are named', () =>
  assertConditions(spark, {
    'hash(map(1, 2))': 'DATATYPE_MISMATCH.HASH_MAP_TYPE',
    "aes_encrypt('a', 'short')": 'INVALID_PARAMETER_VALUE.AES_KEY_LENGTH',
    "aes_encrypt('a', 'sixteen byte key', 'OFB')": 'UNSUPPORTED_FEATURE.AES_MODE',
    "aes_decrypt('a', 'sixteen byte key')": 'INVALID_PARAMETER_VALUE.AES_CRYPTO_ERROR',
  }));

test('each row is encrypted with a vector of its own', async () => {
  const [{ n }] = await spark
    .sql("SELECT count(DISTINCT aes_encrypt('a', 'sixteen byte key')) AS n FROM range(50)")
    .collect();
  assert.equal(n, 50);
});

test('values hash as the struct of them does', async () => {
  const row = fc.tuple(
    fc.integer(),
    fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }),
    fc.option(fc.double()),
    fc.option(fc.string({ unit: 'grapheme' })),
  );
  const frame = spark.createDataFrame(fc.sample(row, { seed: 4, numRuns: 500 }), 'i int, l bigint, d double, s string');
  const agree = (f) => `${f}(i, l, d, s) = ${f}(struct(i, l, d, s))`;
  assert.equal(await frame.where(`${agree('hash')} AND ${agree('xxhash64')}`).count(), 500);
});
