/** Jobs, stages, tasks and executors, in bounded memory. */
import type { EngineEvent, EventDetails } from '../core/events.ts';
import type { ExecutorSummary, JobData, StageData } from './model.ts';
import { Retained } from './retained.ts';
import { StageTasks } from './stage-tasks.ts';

export type EventOf<Kind extends keyof EventDetails> = Extract<EngineEvent, { kind: Kind }>;

export interface StageEntry {
  readonly data: StageData;
  readonly tasks: StageTasks;
}

const KEPT = { jobs: 1000, stages: 1000, tasks: 20_000, executors: 200, steps: 30, stagesOfJob: 200 };
const NO_TASKS = { numActiveTasks: 0, numFailedTasks: 0, numKilledTasks: 0 };
const TASK_STATUS = { succeeded: 'SUCCESS', failed: 'FAILED', cancelled: 'KILLED' } as const;

export class JobStore {
  readonly jobs = new Retained<number, JobData>(KEPT.jobs, ({ status }) => status !== 'RUNNING');
  readonly stages = new Retained<number, StageEntry>(KEPT.stages, ({ data }) => data.status !== 'ACTIVE');
  readonly executors = new Retained<number, ExecutorSummary>(KEPT.executors, ({ isActive }) => !isActive);
  #keptTasks = 0;
  #nextTaskId = 0;

  startJob({ jobId, description, group, place, time }: EventOf<'jobStart'>): void {
    this.jobs.add(jobId, {
      jobId,
      name: description,
      place,
      jobGroup: group,
      status: 'RUNNING',
      submissionTime: time,
      stageIds: [],
      ...NO_TASKS,
      numTasks: 0,
      numCompletedTasks: 0,
      numSkippedTasks: 0,
      numActiveStages: 0,
      numCompletedStages: 0,
      numSkippedStages: 0,
      numFailedStages: 0,
    });
  }

  endJob({ jobId, outcome, error, time }: EventOf<'jobEnd'>): void {
    const job = this.jobs.get(jobId);
    if (!job) return;
    job.status = outcome === 'succeeded' ? 'SUCCEEDED' : 'FAILED';
    Object.assign(job, { completionTime: time, errorMessage: error, cancelled: outcome === 'cancelled' });
  }

  addStage(event: EventOf<'stageStart' | 'stageSkipped'>): void {
    const { jobId, stageId, name, tasks, output, time } = event;
    const started = event.kind === 'stageStart' ? event : undefined;
    const data: StageData = {
      stageId,
      attemptId: 0,
      jobId,
      name,
      output,
      status: started ? 'ACTIVE' : 'SKIPPED',
      steps: started?.steps?.length ? started.steps.slice(-KEPT.steps) : [name],
      parentIds: started?.parents?.slice(-KEPT.stagesOfJob) ?? [],
      submissionTime: time,
      completionTime: started ? undefined : time,
      ...NO_TASKS,
      numTasks: tasks,
      numCompleteTasks: 0,
      executorRunTime: 0,
      inputBytes: 0,
      outputBytes: 0,
      outputRecords: 0,
      shuffleWriteBytes: 0,
      shuffleWriteRecords: 0,
      diskBytesSpilled: 0,
    };
    this.#keptTasks -= this.stages.add(stageId, { data, tasks: new StageTasks() })?.tasks.kept ?? 0;
    const job = this.jobs.get(jobId);
    if (!job) return;
    if (job.stageIds.push(stageId) > KEPT.stagesOfJob) job.stageIds.shift();
    job.numTasks += tasks;
    job[started ? 'numActiveStages' : 'numSkippedStages']++;
    if (!started) job.numSkippedTasks += tasks;
  }

  endStage({ jobId, stageId, outcome, time }: EventOf<'stageEnd'>): void {
    const [job, stage] = [this.jobs.get(jobId), this.stages.get(stageId)?.data];
    if (!stage) return;
    stage.status = outcome === 'succeeded' ? 'COMPLETE' : 'FAILED';
    Object.assign(stage, { completionTime: time, cancelled: outcome === 'cancelled' });
    if (outcome === 'succeeded') stage.failureReason = undefined;
    if (!job) return;
    job.numActiveStages--;
    job[outcome === 'succeeded' ? 'numCompletedStages' : 'numFailedStages']++;
  }

