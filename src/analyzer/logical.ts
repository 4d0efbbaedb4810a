/**
 * The typed plan. Columns are attributes with ids, never names or positions. A node that adds columns keeps those of
 * its input, so the plan does not say which are visible: the analyzer's `Frame` does, and lowering drops the rest.
 */
import type { Batch } from '../core/batch/batch.ts';
import type { StructType } from '../core/types.ts';
import type { SortKey } from '../functions/call.ts';
import type { AggregateCall, Attribute, GeneratorCall, Typed, UdfCall, WindowCall } from '../functions/typed.ts';
import type { JoinType, MapBatches, Plan } from '../plan/plan.ts';

/** Rows that the engine can read. The analyzer needs no more of them than this. */
export interface Source {
  readonly schema: StructType;
  readonly description: string;
  /** Its scan has one more column after the schema's, with the URI of each row's file. */
  readonly hasFiles?: boolean;
}

export interface Binding<Value extends Typed = Typed> {
  readonly attribute: Attribute;
  readonly value: Value;
}

/** A plan with the columns that are taken from it, in order. */
export interface Selection {
  readonly plan: Logical;
  readonly output: readonly Attribute[];
}

interface Leaf<Kind extends string> {
  readonly kind: Kind;
  readonly output: readonly Attribute[];
}

interface Unary<Kind extends string> {
  readonly kind: Kind;
  readonly input: Logical;
}

export interface Scan extends Leaf<'scan'> {
  readonly source: Source;
}

export interface Local extends Leaf<'local'> {
  readonly schema: StructType;
  readonly batches: readonly Batch[];
}

export interface Range extends Leaf<'range'> {
  readonly start: bigint;
  readonly end: bigint;
  readonly step: bigint;
}

export interface Values extends Leaf<'values'> {
  readonly rows: readonly (readonly Typed[])[];
}

/** A CTE. Its id is above those of the CTEs that it reads. `step` is the recursive term, which reads the table itself. */
export interface CommonTable {
  readonly id: number;
  readonly anchor: Selection;
  step?: Selection;
  readonly maxDepth: number;
}

export interface TableReference extends Leaf<'tableReference'> {
  readonly table: CommonTable;
}

/** Adds columns. Each may read those before it. */
export interface Compute extends Unary<'compute'> {
  readonly bindings: readonly Binding[];
  /** Where its one column is a merged session: the rows before the merge, with each one's own window. */
  readonly sessionsOf?: Selection;
}

export interface Window extends Unary<'window'> {
  readonly bindings: readonly Binding<WindowCall>[];
}

/** Adds the results of users' functions, whose arguments are plain columns. */
export interface Udfs extends Unary<'udfs'> {
  readonly bindings: readonly Binding<UdfCall>[];
}

export interface Generate extends Unary<'generate'> {
  readonly generator: GeneratorCall;
  readonly columns: readonly Attribute[];
}

export interface Filter extends Unary<'filter'> {
  readonly condition: Typed;
}

export interface GroupingSets {
  /** Each set lists positions in the keys. */
  readonly sets: readonly (readonly number[])[];
  /** Has a bit for each key, the first key's highest, set where the row's set lacks that key. */
  readonly id: Attribute;
}

/** Gives its keys and calls alone. A key that is a plain column keeps that column's id. */
export interface Aggregate extends Unary<'aggregate'> {
  readonly keys: readonly Binding[];
  readonly grouping?: GroupingSets;
  readonly calls: readonly Binding<AggregateCall>[];
}

export interface Sort extends Unary<'sort'> {
  readonly keys: readonly SortKey[];
}

export interface Slice extends Unary<'limit' | 'offset' | 'tail'> {
  readonly count: number;
}

/** Keeps one row for each value of the keys. */
export interface Distinct extends Unary<'distinct'> {
  readonly withinWatermark?: boolean;
  readonly keys: readonly Attribute[];
}

/** Changes no rows on one machine. It tells writers and foreign code how the user wants them split. */
export interface Repartition extends Unary<'repartition'> {
  readonly partitions?: number;
  readonly keys: readonly Typed[];
}

export interface Watermark extends Unary<'watermark'> {
  readonly column: Attribute;
  readonly delay: string;
}

/** A frame that the user persisted. The stored rows have `output`; a query that reads a `spare` column cannot use them. */
export interface Cached extends Unary<'cached'> {
  readonly key: Plan;
  readonly output: readonly Attribute[];
  readonly spare: readonly Attribute[];
}

export interface Join {
  readonly kind: 'join';
  readonly left: Logical;
  readonly right: Logical;
  readonly type: JoinType;
  readonly condition?: Typed;
  readonly lateral: boolean;
}

export interface SetOperation extends Leaf<'setOperation'> {
  readonly operator: 'union' | 'intersect' | 'except';
  readonly all: boolean;
  readonly inputs: readonly Selection[];
}

export interface Foreign extends Leaf<'foreign'> {
  readonly code: MapBatches;
  readonly inputs: readonly (Selection & { readonly keys?: readonly Attribute[] })[];
}

export type Logical =
  | Scan
  | Local
  | Range
  | Values
  | TableReference
  | Compute
  | Window
  | Udfs
  | Generate
  | Filter
  | Aggregate
  | Sort
  | Slice
  | Distinct
  | Repartition
  | Watermark
  | Cached
  | Join
  | SetOperation
  | Foreign;

export const ONE_ROW: Values = { kind: 'values', output: [], rows: [[]] };

/** The plans that a node reads, apart from subqueries and CTEs. */
export function inputsOf(node: Logical): Logical[] {
  if ('input' in node) return [node.input];
  if (node.kind === 'join') return [node.left, node.right];
  return 'inputs' in node ? node.inputs.map(({ plan }) => plan) : [];
}

/** The expressions that a node computes. */
export function expressionsOf(node: Logical): readonly Typed[] {
  switch (node.kind) {
    case 'values':
      return node.rows.flat();
    case 'compute':
    case 'window':
    case 'udfs':
      return node.bindings.map(({ value }) => value);
    case 'generate':
      return [node.generator];
    case 'filter':
    case 'join':
      return node.condition ? [node.condition] : [];
    case 'aggregate':
      return [...node.keys, ...node.calls].map(({ value }) => value);
    case 'sort':
      return node.keys.map(({ value }) => value);
    case 'distinct':
      return node.keys;
    default:
      return [];
  }
}

/** The plan of a subquery expression, with its result columns. */
export function subqueryOf({ plan }: { readonly plan: object }): Selection {
  return plan as Selection;
}
