/** All that is known of one application, folded from its events in bounded memory. */
import type { OperatorProfile } from '../core/events.ts';
import { type EventOf, JobStore } from './job-store.ts';
import type { ApplicationInfo, ExecutionData, StorageInfo, StreamData } from './model.ts';
import type { ApplicationStart, RecordedEvent } from './records.ts';
import { Retained } from './retained.ts';

export const SPARK_VERSION = '4.1.2';

const KEPT = { queries: 500, operators: 200, streams: 50, batches: 300, stored: 1000 };

export function applicationInfo(
  { id, name, master, time }: ApplicationStart,
  lastUpdated: number,
  completed: boolean,
): ApplicationInfo {
  const times = {
    startTime: time,
    endTime: completed ? lastUpdated : undefined,
    lastUpdated,
    duration: lastUpdated - time,
  };
  return { id, name, master, attempts: [{ ...times, completed, appSparkVersion: SPARK_VERSION }] };
}

function addOperator(
  query: ExecutionData,
  { name, rows, time, children }: OperatorProfile,
  depth = 0,
  toId?: number,
): void {
  const nodeId = query.nodes.length;
  if (nodeId >= KEPT.operators) return;
  const metrics = [
    { name: 'number of output rows', value: String(rows) },
    { name: 'duration', value: `${Math.round(time)} ms` },
  ];
  query.nodes.push({ nodeId, nodeName: name, depth, rows, time, metrics });
  if (toId !== undefined) query.edges.push({ fromId: nodeId, toId });
  for (const child of children) addOperator(query, child, depth + 1, nodeId);
}

export class Store extends JobStore {
  readonly start: ApplicationStart;
  readonly queries = new Retained<number, ExecutionData>(KEPT.queries, ({ status }) => status !== 'RUNNING');
  readonly streams = new Retained<string, StreamData>(KEPT.streams, ({ status }) => status !== 'RUNNING');
  readonly storage = new Retained<number, StorageInfo>(KEPT.stored, () => true);
  /** How many have ended, by outcome. These count what the store has forgotten too. */
  readonly totals = { job: outcomes(), stage: outcomes(), task: outcomes(), query: outcomes() };
  settings: [string, string][] = [];
  /** The size of each stored partition, which may be computed again. */
  readonly #partitions = new WeakMap<StorageInfo, Map<number, number>>();
  #lastUpdated: number;
  #hasEnded = false;

  constructor(start: ApplicationStart) {
    super();
    this.start = start;
    this.#lastUpdated = start.time;
  }

  get info(): ApplicationInfo {
    return applicationInfo(this.start, this.#lastUpdated, this.#hasEnded);
  }

  apply(event: RecordedEvent): void {
    this.#lastUpdated = event.time;
    switch (event.kind) {
      case 'settings':
        this.settings = event.entries;
        break;
      case 'applicationEnd':
        this.#hasEnded = true;
        break;
      case 'jobStart':
        this.startJob(event);
        break;
      case 'jobEnd':
        this.totals.job[event.outcome]++;
        this.endJob(event);
        break;
      case 'stageStart':
      case 'stageSkipped':
        this.addStage(event);
        break;
      case 'stageEnd':
        this.totals.stage[event.outcome]++;
        this.endStage(event);
        break;
      case 'taskStart':
        this.startTask(event);
        break;
      case 'taskEnd':
        this.totals.task[event.outcome]++;
        this.endTask(event);
        break;
      case 'executorAdded':
        this.addExecutor(event);
        break;
      case 'executorRemoved':
        this.removeExecutor(event);
        break;
      case 'partitionStored':
        this.#storePartition(event);
        break;
      case 'datasetReleased':
        this.storage.delete(event.datasetId);
        break;
      case 'frameStored':
        this.storage.add(~event.frameId, { id: ~event.frameId, name: event.name, rows: event.rows });
        break;
      case 'frameReleased':
        this.storage.delete(~event.frameId);
        break;
      case 'queryStart':
        this.#startQuery(event);
        break;
      case 'queryProgress':
        Object.assign(this.queries.get(event.queryId) ?? {}, { progress: event.fraction });
        break;
      case 'queryEnd':
        this.totals.query[event.outcome]++;
        this.#endQuery(event);
        break;
      case 'streamStart':
        this.#startStream(event);
        break;
      case 'streamBatch':
        this.#addBatch(event);
        break;
      case 'streamEnd':
        this.#endStream(event);
    }
  }

  #storePartition({ datasetId, name, partition, bytes }: EventOf<'partitionStored'>): void {
    const stored = this.storage.get(datasetId) ?? { id: datasetId, name: `RDD ${datasetId} (${name})` };
    const sizes = this.#partitions.get(stored) ?? new Map<number, number>();
    stored.diskUsed = (stored.diskUsed ?? 0) + bytes - (sizes.get(partition) ?? 0);
    stored.numCachedPartitions = sizes.set(partition, bytes).size;
    this.#partitions.set(stored, sizes);
    this.storage.add(datasetId, stored);
  }

  #startQuery({ queryId: id, description, place, sql, plan = '', time }: EventOf<'queryStart'>): void {
    this.queries.add(id, {
      id,
      status: 'RUNNING',
      description,
      place,
      sql,
      planDescription: plan,
      submissionTime: time,
      nodes: [],
      edges: [],
    });
  }

  #endQuery({ queryId, outcome, error, rows, operators, bytesSpilled, time }: EventOf<'queryEnd'>): void {
    const query = this.queries.get(queryId);
    if (!query) return;
    query.status = outcome === 'succeeded' ? 'COMPLETED' : 'FAILED';
    Object.assign(query, { completionTime: time, duration: time - query.submissionTime, progress: undefined });
    Object.assign(query, {
      cancelled: outcome === 'cancelled',
      errorMessage: error,
      rows,
      diskBytesSpilled: bytesSpilled,
    });
    for (const root of operators) addOperator(query, root);
  }

  #startStream({ streamId: id, name, time }: EventOf<'streamStart'>): void {
    this.streams.add(id, {
      id,
      name,
      status: 'RUNNING',
      submissionTime: time,
      numTotalCompletedBatches: 0,
      numProcessedRecords: 0,
      batches: [],
    });
  }

  #addBatch({ kind: _, streamId, inputRows, time, ...batch }: EventOf<'streamBatch'>): void {
    const stream = this.streams.get(streamId);
    if (!stream) return;
    stream.numTotalCompletedBatches++;
    stream.numProcessedRecords += inputRows;
    const totalDelay = batch.processingTime + (batch.schedulingDelay ?? 0);
    stream.batches.push({
      ...batch,
      status: 'COMPLETED',
      batchTime: time - totalDelay,
      inputSize: inputRows,
      totalDelay,
    });
    if (stream.batches.length > KEPT.batches) stream.batches.shift();
  }

  #endStream({ streamId, outcome, error, time }: EventOf<'streamEnd'>): void {
    const status = outcome === 'failed' ? 'FAILED' : 'STOPPED';
    Object.assign(this.streams.get(streamId) ?? {}, { status, completionTime: time, errorMessage: error });
  }
}

function outcomes(): { succeeded: number; failed: number; cancelled: number } {
  return { succeeded: 0, failed: 0, cancelled: 0 };
}
