import type { Datum } from '../core/datum.ts';
import type { Origin } from '../core/errors.ts';
import type { Environment } from '../functions/environment.ts';
import type { Attribute, Typed } from '../functions/typed.ts';
import type { Udf } from '../plan/expression.ts';
import type { External, Plan, Read, Table } from '../plan/plan.ts';
import type { Frame } from './frame.ts';
import type { Selection, Source } from './logical.ts';
import type { Scope } from './scope.ts';

/** A view or a table. `qualifier` is its full name, by any ending of which its columns can be qualified. */
export type TableContent = { readonly qualifier: readonly string[] } & (
  | { readonly plan: Plan }
  | { readonly source: Source }
);

/** What analysis asks of the engine. A promise costs a restart of the analysis, so what is known comes at once. */
export interface Catalog {
  /** The current database. */
  readonly database: string;
  /** A temp view as it stands now, by the key that `withViews` uses. */
  temporaryView(key: string): Plan | undefined;
  /** Throws TABLE_OR_VIEW_NOT_FOUND. */
  table(node: Table): TableContent | Promise<TableContent>;
  read(node: Read | External): Source | Promise<Source>;
  udf(name: string): Udf | undefined;
  /** The plan under which this one's rows are persisted. */
  cacheKey(plan: Plan): Plan | undefined;
  compute(expression: Typed, env: Environment): Promise<Datum>;
}

/** The query around a subquery. */
export interface Outer {
  readonly scope: Scope;
  /** The columns of it that the subquery reads. */
  readonly used: Map<number, Attribute>;
}

export interface Observation extends Selection {
  readonly name: string;
}

/** What one run of the analyzer gathers. */
export interface Findings {
  /** Each place where a DataFrame occurs in the plan. */
  readonly frames: Map<number, Frame[]>;
  readonly joinSides: Set<Frame>;
  readonly observations: Observation[];
}

/** Where in the query a plan is being resolved. */
export interface Context {
  readonly env: Environment;
  readonly catalog: Catalog;
  readonly findings: Findings;
  /** Resolves a plan. Operators call their other inputs through this. */
  readonly resolve: (plan: Plan, context: Context) => Frame;
  /** The result of `load`, which is asked once for each key. Where it is a promise, the analysis unwinds and waits. */
  readonly wait: <T>(key: unknown, load: () => T | Promise<T>) => T;
  readonly views?: ReadonlyMap<string, Plan>;
  /** The CTEs in sight, by lower-case name. Each call gives a new reference. */
  readonly commonTables: ReadonlyMap<string, (context: Context) => Frame>;
  readonly outer?: Outer;
  /** The user's call that built the node being resolved. */
  readonly origin?: Origin;
  /** How many views, subqueries and right-hand inputs lie around it. */
  readonly depth: number;
}
