/**
 * What the store holds and `/api/v1` serves: Spark's fields, and a few of our own. A field named `…Time` that is an
 * instant is milliseconds since 1970 here, and text in the JSON.
 */

export const INSTANTS = new Set([
  'startTime',
  'endTime',
  'lastUpdated',
  'submissionTime',
  'completionTime',
  'launchTime',
  'addTime',
  'removeTime',
  'batchTime',
]);

export interface ApplicationInfo {
  id: string;
  name: string;
  master: string;
  attempts: [
    {
      startTime: number;
      endTime?: number;
      lastUpdated: number;
      duration: number;
      completed: boolean;
      appSparkVersion: string;
    },
  ];
}

export interface Timed {
  submissionTime: number;
  completionTime?: number;
}

export interface TaskCounts {
  numTasks: number;
  numActiveTasks: number;
  numFailedTasks: number;
  numKilledTasks: number;
}

export interface JobData extends Timed, TaskCounts {
  jobId: number;
  name: string;
  place?: string;
  jobGroup?: string;
  status: 'RUNNING' | 'SUCCEEDED' | 'FAILED';
  cancelled?: boolean;
  errorMessage?: string;
  stageIds: number[];
  numCompletedTasks: number;
  numSkippedTasks: number;
  numActiveStages: number;
  numCompletedStages: number;
  numSkippedStages: number;
  numFailedStages: number;
}

export interface StageData extends Timed, TaskCounts {
  stageId: number;
  attemptId: 0;
  jobId: number;
  name: string;
  status: 'ACTIVE' | 'COMPLETE' | 'FAILED' | 'SKIPPED';
  cancelled?: boolean;
  failureReason?: string;
  steps: readonly string[];
  parentIds: readonly number[];
  output?: 'shuffle' | 'cache' | 'result';
  numCompleteTasks: number;
  executorRunTime: number;
  inputBytes: number;
  outputBytes: number;
  outputRecords: number;
  shuffleWriteBytes: number;
  shuffleWriteRecords: number;
  diskBytesSpilled: number;
}

export interface TaskData {
  taskId: number;
  index: number;
  attempt: number;
  executorId: string;
  launchTime: number;
  duration?: number;
  status: 'RUNNING' | 'SUCCESS' | 'FAILED' | 'KILLED';
  errorMessage?: string;
  taskMetrics?: {
    diskBytesSpilled: number;
    inputMetrics: { bytesRead: number };
    outputMetrics: { bytesWritten: number; recordsWritten: number };
  };
}

export interface TaskSummary {
  quantiles: number[];
  duration: number[];
}

export interface ExecutorSummary {
  id: string;
  pid?: number;
  isActive: boolean;
  addTime: number;
  removeTime?: number;
  removeReason?: string;
  activeTasks: number;
  completedTasks: number;
  failedTasks: number;
  totalTasks: number;
  totalDuration: number;
  totalInputBytes: number;
  totalShuffleWrite: number;
}

/** An RDD has partitions and a size; a frame has rows, and an id below zero. */
export interface StorageInfo {
  id: number;
  name: string;
  numCachedPartitions?: number;
  diskUsed?: number;
  rows?: number;
}

export interface OperatorNode {
  nodeId: number;
  nodeName: string;
  depth: number;
  rows: number;
  time: number;
  metrics: { name: string; value: string }[];
}

export interface ExecutionData extends Timed {
  id: number;
  status: 'RUNNING' | 'COMPLETED' | 'FAILED';
  cancelled?: boolean;
  description: string;
  place?: string;
  sql?: string;
  planDescription: string;
  duration?: number;
  progress?: number;
  rows?: number;
  diskBytesSpilled?: number;
  errorMessage?: string;
  nodes: OperatorNode[];
  edges: { fromId: number; toId: number }[];
}

export interface BatchData {
  batchId: number;
  batchTime: number;
  status: 'COMPLETED';
  inputSize: number;
  inputRate?: number;
  processingTime: number;
  schedulingDelay?: number;
  totalDelay: number;
  stateRows?: number;
  watermark?: string;
}

export interface StreamData extends Timed {
  id: string;
  name: string;
  status: 'RUNNING' | 'STOPPED' | 'FAILED';
  errorMessage?: string;
  numTotalCompletedBatches: number;
  numProcessedRecords: number;
  batches: BatchData[];
}
