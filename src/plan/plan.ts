/** The unresolved plan: immutable tagged data that both engines take. */
import type { Batch } from '../core/batch/batch.ts';
import type { Origin } from '../core/errors.ts';
import type { StructType } from '../core/types.ts';
import type { Call, Expression, SortOrder } from './expression.ts';

interface Node<Kind extends string> {
  readonly kind: Kind;
  /** Set on the root of each DataFrame, so that `df.col(name)` finds its frame in a larger plan. */
  readonly planId?: number;
  /** A filter or sort above it sees its result alone, and none of the columns that it dropped. */
  readonly sealed?: boolean;
  readonly origin?: Origin;
}

interface Unary<Kind extends string> extends Node<Kind> {
  readonly input: Plan;
}

/** Options of a reader or writer. The keys are in lower case, since Spark ignores their case. */
export type Options = Readonly<Record<string, string>>;

/** The input of a SELECT with no FROM. */
export type OneRow = Node<'oneRow'>;

export interface Range extends Node<'range'> {
  readonly start: bigint;
  readonly end: bigint;
  readonly step: bigint;
  readonly partitions?: number;
}

/** Rows that the driver holds. */
export interface Local extends Node<'local'> {
  readonly schema: StructType;
  readonly batches: readonly Batch[];
}

/** `VALUES`, whose columns are `col1`, `col2`, … unless `names` says otherwise. */
export interface Values extends Node<'values'> {
  readonly rows: readonly (readonly Expression[])[];
  readonly names?: readonly string[];
}

/** A CTE, view or table, or a path such as parquet.`/data`. Time travel is the option `versionasof` or `timestampasof`. */
export interface Table extends Node<'table'> {
  readonly name: readonly string[];
  readonly options?: Options;
  readonly streaming?: boolean;
}

export interface Read extends Node<'read'> {
  readonly format: string;
  readonly paths: readonly string[];
  readonly options: Options;
  readonly schema?: StructType;
  readonly streaming?: boolean;
}

export type SqlParameters = readonly Expression[] | Readonly<Record<string, Expression>>;

/** A query as text. It stays text, so that a cluster parses it with Spark's own grammar. */
export interface Sql extends Node<'sql'> {
  readonly text: string;
  readonly parameters?: SqlParameters;
}

/** Fixes the temp views that `input` sees, by lower-case name (`global_temp.name` for a global one). */
export interface WithViews extends Unary<'withViews'> {
  readonly views: ReadonlyMap<string, Plan>;
}

/** `range(10)` or `explode(…)` in a FROM clause. */
export interface TableFunction extends Node<'tableFunction'> {
  readonly call: Call;
  /** The column aliases, which must be as many as the function's columns. */
  readonly names?: readonly string[];
}

/** A SELECT list. With an aggregate function in it, it is an aggregation of all rows. */
export interface Project extends Unary<'project'> {
  readonly select: readonly Expression[];
}

export interface Filter extends Unary<'filter'> {
  readonly condition: Expression;
}

export type JoinType = 'inner' | 'cross' | 'left' | 'right' | 'full' | 'semi' | 'anti';

export interface Join extends Node<'join'> {
  readonly left: Plan;
  readonly right: Plan;
  readonly type: JoinType;
  readonly condition?: Expression;
  readonly using?: readonly string[] | 'natural';
  /** The right side may refer to the columns of the left. */
  readonly lateral?: boolean;
}

/** `GROUP BY a, ROLLUP(b, c)` reaches the plan as `sets`; `keys` then lists each expression once, in order. */
export type Grouping =
  | { readonly kind: 'keys'; readonly keys: readonly Expression[] }
  | { readonly kind: 'sets'; readonly keys: readonly Expression[]; readonly sets: readonly (readonly Expression[])[] }
  | { readonly kind: 'all' };

/** `select` is the whole output, grouping columns included. Integer literals among the keys are ordinals. */
export interface Aggregate extends Unary<'aggregate'> {
  readonly grouping: Grouping;
  readonly select: readonly Expression[];
}

/** Directly above an aggregate. HAVING without GROUP BY stands above an aggregate with no keys. */
export interface Having extends Unary<'having'> {
  readonly condition: Expression;
}

/** Integer literals are ordinals, and a lone column named `all` that matches nothing is ORDER BY ALL. */
export interface Sort extends Unary<'sort'> {
  readonly order: readonly SortOrder[];
  readonly global: boolean;
}

export interface Slice extends Unary<'limit' | 'offset' | 'tail'> {
  readonly count: Expression;
}

/** DISTINCT, or with `columns` dropDuplicates. */
export interface Distinct extends Unary<'distinct'> {
  readonly columns?: readonly string[];
  readonly withinWatermark?: boolean;
}

