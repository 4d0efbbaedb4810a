/** What the catalog knows of databases, tables and views. */
import { quoteName, type StructType } from '../../core/types.ts';
import type { Name } from '../../parser/index.ts';
import type { Options, Plan } from '../../plan/plan.ts';

export const CATALOG = 'spark_catalog';
export const DEFAULT_DATABASE = 'default';
export const GLOBAL_TEMP = 'global_temp';

/** Both parts are in lower case. */
export interface TableId {
  readonly database: string;
  readonly name: string;
}

interface Described {
  readonly comment?: string;
  readonly properties: Readonly<Record<string, string>>;
}

export interface DatabaseEntry extends Described {
  /** Where its managed tables lie, if not in the warehouse. */
  readonly location?: string;
}

export interface TableEntry extends Described {
  readonly kind: 'table';
  /** The partition columns come last. */
  readonly schema: StructType;
  readonly format: string;
  readonly options: Options;
  readonly partitionBy: readonly string[];
  /** The files of an external table are the user's, and outlive it. */
  readonly external: boolean;
  /** The path of an external table, unless its rows are in another system. */
  readonly location?: string;
}

export interface ViewEntry extends Described {
  readonly kind: 'view';
  readonly schema: StructType;
  readonly text: string;
  /** The database that was current when the view was made, to which the names in its text refer. */
  readonly database: string;
  /** The query's own names for the columns of `schema`. */
  readonly queryColumns: readonly string[];
}

export type Entry = TableEntry | ViewEntry;

export interface TemporaryView {
  readonly kind: 'temporary';
  /** As the user spelt it. */
  readonly name: string;
  readonly plan: Plan;
  /** The tables and views that it looks up each time that it is used. */
  readonly references: readonly Name[];
  /** The comments on its columns, by position. */
  readonly comments?: readonly (string | undefined)[];
}

export function fullName({ database, name }: TableId): string[] {
  return [CATALOG, database, name];
}

export function shown(name: Name | TableId): string {
  return ('database' in name ? [name.database, name.name] : name).map(quoteName).join('.');
}
