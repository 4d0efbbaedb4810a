import type { Cell } from './workload.ts';

/** A JavaScript value in the form that `cell` of spark_peer.py gives the same value. */
export function cell(value: unknown): Cell {
  if (value instanceof Date) return value.toISOString().replace(/(T00:00:00.000)?Z$/, '');
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value === 'number') return Number.isFinite(value) ? value : String(value);
  return value === null || typeof value === 'boolean' ? value : String(value);
}
