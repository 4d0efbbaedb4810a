/** What changes a session or the world outside it. */
import type { Udf } from './expression.ts';
import type { Options, Plan, SqlParameters } from './plan.ts';

export type SaveMode = 'error' | 'append' | 'overwrite' | 'ignore' | 'upsert';

export interface Write {
  readonly kind: 'write';
  readonly input: Plan;
  readonly format?: string;
  readonly mode: SaveMode;
  readonly options: Options;
  readonly partitionBy: readonly string[];
  readonly target:
    | { readonly kind: 'path'; readonly path?: string }
    | { readonly kind: 'saveAsTable' | 'insertInto'; readonly name: readonly string[] };
}

export type Command =
  | Write
  /** Runs a statement and gives its rows. A query is not run or checked: its plan comes back with its views pinned. */
  | { readonly kind: 'sql'; readonly text: string; readonly parameters?: SqlParameters }
  /** Gives the plan with the temp views that it names fixed as they stand now. */
  | { readonly kind: 'pinViews'; readonly input: Plan }
  | {
      readonly kind: 'createView';
      readonly name: string;
      readonly input: Plan;
      readonly global: boolean;
      readonly replace: boolean;
    }
  | { readonly kind: 'persist'; readonly input: Plan; readonly storageLevel: string }
  | { readonly kind: 'unpersist'; readonly input: Plan }
  /** Computes the rows now, and gives a plan that reads them. */
  | { readonly kind: 'checkpoint'; readonly input: Plan }
  | { readonly kind: 'registerUdf'; readonly udf: Udf }
  /** Without a value, the setting goes back to its default. */
  | { readonly kind: 'configure'; readonly key: string; readonly value?: string };
