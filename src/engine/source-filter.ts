import type { Datum } from '../core/datum.ts';

/**
 * A condition that a source may use to read less. The engine tests every row again, so a source may ignore a filter
 * or keep more rows than it asks for, but never fewer. `column` is a position in the source's schema, and the values
 * have that column's type and are not null.
 */
export type SourceFilter =
  | { readonly kind: '=' | '!=' | '<' | '<=' | '>' | '>='; readonly column: number; readonly value: Datum }
  | { readonly kind: 'startsWith' | 'endsWith' | 'contains'; readonly column: number; readonly value: string }
  | { readonly kind: 'in'; readonly column: number; readonly values: readonly Datum[] }
  | { readonly kind: 'isNull' | 'isNotNull'; readonly column: number }
  | { readonly kind: 'and' | 'or'; readonly filters: readonly SourceFilter[] };

/** What a query needs of a source. */
export interface ScanRequest {
  /** Positions in the source's schema, ascending. Empty where only the number of rows matters. */
  readonly columns: readonly number[];
  /** All of these hold for the rows that the query keeps. */
  readonly filters: readonly SourceFilter[];
  /** The query reads no more rows than this. Never set together with filters. */
  readonly limit?: number;
}

/** Whether every column of the filter passes the test. */
export function readsOnly(filter: SourceFilter, test: (column: number) => boolean): boolean {
  return 'filters' in filter ? filter.filters.every((part) => readsOnly(part, test)) : test(filter.column);
}