export interface SetOperation extends Node<'setOperation'> {
  readonly operator: 'union' | 'intersect' | 'except';
  readonly all: boolean;
  readonly left: Plan;
  readonly right: Plan;
  readonly byName?: boolean;
  readonly allowMissingColumns?: boolean;
}

export interface SubqueryAlias extends Unary<'subqueryAlias'> {
  readonly name: string;
}

/** Names all columns by position: `toDF`, or the list in `AS t(a, b)`. */
export interface NameColumns extends Unary<'nameColumns'> {
  readonly names: readonly string[];
}

/** Replaces the columns of these names and appends the others. With `mustExist`, it is the pipe operator SET. */
export interface WithColumns extends Unary<'withColumns'> {
  readonly columns: readonly { readonly name: string; readonly value: Expression }[];
  readonly mustExist?: boolean;
}

/** Renames, in order, the columns that exist. */
export interface Rename extends Unary<'rename'> {
  readonly renames: readonly (readonly [from: string, to: string])[];
}

/** Drops the columns that exist. A string is a whole name, never a path. */
export interface Drop extends Unary<'drop'> {
  readonly columns: readonly (string | Expression)[];
}

export interface CommonTable {
  readonly name: string;
  readonly columns?: readonly string[];
  readonly plan: Plan;
  /** `MAX RECURSION LEVEL n`. */
  readonly maxDepth?: number;
}

export interface With extends Unary<'with'> {
  readonly tables: readonly CommonTable[];
  readonly recursive: boolean;
}

export interface LateralView extends Unary<'lateralView'> {
  readonly generator: Call;
  readonly outer: boolean;
  readonly alias?: string;
  readonly names: readonly string[];
}

/** Without `groupBy`, as in SQL, the rows are grouped by every column that the pivot does not use. */
export interface Pivot extends Unary<'pivot'> {
  readonly groupBy?: readonly Expression[];
  /** Several pivot columns, and their values, are calls of `struct`. */
  readonly column: Expression;
  readonly values: readonly Expression[];
  readonly aggregates: readonly Expression[];
}

/** Without `ids`, all other columns are kept. Without `groups`, each column that is no id is one. */
export interface Unpivot extends Unary<'unpivot'> {
  readonly ids?: readonly Expression[];
  readonly groups?: readonly { readonly columns: readonly Expression[]; readonly label?: string }[];
  readonly nameColumn: string;
  readonly valueColumns: readonly string[];
  readonly includeNulls: boolean;
}

/** Keeps the rows whose random number falls from `lower` up to `upper`. */
export interface Sample extends Unary<'sample'> {
  readonly lower: number;
  readonly upper: number;
  readonly withReplacement: boolean;
  readonly seed?: bigint;
}

/** `repartition`, `repartitionByRange` (`by` holds sort orders), DISTRIBUTE BY, and without `shuffle` `coalesce`. */
export interface Repartition extends Unary<'repartition'> {
  readonly partitions?: number;
  readonly by: readonly Expression[];
  readonly shuffle: boolean;
}

export interface Hint extends Unary<'hint'> {
  readonly name: string;
  readonly parameters: readonly Expression[];
}

/** Names aggregates of the rows that pass, which an action reports beside its result. */
export interface Observe extends Unary<'observe'> {
  readonly name: string;
  readonly metrics: readonly Expression[];
}

export interface Watermark extends Unary<'watermark'> {
  readonly column: string;
  readonly delay: string;
}

/** Code that runs outside the relational engine. Only its runtime can read the payload. */
export interface ForeignCode {
  readonly runtime: 'js' | 'python';
  readonly payload: Uint8Array;
}

export interface MapInput {
  readonly plan: Plan;
  /** With keys, the code sees whole groups. Two inputs with keys are a cogroup. */
  readonly keys?: readonly Expression[];
}

/** The one node that carries foreign code over whole partitions or groups. */
export interface MapBatches extends Node<'mapBatches'>, ForeignCode {
  readonly inputs: readonly MapInput[];
  readonly schema: StructType;
}

/** Rows that the engine gets from elsewhere, such as an RDD. `source` means something to the engine alone. */
export interface External extends Node<'external'> {
  readonly schema: StructType;
  readonly source: object;
}

/** A step that needs the engine before it can be built. The API settles these, so no engine meets one. */
export interface Deferred extends Node<'deferred'> {
  readonly load: () => Promise<Plan>;
}

export type Plan =
  | OneRow
  | Range
  | Local
  | Values
  | Table
  | Read
  | Sql
  | WithViews
  | TableFunction
  | Project
  | Filter
  | Join
  | Aggregate
  | Having
  | Sort
  | Slice
  | Distinct
  | SetOperation
  | SubqueryAlias
  | NameColumns
  | WithColumns
  | Rename
  | Drop
  | With
  | LateralView
  | Pivot
  | Unpivot
  | Sample
  | Repartition
  | Hint
  | Observe
  | Watermark
  | MapBatches
  | External
  | Deferred;
