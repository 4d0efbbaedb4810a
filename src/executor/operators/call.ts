import type { Flow } from '../flow.ts';
import type { Workspace } from '../workspace.ts';

/** What an operator is given to compute one partition. */
export interface Call<Code = undefined, Options = undefined> {
  /** One flow for each parent. */
  readonly inputs: readonly Flow[];
  /** The user's functions and values, fresh for this partition. */
  readonly code: Code;
  readonly options: Options;
  readonly partition: number;
  readonly partitions: number;
  readonly workspace: Workspace;
}

/** A function of the user's, whose types the API has checked. */
export type UserFunction = (...args: never[]) => unknown;

export type Callable = (...args: unknown[]) => unknown;