  startTask({ jobId, stageId, partition, attempt, executorId, time }: EventOf<'taskStart'>): void {
    const stage = this.stages.get(stageId);
    if (!stage) return;
    const taskId = this.#nextTaskId++;
    stage.tasks.start({
      taskId,
      index: partition,
      attempt,
      executorId: String(executorId),
      launchTime: time,
      status: 'RUNNING',
    });
    for (const counts of [stage.data, this.jobs.get(jobId)]) if (counts) counts.numActiveTasks++;
    const executor = this.#executorOf(stage, executorId);
    if (executor) executor.activeTasks++;
  }

  endTask(event: EventOf<'taskEnd'>): void {
    const { outcome, metrics } = event;
    const stage = this.stages.get(event.stageId);
    const keptBefore = stage?.tasks.kept ?? 0;
    const task = stage?.tasks.end(event.partition, event.time, TASK_STATUS[outcome]);
    if (!stage || !task) return;
    task.errorMessage = event.error;
    task.taskMetrics = metrics && {
      diskBytesSpilled: metrics.bytesSpilled,
      inputMetrics: { bytesRead: metrics.bytesRead },
      outputMetrics: { bytesWritten: metrics.bytesWritten, recordsWritten: metrics.recordsWritten },
    };
    countTask(stage.data, this.jobs.get(event.jobId), event);
    measureTask(stage.data, task.duration!, event);
    const executor = this.#executorOf(stage, event.executorId);
    if (executor) creditExecutor(executor, stage.data, task.duration!, event);
    this.#keptTasks += stage.tasks.kept - keptBefore;
    if (this.#keptTasks > KEPT.tasks) this.#forgetOldTasks();
  }

  addExecutor({ executorId, pid, time }: EventOf<'executorAdded'>): void {
    this.executors.add(executorId, {
      id: String(executorId),
      pid,
      isActive: true,
      addTime: time,
      activeTasks: 0,
      completedTasks: 0,
      failedTasks: 0,
      totalTasks: 0,
      totalDuration: 0,
      totalInputBytes: 0,
      totalShuffleWrite: 0,
    });
  }

  removeExecutor({ executorId, reason, time }: EventOf<'executorRemoved'>): void {
    Object.assign(this.executors.get(executorId) ?? {}, { isActive: false, removeTime: time, removeReason: reason });
  }

  /** A cluster's stages tell nothing of their output or their executors. An executor may be older than the store. */
  #executorOf({ data }: StageEntry, executorId: number): ExecutorSummary | undefined {
    if (!data.output) return undefined;
    if (!this.executors.has(executorId))
      this.addExecutor({ kind: 'executorAdded', executorId, time: data.submissionTime });
    return this.executors.get(executorId);
  }

  #forgetOldTasks(): void {
    for (const { tasks } of this.stages.values()) {
      if (this.#keptTasks <= KEPT.tasks * 0.9) return;
      this.#keptTasks -= tasks.kept;
      tasks.forget();
    }
  }
}

function countTask(stage: StageData, job: JobData | undefined, { outcome, error }: EventOf<'taskEnd'>): void {
  for (const counts of job ? [stage, job] : [stage]) {
    counts.numActiveTasks--;
    if (outcome !== 'succeeded') counts[outcome === 'failed' ? 'numFailedTasks' : 'numKilledTasks']++;
  }
  if (outcome === 'failed') stage.failureReason = error;
  if (outcome !== 'succeeded') return;
  stage.numCompleteTasks++;
  if (job) job.numCompletedTasks++;
}

function measureTask(stage: StageData, duration: number, { metrics }: EventOf<'taskEnd'>): void {
  stage.executorRunTime += duration;
  if (!metrics) return;
  const shuffles = stage.output === 'shuffle';
  stage.inputBytes += metrics.bytesRead;
  stage[shuffles ? 'shuffleWriteBytes' : 'outputBytes'] += metrics.bytesWritten;
  stage[shuffles ? 'shuffleWriteRecords' : 'outputRecords'] += metrics.recordsWritten;
  stage.diskBytesSpilled += metrics.bytesSpilled;
}

function creditExecutor(
  executor: ExecutorSummary,
  stage: StageData,
  duration: number,
  { outcome, metrics }: EventOf<'taskEnd'>,
): void {
  executor.activeTasks--;
  executor.totalTasks++;
  if (outcome !== 'cancelled') executor[outcome === 'failed' ? 'failedTasks' : 'completedTasks']++;
  executor.totalDuration += duration;
  executor.totalInputBytes += metrics?.bytesRead ?? 0;
  if (stage.output === 'shuffle') executor.totalShuffleWrite += metrics?.bytesWritten ?? 0;
}
