import { inspect } from 'node:util';
import { SparkError } from '../core/errors.ts';
import type { PairColumns, Values } from './codec/columns.ts';

/** A value, cut short for an error message. */
export function preview(value: unknown): string {
  return inspect(value, { depth: 1, maxArrayLength: 5, maxStringLength: 60, breakLength: Infinity });
}

export function notAPair(record: unknown): SparkError {
  return new SparkError('NOT_A_PAIR', `An operation by key needs [key, value] records, and met ${preview(record)}.`);
}

export function checkedPair(record: unknown): readonly [unknown, unknown] {
  if (Array.isArray(record) && record.length === 2) return record as [unknown, unknown];
  throw notAPair(record);
}

export function unzipPairs(records: Values): PairColumns<Values> {
  const keys = new Array<unknown>(records.length);
  const values = new Array<unknown>(records.length);
  for (let i = 0; i < records.length; i++) {
    const record = checkedPair(records[i]);
    keys[i] = record[0];
    values[i] = record[1];
  }
  return { keys, values };
}
