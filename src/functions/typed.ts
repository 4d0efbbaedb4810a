/** Resolved expressions: each has Spark's type, nullability and text, and knows how to become SQL. */
import type { Datum } from '../core/datum.ts';
import type { Origin } from '../core/errors.ts';
import type { DataType, Metadata, StructField } from '../core/types.ts';
import type { Udf, WindowFrame } from '../plan/expression.ts';
import type { AggregateEmitter, Emitter, Operand } from './sql/emitter.ts';

interface Node<Kind extends string> {
  readonly kind: Kind;
  readonly type: DataType;
  readonly nullable: boolean;
  readonly args: readonly Typed[];
  /** How Spark prints it in a generated column name. */
  readonly text: string;
  /** Its own name, where it has one: that of a column, a field or an alias. */
  readonly label?: string;
  readonly metadata?: Metadata;
  readonly origins?: readonly Origin[];
}

/** A column or a lambda's parameter. The id is its identity, whatever it is called. */
export interface Attribute extends Node<'attribute'> {
  readonly id: number;
  readonly label: string;
  /** A second listing of a column, which does not make its name ambiguous. */
  readonly repeated?: boolean;
}

export interface Constant extends Node<'constant'> {
  readonly value: Datum;
}

interface FunctionNode<Kind extends string> extends Node<Kind> {
  /** The function's main name, never an alias. */
  readonly name: string;
  /** Whatever besides the name, type and arguments tells this call from others. */
  readonly variant?: string;
}

export type ScalarSql = (operands: readonly Operand[], emit: Emitter) => string;
export type AggregateSql = (operands: readonly Operand[], emit: AggregateEmitter) => string;

export interface Apply extends FunctionNode<'apply'> {
  readonly sql: ScalarSql;
  /** It may give another answer each time, so it is neither repeated nor folded. */
  readonly volatile?: boolean;
  /** It acts only where a row reaches it, so analysis never computes it. */
  readonly unfoldable?: boolean;
}

/** An aggregate or window function. With `filtered`, the last argument is the FILTER condition. */
export interface AggregateCall extends FunctionNode<'aggregate'> {
  readonly sql: AggregateSql;
  readonly distinct?: boolean;
  readonly filtered?: boolean;
  readonly window?: WindowUse;
}

/** `ranking` and `offset` functions fix their own frame; all but `framed` need an ordered window. */
export type WindowUse = 'ranking' | 'offset' | 'ordered' | 'framed';

/** The arguments are those of `call`, then the partition keys, the sort keys and the offsets of the frame. */
export interface WindowCall extends Node<'window'> {
  readonly call: AggregateCall;
  readonly partitionKeys: number;
  readonly order: readonly { readonly descending: boolean; readonly nullsFirst: boolean }[];
  readonly frame?: WindowFrame;
}

/** Gives a row for each element of its one argument, an array. */
export interface GeneratorCall extends FunctionNode<'generator'> {
  readonly columns: readonly StructField[];
  /** The first column is the element's position. */
  readonly position: boolean;
  /** The elements are structs, whose fields are the columns. */
  readonly spread: boolean;
  /** A null or empty array gives one row of nulls. */
  readonly outer: boolean;
}

/** Its one argument is the body. */
export interface Lambda extends Node<'lambda'> {
  readonly parameters: readonly Attribute[];
}

/** A lambda as written. The function that takes it says, by `Call.bind`, what types its parameters have. */
export interface UnboundLambda extends Node<'unboundLambda'> {
  readonly parameterNames: readonly string[];
  readonly resolveBody: (parameters: readonly Attribute[]) => Typed;
}

/** The arguments are the left side of IN, then the columns that it takes from the queries around it. */
export interface SubqueryCall extends Node<'subquery'> {
  readonly form: 'scalar' | 'exists' | 'in' | 'notIn';
  /** The analyzer's typed plan, which functions never look into. */
  readonly plan: object;
  readonly outer: readonly Attribute[];
  /** The plan as written, by which GROUP BY matches it. */
  readonly written: object;
  /** IN gives null for an unknown answer, as Spark's does only where it is uncorrelated in a join's condition. */
  readonly threeValued?: boolean;
}

export interface UdfCall extends Node<'udf'> {
  readonly udf: Udf;
}

export type Typed =
  | Attribute
  | Constant
  | Apply
  | AggregateCall
  | WindowCall
  | GeneratorCall
  | Lambda
  | UnboundLambda
  | SubqueryCall
  | UdfCall;

let lastId = 0;

export function attribute(label: string, type: DataType, nullable: boolean, metadata?: Metadata): Attribute {
  return { kind: 'attribute', id: ++lastId, label, text: label, type, nullable, metadata, args: [] };
}

/** The first node, from the top down, that passes the test. */
export function find(expression: Typed, test: (node: Typed) => boolean): Typed | undefined {
  const pending = [expression];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (test(node)) return node;
    for (let i = node.args.length - 1; i >= 0; i--) pending.push(node.args[i]);
  }
  return undefined;
}

export function contains(expression: Typed, kind: Typed['kind']): boolean {
  return find(expression, (node) => node.kind === kind) !== undefined;
}

/** Replaces, from the top down, each node for which `replace` gives another. It does not descend into those. */
export function substitute(expression: Typed, replace: (node: Typed) => Typed | undefined): Typed {
  const replacement = replace(expression);
  if (replacement) return replacement;
  const args = expression.args.map((arg) => substitute(arg, replace));
  return args.every((arg, i) => arg === expression.args[i]) ? expression : { ...expression, args };
}

/** The columns that it reads, once for each use. */
export function references(expression: Typed): Attribute[] {
  const found: Attribute[] = [];
  const bound = new Set<number>();
  find(expression, (node) => {
    if (node.kind === 'lambda') for (const { id } of node.parameters) bound.add(id);
    if (node.kind === 'attribute' && !bound.has(node.id)) found.push(node);
    return false;
  });
  return found;
}

export function isVolatile(expression: Typed): boolean {
  const volatile = (node: Typed): boolean =>
    (node.kind === 'apply' && node.volatile === true) || (node.kind === 'udf' && !node.udf.deterministic);
  return find(expression, volatile) !== undefined;
}

/** Whether it has one value for the whole query, which analysis may compute. */
export function isFoldable(expression: Typed): boolean {
  const varies = (node: Typed): boolean =>
    node.kind !== 'constant' && (node.kind !== 'apply' || node.volatile === true || node.unfoldable === true);
  return find(expression, varies) === undefined;
}

/** The conditions that an AND joins. */
export function conjunctsOf(condition: Typed): Typed[] {
  return condition.kind === 'apply' && condition.name === 'and' ? condition.args.flatMap(conjunctsOf) : [condition];
}
