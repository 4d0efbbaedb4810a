/** What the driver and its executor processes say to each other. */
import type { TaskFailure } from '../../executor/failure.ts';
import type { StageProgram, TaskOutcome } from '../../executor/stage.ts';
import type { BlockList, Output } from './block-files.ts';

export interface TaskInput {
  readonly input: number;
  readonly partition: number;
  readonly lists: readonly BlockList[];
  /** Whether the executor should keep these blocks in memory for later tasks. */
  readonly keep: boolean;
}

export interface TaskRequest {
  readonly kind: 'task';
  readonly stageId: number;
  /** Left out where the executor's last task was of the same stage. */
  readonly program?: StageProgram;
  readonly partition: number;
  readonly attempt: number;
  readonly inputs: readonly TaskInput[];
  readonly broadcasts: ReadonlyMap<string, BlockList>;
  /** For `SparkFiles`. */
  readonly files: readonly string[];
  readonly outputPath: string;
}

export type Request =
  | TaskRequest
  /** These files were removed, so their blocks are of no more use. */
  | { readonly kind: 'forget'; readonly paths: readonly string[] }
  | { readonly kind: 'stop' };

export type Reply =
  | ({ readonly kind: 'done'; readonly output: Output } & TaskOutcome)
  | { readonly kind: 'lostInput'; readonly path: string }
  /** With `fatal`, the executor is in no state to go on. */
  | { readonly kind: 'failed'; readonly failure: TaskFailure; readonly fatal?: boolean };

export interface ExecutorArguments {
  readonly driverPid: number;
  readonly memory: number;
  readonly scratchDirectory: string;
}

export interface ExecutorSetup extends ExecutorArguments {
  /** Kept off the command line, where others could read it. */
  readonly environment: Readonly<Record<string, string>>;
}
