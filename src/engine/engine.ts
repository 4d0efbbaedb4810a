import type { Batch } from '../core/batch/batch.ts';
import type { Origin } from '../core/errors.ts';
import type { Settings } from '../core/settings.ts';
import type { StructType } from '../core/types.ts';
import type { Command } from '../plan/command.ts';
import type { Plan } from '../plan/plan.ts';
import type { JobEngine } from './job.ts';
import type { StreamEngine } from './stream.ts';

export interface RunOptions {
  readonly signal?: AbortSignal;
}

export interface ExecuteOptions extends RunOptions {
  /** The call of the action, for the monitoring page. */
  readonly origin?: Origin;
  /** Called, before the last batch is read, with the one row of each `observe` node in the plan. */
  readonly onObserved?: (name: string, metrics: Batch) => void;
}

export interface Result {
  readonly schema: StructType;
  /** Single-pass and pulled on demand. The query starts at the first pull; leaving the loop early stops it. */
  readonly batches: AsyncIterable<Batch>;
}

export type ExplainMode = 'simple' | 'extended' | 'formatted' | 'cost' | 'codegen';

/** One session of an engine. The API calls commands one at a time, in the user's order; the rest may overlap. */
export interface Engine extends JobEngine, StreamEngine {
  /** The settings as this process knows them. Change them by the command `configure`. */
  readonly settings: Settings;
  /** The engine's value of a setting, defaults included. */
  setting(key: string): Promise<string | undefined>;
  analyze(plan: Plan): Promise<StructType>;
  explain(plan: Plan, mode: ExplainMode): Promise<string>;
  /** The URIs of the files that the plan's sources have. */
  inputFiles(plan: Plan): Promise<string[]>;
  execute(plan: Plan, options?: ExecuteOptions): Promise<Result>;
  /** Gives a plan where the command says so. */
  command(command: Command, options?: ExecuteOptions): Promise<Plan | undefined>;
  /** Whether the table or view of this name is cached. SQL has no way to ask. */
  isCached(name: readonly string[]): Promise<boolean>;
  /** A session with its own views and settings, on the same resources. */
  newSession(): Promise<Engine>;
  /** Frees this session. The shared resources go with the last one. */
  close(): Promise<void>;
}
