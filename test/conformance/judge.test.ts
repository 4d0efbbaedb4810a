import assert from 'node:assert/strict';
import { test } from 'node:test';
import { judge } from '../../conformance/judge.ts';

const columns = [
  ['a', 'double'],
  ['(b + 1)', 'string'],
] as const;
const rows = [
  ['0.1', '1.0'],
  ['0.0', null],
];
const recorded = { id: 'suite/x/1', setup: [], sql: 'SELECT a, b + 1', columns, rows };
const failing = { id: 'suite/x/2', setup: [], sql: '', error: 'DIVIDE_BY_ZERO' };

test('outcomes follow their definitions', () => {
  for (const [expected, actual, outcome] of [
    [recorded, { columns, rows: [rows[1], ['0.10000000000000002', '1.0']] }, 'passed'],
    [{ ...recorded, ordered: true }, { columns, rows: rows.toReversed() }, 'wrong'],
    [recorded, { columns, rows: [['0.1000001', '1.0'], rows[1]] }, 'wrong'],
    [recorded, { columns, rows: [['0.1', '1.0000000000000002'], rows[1]] }, 'wrong'],
    [recorded, { columns, rows: [rows[0], ['-0.0', null]] }, 'wrong'],
    [recorded, { columns, rows: [...rows, rows[0]] }, 'wrong'],
    [recorded, { columns: [['a', 'float'], columns[1]], rows }, 'wrong'],
    [recorded, { columns: [['z', 'double'], columns[1]], rows }, 'wrong'],
    [recorded, { columns: [columns[0], ['b+1', 'string']], rows }, 'misnamed'],
    [recorded, { error: 'NOT_IMPLEMENTED' }, 'unsupported'],
    [recorded, { error: 'INTERNAL_ERROR' }, 'wrong'],
    [failing, { error: 'DIVIDE_BY_ZERO' }, 'passed'],
    [failing, { error: 'CAST_OVERFLOW' }, 'misnamed'],
    [failing, { columns, rows }, 'wrong'],
  ]) {
    assert.equal(judge(expected, actual).outcome, outcome, JSON.stringify(actual));
  }
});
