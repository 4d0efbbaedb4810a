/** What a format implements to read and write another system, once for both engines, and how its name finds it. */
import type { Batch } from '../core/batch/batch.ts';
import type { Settings } from '../core/settings.ts';
import type { StructType } from '../core/types.ts';
import type { Write } from '../plan/command.ts';
import type { Read } from '../plan/plan.ts';
import type { ScanRequest } from './source-filter.ts';

export interface ConnectorContext {
  readonly settings: Settings;
  readonly signal?: AbortSignal;
}

/** Names the code that a connector's tasks run. */
export interface TaskModule {
  /** An `*.entry.ts` file that exports `ConnectorTasks`, as in `#dist/connectors/sql/tasks.entry.js`. */
  readonly specifier: string;
  /** The npm packages that it imports, which a cluster's executors are sent. */
  readonly packages: readonly string[];
}

export interface TaskScope {
  /** The columns of the batches: for a read, those that were requested, which may be none. */
  readonly schema: StructType;
  /** Given where the task runs in the driver. An executor is simply stopped. */
  readonly signal?: AbortSignal;
}

/**
 * The part of a connector that runs in tasks. Splits, jobs and receipts are what `structuredClone` can copy. A task
 * that fails with anything but a `SparkError`, or with a condition that ends in `.CONNECTION`, may be run again.
 */
export interface ConnectorTasks<Split = never, Job = never, Receipt = unknown> {
  read?(split: Split, scope: TaskScope): AsyncIterable<Batch>;
  /** Puts rows where nobody sees them yet. The receipt tells this attempt's rows from those of one that was lost. */
  stage?(job: Job, batches: AsyncIterable<Batch>, scope: TaskScope): Promise<Receipt>;
}

/** An opened source. It holds no connection, since nothing closes it. */
export interface ConnectorTable<Split = unknown> {
  readonly schema: StructType;
  /** One line for `explain`, free of secrets. */
  readonly description: string;
  readonly tasks: TaskModule;
  /** One split for each task, in the order of the rows. The engine applies the filters and the limit again. */
  splits(request: ScanRequest, context: ConnectorContext): Promise<readonly Split[]>;
}

/** A write under way. It ends by one call of `commit` or `writeAll`, or by `abort`, which also follows their failure. */
export interface ConnectorWrite<Job = unknown, Receipt = unknown> {
  readonly tasks: TaskModule;
  /** The most tasks that may write. */
  readonly maxTasks?: number;
  /** Prepares for the tasks, and gives what each is told. */
  job(): Promise<Job>;
  /** Makes the rows of these attempts visible. There is one receipt for each partition, and there may be none. */
  commit(receipts: readonly Receipt[]): Promise<void>;
  /** Where all rows pass through the driver, this replaces `job`, the tasks and `commit`, and need stage nothing. */
  writeAll?(batches: AsyncIterable<Batch>): Promise<void>;
  abort(): Promise<void>;
}

export interface Connector {
  open?(read: Read, context: ConnectorContext): Promise<ConnectorTable>;
  /** Checks the target against the mode. Gives nothing where the mode `ignore` leaves it alone. */
  write?(write: Write, schema: StructType, context: ConnectorContext): Promise<ConnectorWrite | undefined>;
}

/**
 * By lower-case format name. The entry point fills it, and each connector loads on first use:
 * `connectors.set('jdbc', async () => (await import('./connectors/sql/connector.ts')).jdbc)`.
 */
export const connectors = new Map<string, () => Promise<Connector>>();

export function isConnector(format: string | undefined): format is string {
  return format !== undefined && connectors.has(format.toLowerCase());
}
