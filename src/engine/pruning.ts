/** Tells from what is known of a file's columns whether a filter can pass any of its rows. */
import type { Datum } from '../core/datum.ts';
import type { SourceFilter } from './source-filter.ts';

/** What is known of one column in one file. Whatever is left out is unknown. */
export interface Bounds {
  readonly min?: Datum;
  readonly max?: Datum;
  readonly nulls?: 'none' | 'all';
}

/** The bounds of a column that has one value throughout. */
export function exactly(value: Datum): Bounds {
  return value === null ? { nulls: 'all' } : { min: value, max: value, nulls: 'none' };
}

/** NaN where the order is not known here. Strings go by their UTF-8 bytes, as in Spark. */
export function compareDatums(a: Datum | undefined, b: Datum): number {
  if (typeof a === 'string') return Buffer.compare(Buffer.from(a), Buffer.from(b as string));
  if (a === undefined || typeof a === 'object' || Number.isNaN(a) || Number.isNaN(b)) return Number.NaN;
  return Number(a > (b as typeof a)) - Number(a < (b as typeof a));
}

/** Whether no row can pass, given how the least and the greatest value compare with the filter's. */
const RULED_OUT: Readonly<Record<string, (min: number, max: number) => boolean>> = {
  '=': (min, max) => min > 0 || max < 0,
  '!=': (min, max) => min === 0 && max === 0,
  '<': (min) => min >= 0,
  '<=': (min) => min > 0,
  '>': (_, max) => max <= 0,
  '>=': (_, max) => max < 0,
};

export function mayPass(filter: SourceFilter, boundsOf: (column: number) => Bounds): boolean {
  if ('filters' in filter) {
    const passes = (part: SourceFilter): boolean => mayPass(part, boundsOf);
    return filter.kind === 'and' ? filter.filters.every(passes) : filter.filters.some(passes);
  }
  const { min, max, nulls } = boundsOf(filter.column);
  if (nulls === 'all') return filter.kind === 'isNull';
  const mayHold = (kind: string, value: Datum): boolean =>
    !RULED_OUT[kind](compareDatums(min, value), compareDatums(max, value));
  switch (filter.kind) {
    case 'isNull':
      return nulls !== 'none';
    case 'isNotNull':
      return true;
    case 'in':
      return filter.values.some((value) => mayHold('=', value));
    case 'startsWith':
    case 'endsWith':
    case 'contains':
      if (typeof min !== 'string' || min !== max) return true;
      return min[filter.kind === 'contains' ? 'includes' : filter.kind](filter.value);
    default:
      return mayHold(filter.kind, filter.value);
  }
}
