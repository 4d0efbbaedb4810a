/** One batch, as listeners see it. Delays are milliseconds on the job's clock. */
export interface BatchInfo {
  readonly batchTime: Date;
  /** Counts from 1, and goes on across restarts. */
  readonly batchNumber: number;
  /** The records that all sources gave to it. */
  readonly numRecords: number;
  /** How long after its time it began. */
  readonly schedulingDelay: number;
}

export interface CompletedBatchInfo extends BatchInfo {
  /** From its beginning to its commit. */
  readonly processingDelay: number;
  readonly totalDelay: number;
}

/**
 * Hears of a job's progress. An error that it throws becomes a process warning, and the job goes on.
 *
 * @example
 * ssc.addStreamingListener({ onBatchCompleted: (batch) => console.log(batch.numRecords, batch.totalDelay) });
 */
export interface StreamingListener {
  onBatchStarted?(batch: BatchInfo): unknown;
  onBatchCompleted?(batch: CompletedBatchInfo): unknown;
  /** A source has met a fault that it will try to get over, such as a refused connection. */
  onReceiverError?(error: Error): unknown;
}

export function tell(listeners: Iterable<StreamingListener>, call: (listener: StreamingListener) => unknown): void {
  for (const listener of listeners) {
    (async () => call(listener))().catch((error) => process.emitWarning(`A streaming listener failed: ${error}`));
  }
}
