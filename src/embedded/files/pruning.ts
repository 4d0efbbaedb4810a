import type { Datum } from '../../core/datum.ts';
import type { SourceFilter } from '../../engine/source-filter.ts';

/** Undefined where the order is not known here. Strings go by their UTF-8 bytes, as in Spark. */
function compare(a: Datum, b: Datum): number | undefined {
  if (typeof a === 'string') return Buffer.compare(Buffer.from(a), Buffer.from(b as string));
  if (typeof a === 'object' || Number.isNaN(a) || Number.isNaN(b)) return undefined;
  return Number(a > (b as typeof a)) - Number(a < (b as typeof a));
}

const ORDER_TESTS = {
  '=': (order: number) => order === 0,
  '!=': (order: number) => order !== 0,
  '<': (order: number) => order < 0,
  '<=': (order: number) => order <= 0,
  '>': (order: number) => order > 0,
  '>=': (order: number) => order >= 0,
};

/** Whether some row of a file may pass. `known` gives a column's value where the whole file has the same one. */
export function mayPass(filter: SourceFilter, known: (column: number) => Datum | undefined): boolean {
  if ('filters' in filter) {
    const passes = (part: SourceFilter): boolean => mayPass(part, known);
    return filter.kind === 'and' ? filter.filters.every(passes) : filter.filters.some(passes);
  }
  const value = known(filter.column);
  if (value === undefined) return true;
  if (value === null) return filter.kind === 'isNull';
  switch (filter.kind) {
    case 'isNull':
    case 'isNotNull':
      return filter.kind === 'isNotNull';
    case 'in':
      return filter.values.some((each) => !compare(value, each));
    case 'startsWith':
    case 'endsWith':
      return (value as string)[filter.kind](filter.value);
    case 'contains':
      return (value as string).includes(filter.value);
    default: {
      const order = compare(value, filter.value);
      return order === undefined || ORDER_TESTS[filter.kind](order);
    }
  }
}
