import assert from 'node:assert/strict';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { deflateSync, gzipSync } from 'node:zlib';
import { Decimal } from 'faisca';
import fc from 'fast-check';
import { spark } from '../../session.ts';
import { fileOf, folderOf, newPath, textOf, typesOf, valuesOf } from './folder.ts';

// Keeps the warnings about these odd files from being printed.
process.removeAllListeners('warning');

const read = (text, options = {}) => spark.read.csv(fileOf(text), { header: true, inferSchema: true, ...options });

test("inference gives Spark's types, and keeps ids intact", async () => {
  const frame = read(
    'i,l,d,b,day,at,zip,id,code,clock,none\n' +
      '1,3000000000,1,true,2024-02-29,2024-01-01,007,12345678901234567890,12d,10:30,\n' +
      '-2,1,2.5e3,FALSE,,2024-01-01T10:00:00.123456+01:00,1,1,1,11:00,\n',
  );
  const types = ['int', 'bigint', 'double', 'boolean', 'date', 'timestamp', 'string', 'decimal(20,0)'];
  assert.deepEqual(await typesOf(frame), [...types, 'string', 'string', 'string']);
  const [first, second] = await frame.collect();
  assert.deepEqual(
    [first.zip, first.id, first.day],
    ['007', new Decimal('12345678901234567890'), new Date('2024-02-29')],
  );
  assert.deepEqual(
    [second.d, second.b, second.at.toISOString(), second.at.microsecond],
    [2500, false, '2024-01-01T09:00:00.123Z', 456],
  );
});

test('inference sees the last row of a long file', async () => {
  const frame = read(`a,b,c,d\n${'1,1,,1\n'.repeat(30_000)}1.5,01,7,9007199254740993\n`);
  assert.deepEqual(await typesOf(frame), ['double', 'string', 'int', 'bigint']);
  assert.deepEqual((await frame.tail(1)).map(Object.values), [[1.5, '01', 7, 9007199254740993n]]);
});

