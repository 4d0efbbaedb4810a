import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as T from '../../src/core/types.ts';
import { dateOfMicros } from '../../src/core/values/dates.ts';
import { Decimal } from '../../src/core/values/decimal.ts';
import { inferSchema, literalType } from '../../src/core/values/infer.ts';
import { CalendarInterval, DayTimeInterval } from '../../src/core/values/intervals.ts';
import { datumConverter } from '../../src/core/values/to-datum.ts';

test('decimal arithmetic is exact', () => {
  assert.equal(`${new Decimal('19.99').multiply(3).plus('0.03')}`, '60.00');
  assert.equal(`${new Decimal(0.1).plus(0.2)}`, '0.3');
  assert.equal(`${new Decimal('-2').divide('0.3', 2)}`, '-6.67');
  assert.equal(`${new Decimal('-0.005').round(2)}`, '-0.01');
  assert.equal(JSON.stringify(new Decimal('1.5e3')), '"1500"');
  assert.equal(new Decimal('9').compare('10'), -1);
  assert.notDeepEqual(new Decimal('1.5'), new Decimal('2.5'));
  assert.throws(() => new Decimal('9') > new Decimal('10'), /compare/);
  assert.throws(() => new Decimal('.'), /not a decimal/);
});

test('a timestamp is a plain Date unless it has microseconds', () => {
  assert.deepEqual(dateOfMicros(2000n), new Date(2));
  assert.deepEqual(dateOfMicros(-1n), Object.assign(new Date(-1), { microsecond: 999 }));
});

test('intervals print as ISO durations', () => {
  assert.equal(`${new CalendarInterval(14, 3, 3_610_500_000n)}`, 'P1Y2M3DT1H10.5S');
  assert.equal(`${new DayTimeInterval(-10_000_000)}`, 'PT-10S');
});

test('a value that does not fit names its column', () => {
  const misfits = [
    [2 ** 53, T.BIGINT, /not exact/],
    [1.5, T.INT, /whole number/],
    [128, T.TINYINT, /out of range/],
    ['1', T.DOUBLE, /takes a number/],
    [null, T.INT, /no nulls/],
    ['100', new T.DecimalType(3, 1), /out of range/],
    [new Date(1), T.DATE, /midnight/],
    [new Map().set(1, 1).set(1n, 2), new T.MapType(T.BIGINT, T.INT), /keys are equal/],
  ];
  for (const [value, type, reason] of misfits) {
    const convert = () => datumConverter(type, 'price', false)(value);
    assert.throws(convert, reason);
    assert.throws(convert, /column price/);
  }
});

test('inference sees every row', () => {
  const rows = [
    { id: 1, x: 1, tags: [] },
    { id: 2n, x: 0.5, tags: [{ at: new Date(0) }], price: new Decimal('1.5') },
  ];
  const expected = 'struct<id:bigint,x:double,tags:array<struct<at:timestamp>>,price:decimal(38,18)>';
  assert.equal(inferSchema(rows).simpleString(), expected);
  assert.equal(inferSchema([[1, 'a']], ['n']).simpleString(), 'struct<n:bigint,_2:string>');
  assert.throws(() => inferSchema([{ a: null }]), { condition: 'CANNOT_DETERMINE_TYPE' });
  assert.throws(() => inferSchema([{ a: 1 }, { a: [1] }]), { condition: 'CANNOT_MERGE_TYPE' });
  assert.throws(() => inferSchema([{ a: new Set() }]), { condition: 'CANNOT_INFER_TYPE_FOR_FIELD' });
});

test('a literal has the narrowest type', () => {
  const types = [1, 2 ** 31, 1n, 1.5, new Decimal('0.05'), null].map((value) => `${literalType(value)}`);
  assert.deepEqual(types, ['int', 'bigint', 'bigint', 'double', 'decimal(2,2)', 'void']);
});
