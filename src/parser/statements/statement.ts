/** The statements of Spark SQL, as plain data. */
import type { StructField, StructType } from '../../core/types.ts';
import type { Expression } from '../../plan/expression.ts';
import type { Options, Plan } from '../../plan/plan.ts';
import type { Properties } from '../properties.ts';

/** The parts of a name such as `sales.orders`. */
export type Name = readonly string[];

/** A query that is kept or shown as text too. */
export interface QueryText {
  readonly plan: Plan;
  readonly text: string;
}

/** `PARTITION (year = 2020, month)`. A column without a value takes its values from the rows. */
export type PartitionSpec = readonly { readonly column: string; readonly value?: Expression }[];

export interface CreateView {
  readonly kind: 'createView';
  readonly name: Name;
  readonly scope: 'temporary' | 'global' | 'persistent';
  readonly replace: boolean;
  readonly ifNotExists: boolean;
  /** For `CREATE TEMPORARY VIEW … USING`, the plan reads the source. */
  readonly query: QueryText;
  readonly columns?: readonly { readonly name: string; readonly comment?: string }[];
  readonly comment?: string;
  readonly properties: Properties;
}

export interface CreateTable {
  readonly kind: 'createTable';
  readonly name: Name;
  readonly replace: boolean;
  readonly ifNotExists: boolean;
  /** A column's DEFAULT is SQL text in its metadata, under `CURRENT_DEFAULT`. */
  readonly schema?: StructType;
  readonly format?: string;
  readonly options: Options;
  readonly partitionBy: readonly string[];
  readonly location?: string;
  readonly comment?: string;
  readonly properties: Properties;
  readonly query?: Plan;
  /** `CREATE TABLE … LIKE source`. */
  readonly like?: Name;
}

export interface CreateDatabase {
  readonly kind: 'createDatabase';
  readonly name: Name;
  readonly ifNotExists: boolean;
  readonly comment?: string;
  readonly location?: string;
  readonly properties: Properties;
}

export interface Insert {
  readonly kind: 'insert';
  readonly table: Name;
  readonly overwrite: boolean;
  readonly partition: PartitionSpec;
  readonly columns?: readonly string[];
  readonly byName: boolean;
  readonly query: Plan;
}

export type Alteration =
  | { readonly kind: 'rename'; readonly to: Name }
  | { readonly kind: 'addColumns'; readonly columns: readonly StructField[] }
  | { readonly kind: 'commentColumn'; readonly column: string; readonly comment: string }
  | { readonly kind: 'setProperties'; readonly properties: Properties }
  | { readonly kind: 'unsetProperties'; readonly keys: readonly string[] }
  | { readonly kind: 'setQuery'; readonly query: QueryText }
  | { readonly kind: 'dropPartitions'; readonly partitions: readonly PartitionSpec[]; readonly ifExists: boolean };

export type ExplainFormat = 'simple' | 'extended' | 'formatted' | 'cost' | 'codegen';

export type Maintenance =
  | { readonly kind: 'vacuum'; readonly name: Name; readonly retainHours?: number; readonly dryRun: boolean }
  | { readonly kind: 'describeHistory'; readonly name: Name; readonly limit?: number };

export type Statement =
  | Maintenance
  | { readonly kind: 'query'; readonly plan: Plan }
  | CreateView
  | CreateTable
  | CreateDatabase
  | Insert
  | { readonly kind: 'dropTable' | 'dropView'; readonly name: Name; readonly ifExists: boolean }
  | { readonly kind: 'dropDatabase'; readonly name: Name; readonly ifExists: boolean; readonly cascade: boolean }
  | { readonly kind: 'truncate'; readonly name: Name; readonly partition: PartitionSpec }
  | { readonly kind: 'alter'; readonly target: 'table' | 'view'; readonly name: Name; readonly change: Alteration }
  | { readonly kind: 'alterDatabase'; readonly name: Name; readonly properties: Properties }
  | { readonly kind: 'setCatalog'; readonly name: string }
  | { readonly kind: 'use'; readonly name: Name }
  | { readonly kind: 'showDatabases' | 'showCatalogs' | 'showCurrentDatabase'; readonly pattern?: string }
  | { readonly kind: 'showTables' | 'showViews'; readonly database?: Name; readonly pattern?: string }
  | { readonly kind: 'showFunctions'; readonly scope: 'all' | 'user' | 'system'; readonly pattern?: string }
  | { readonly kind: 'showColumns' | 'showCreateTable' | 'refresh'; readonly name: Name }
  | { readonly kind: 'showPartitions'; readonly name: Name; readonly partition: PartitionSpec }
  | { readonly kind: 'showProperties'; readonly name: Name; readonly key?: string }
  | { readonly kind: 'describeTable'; readonly name: Name; readonly extended: boolean; readonly column?: Name }
  | { readonly kind: 'describeDatabase'; readonly name: Name; readonly extended: boolean }
  | { readonly kind: 'describeQuery'; readonly plan: Plan }
  | { readonly kind: 'cache'; readonly name: Name; readonly lazy: boolean; readonly query?: QueryText }
  | { readonly kind: 'uncache'; readonly name: Name; readonly ifExists: boolean }
  | { readonly kind: 'clearCache' }
  | { readonly kind: 'refreshPath'; readonly path: string }
  /** Without a value it shows the setting, and without a key all that were set. */
  | { readonly kind: 'set'; readonly key?: string; readonly value?: string }
  | { readonly kind: 'reset'; readonly key?: string }
  | { readonly kind: 'explain'; readonly format: ExplainFormat; readonly statement: Statement };