test('files read right as people save them', async () => {
  const rows = [
    { id: 1, note: 'say "hi", then\nleave' },
    { id: 2, note: 'c:\\olá' },
  ];
  const plain = 'id,note\n1,"say ""hi"", then\nleave"\n2,"c:\\olá"\n';
  const by = (separator) => plain.replace(/^(id|\d),/gm, `$1${separator}`);
  const forms = [
    plain,
    `\ufeff${plain}`,
    plain.trimEnd(),
    plain.replace(/(note|")\n/g, '$1\r\n'),
    plain.replace(/(note|")\n/g, '$1\r'),
    plain.replace('note\n', 'note\r\n'),
    plain.replaceAll('""', '\\"'),
    `\n\n${plain.replace('\n2', '\n\n  \n2')}\n\n`,
    `${plain},\n,\n`,
    by(';'),
    by('\t'),
    `sep=|\n${by('|')}`,
  ];
  for (const form of forms) assert.deepEqual(await read(form).collect(), rows, JSON.stringify(form));
  assert.deepEqual(await read(Buffer.from(`\ufeff${plain}`, 'utf16le'), { encoding: 'UTF-16LE' }).collect(), rows);
  assert.deepEqual(await read(`Report\n\n${plain}`, { skipRows: 2 }).collect(), rows);
  assert.deepEqual(await valuesOf(read(Buffer.from('a\n\x80 \xe9', 'latin1'), { encoding: 'windows-1252' })), [
    ['€ é'],
  ]);
});

test('what cannot be read right names the place and the option', async () => {
  const cases = [
    ['a,b\n1,2\n\n3,x\n', { schema: 'a int, b int' }, /data\.csv, line 4, column 2 \(`b`\), has 'x'.*int.*PERMISSIVE/],
    ['a,b\n"1\n1",2\n3,4,5\n', {}, /line 4, has 3 fields instead of 2/],
    ['a,b\n1,"open\n2,x\n', {}, /line 2, column 2, has a quote/],
    ['Report\n\na,b\n1,2\n3,4\n', {}, /line 1.*skipRows to 2/],
    ['Report;;\na;b;c\n1;2;3\n', {}, /skipRows to 1/],
    ['a;b\n1;2,5\n', { schema: 'a int, b decimal(5,1)' }, /decimalSeparator/],
    ['a\n31/01/2024\n', { schema: 'a date' }, /dateFormat/],
    ['a\n1.5\n', { schema: 'a int' }, /'1.5'/],
    ['b,a\n1,2\n', { schema: 'a int, b int' }, /enforceSchema/],
    [Buffer.from(`a,b\n${'1,x\n'.repeat(30_000)}1,\xe9\n`, 'latin1'), {}, /line 30002.*encoding/],
    [Buffer.from('name,b\n1,2\n', 'utf16le'), {}, /encoding/],
    ['a\n1\n', { header: 'yes' }, /option header/],
  ];
  for (const [text, options, message] of cases) await assert.rejects(read(text, options).collect(), message);
  const cut = fileOf(gzipSync('1,2\n'.repeat(1000)).subarray(0, -12), 'data.csv.gz');
  await assert.rejects(spark.read.csv(cut).count(), /cut short/);
  const swapped = folderOf({ '1.csv': 'a,b\n1,2\n', '2.csv': 'b,a\n2,1\n' });
  await assert.rejects(spark.read.csv(swapped, { header: true }).collect(), /2\.csv.*unionByName/);
});

test('other spellings stay text with a warning, or are read by an option', async () => {
  const text = 'price;day\n1.234,5;31/01/2024\n7;01/02/2024\n';
  const warned = once(process, 'warning');
  assert.deepEqual(await typesOf(read(text)), ['string', 'string']);
  assert.match((await warned)[0].message, /`price`.*decimalSeparator/);
  assert.deepEqual(await valuesOf(read(text, { decimalSeparator: ',', dateFormat: 'dd/MM/yyyy' })), [
    [1234.5, new Date('2024-01-31')],
    [7, new Date('2024-02-01')],
  ]);
});

test('bad records are kept or dropped when that is asked for', async () => {
  const text = 'a,b\n1,2\n3,x\n4\n';
  const schema = 'a int, b int';
  assert.deepEqual(await valuesOf(read(text, { schema, mode: 'permissive' })), [
    [1, 2],
    [3, null],
    [4, null],
  ]);
  const kept = read(text, { schema: `${schema}, _corrupt_record string` }).select('_corrupt_record');
  assert.deepEqual(await valuesOf(kept), [[null], ['3,x'], ['4']]);
  assert.equal(await read(text, { schema, mode: 'DROPMALFORMED' }).count(), 1);
});

test("Spark's options shape the reading", async () => {
  const options = { sep: '::', quote: "'", comment: '#', nullValue: 'NA', ignoreLeadingWhiteSpace: true };
  assert.deepEqual(await read("# note\na:: b\nNA::'x::y'\n 2::\n", options).collect(), [
    { a: null, b: 'x::y' },
    { a: 2, b: null },
  ]);
  assert.deepEqual(await valuesOf(read('a,b\nNA,""\n', { nullValue: 'NA' })), [[null, '']]);
  assert.deepEqual(await read('a,A,\n1,2,3\n').columns(), ['a0', 'A1', '_c2']);
  assert.deepEqual(await spark.read.csv(fileOf('1,2\n')).collect(), [{ _c0: '1', _c1: '2' }]);
  assert.deepEqual(await read('').columns(), []);
});

test('the quick and the exact reader agree', async () => {
  const spellings = [
    '1',
    '-0',
    '+1',
    '01',
    '1.50',
    '1e3',
    '1_0',
    ' 1',
    '2147483648',
    '9007199254740993',
    'NaN',
    'true',
    'x',
  ];
  const times = ['2024-02-29', '2023-02-29', '0000-01-01', '2024-01-01 10:00:00', '2024-01-01T10:00:00.5-03:00'];
  const quoting = [
    '',
    '""',
    '"a,b"',
    '"a""b"',
    '"a\nb"',
    'a"b',
    ' "a"',
    '"a" ',
    '  "a"',
    '"a\\"',
    '"a\\"b"',
    '"a"b',
    ' ',
  ];
  const cell = fc.constantFrom(...spellings, ...times, ...quoting);
  const table = fc
    .integer({ min: 1, max: 3 })
    .chain((width) => fc.array(fc.array(cell, { minLength: width, maxLength: width }), { minLength: 1, maxLength: 3 }));
  const outcome = (path) => {
    const frame = spark.read.csv(path, { inferSchema: true });
    return Promise.all([typesOf(frame), valuesOf(frame)]).catch((error) => error.condition);
  };
  const agree = async (rows, lineEnd) => {
    const text = rows.map((row) => row.join() + lineEnd).join('');
    const path = fileOf(text);
    // Only JavaScript reads this compression.
    writeFileSync(`${path}.deflate`, deflateSync(text));
    assert.deepEqual(await outcome(path), await outcome(`${path}.deflate`));
  };
  await fc.assert(fc.asyncProperty(table, fc.constantFrom('\n', '\r\n'), agree), {
    seed: 5,
    numRuns: 25,
  });
});

test('any text survives being written and read', async () => {
  const text = fc.option(fc.string({ unit: fc.constantFrom(...'a ,;"\\\n\r#é\t'), minLength: 1 }), { nil: null });
  const survives = async (rows, options) => {
    const path = newPath();
    await spark.createDataFrame(rows, 'a string, b string').write.csv(path, options);
    assert.deepEqual(await valuesOf(spark.read.csv(path, { ...options, schema: 'a string, b string' })), rows);
  };
  const options = fc.constantFrom({}, { header: true }, { escape: '"' }, { sep: ';', compression: 'gzip' });
  await fc.assert(fc.asyncProperty(fc.array(fc.tuple(text, text), { maxLength: 4 }), options, survives), {
    seed: 6,
    numRuns: 25,
  });
});

test('values are written as Spark prints them, to the microsecond', async () => {
  const path = newPath();
  const columns = `1e7D AS d, 'a"b' AS s, '' AS e, timestamp'2024-01-01 10:00:00' AS t, timestamp'2024-01-01 10:00:00.000001' AS \`u,v\``;
  await spark.sql(`SELECT ${columns}`).write.csv(path, { header: true });
  assert.equal(textOf(path), 'd,s,e,t,"u,v"\n1.0E7,"a\\"b","",2024-01-01T10:00:00.000Z,2024-01-01T10:00:00.000001Z\n');
});

test('a file that changes under a frame is checked again', async () => {
  const path = fileOf('1\n');
  const frame = spark.read.csv(path, { inferSchema: true });
  assert.deepEqual(await valuesOf(frame), [[1]]);
  writeFileSync(path, '1\n2.5\n');
  await assert.rejects(frame.collect(), /line 2.*'2.5'/);
});
