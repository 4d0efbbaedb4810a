import type { JobData, StageData, TaskData, TaskSummary } from '../model.ts';
import { type Child, html } from './dom.ts';
import { bytes, clock, count, duration } from './format.ts';
import {
  type Context,
  elapsed,
  errorBox,
  facts,
  faint,
  firstLine,
  LISTED,
  link,
  listTitle,
  pill,
  status,
  table,
  taskProgress,
  type View,
} from './parts.ts';
import { stageGraph } from './stage-graph.ts';
import { timeline } from './timeline.ts';

const LISTED_TASKS = 50;
/** A stage is skewed when its slowest task takes this many times its median, and long enough to matter. */
const SKEW = { ratio: 3, ms: 200 };

const progressOf = (job: JobData): Child =>
  taskProgress(job, job.numCompletedTasks, job.numTasks - job.numSkippedTasks, job.numFailedTasks);
const stageProgress = (stage: StageData): Child =>
  stage.status !== 'SKIPPED' && taskProgress(stage, stage.numCompleteTasks, stage.numTasks, stage.numFailedTasks);

async function jobList(context: Context): Promise<Child> {
  const jobs = await context.get<JobData[]>(`jobs?length=${LISTED}`);
  return [
    listTitle('Jobs', jobs),
    table(
      jobs,
      [
        ['Job', (job) => String(job.jobId), 'number'],
        [
          'Action',
          (job) => [
            link(context, `jobs/${job.jobId}`, job.name),
            faint(job.place),
            !job.cancelled && firstLine(job.errorMessage),
          ],
          'wide',
        ],
        ['Group', (job) => job.jobGroup],
        ['Status', status],
        ['Started', (job) => clock(job.submissionTime)],
        ['Time', (job) => duration(elapsed(context, job)), 'number'],
        [
          'Stages',
          (job) => [
            count(job.numCompletedStages + job.numActiveStages + job.numFailedStages),
            faint(job.numSkippedStages > 0 && `+ ${job.numSkippedStages} skipped`),
          ],
        ],
        ['Tasks', progressOf],
      ],
      'No job has run. RDD actions and functions on the executors show here; SQL and DataFrames show under Queries.',
    ),
  ];
}

async function jobDetails(context: Context, id: string): Promise<Child> {
  const [job, newestFirst] = await Promise.all([
    context.get<JobData>(`jobs/${id}`),
    context.get<StageData[]>(`stages?jobId=${id}&length=${LISTED}`),
  ]);
  const stages = newestFirst.toReversed();
  return [
    html('h1', '', `Job ${job.jobId}: ${job.name}`, status(job)),
    facts({
      'Called at': job.place,
      Group: job.jobGroup,
      Started: clock(job.submissionTime),
      Time: duration(elapsed(context, job)),
      Tasks: progressOf(job),
    }),
    !job.cancelled && errorBox(job.errorMessage),
    stages.length > 0 && [html('h2', '', 'Stage graph'), stageGraph(context, stages)],
    html('h2', '', 'Stages'),
    table(
      stages,
      [
        ['Stage', (stage) => String(stage.stageId), 'number'],
        ['Steps', (stage) => link(context, `stages/${stage.stageId}`, stage.steps.join(' → ')), 'wide'],
        ['Status', status],
        ['Time', (stage) => stage.status !== 'SKIPPED' && duration(elapsed(context, stage)), 'number'],
        ['Tasks', stageProgress],
        ['Read', (stage) => bytes(stage.inputBytes), 'number'],
        ['Shuffled', (stage) => bytes(stage.shuffleWriteBytes), 'number'],
        ['Spilled', (stage) => bytes(stage.diskBytesSpilled), 'number'],
      ],
      'No stage of this job is kept.',
    ),
  ];
}

export const jobs: View = (context, id) => (id ? jobDetails(context, id) : jobList(context));

function taskTable(tasks: readonly TaskData[]): Child {
  const rank = (task: TaskData): number => Number(task.status === 'FAILED');
  const telling = tasks.toSorted((a, b) => rank(b) - rank(a) || (b.duration ?? 0) - (a.duration ?? 0));
  return table(
    telling.slice(0, LISTED_TASKS),
    [
      ['Partition', (task) => String(task.index), 'number'],
      ['Attempt', (task) => String(task.attempt + 1), 'number'],
      ['Status', status],
      ['Executor', (task) => task.executorId, 'number'],
      ['Time', (task) => duration(task.duration), 'number'],
      ['Read', (task) => bytes(task.taskMetrics?.inputMetrics.bytesRead), 'number'],
      ['Written', (task) => bytes(task.taskMetrics?.outputMetrics.bytesWritten), 'number'],
      ['Spilled', (task) => bytes(task.taskMetrics?.diskBytesSpilled), 'number'],
      ['Error', (task) => task.status === 'FAILED' && html('code', 'problem', task.errorMessage), 'wide'],
    ],
    'No task of this stage is kept.',
  );
}

export const stages: View = async (context, id) => {
  const [stage, tasks, summary] = await Promise.all([
    context.get<StageData>(`stages/${id}/0`),
    context.get<TaskData[]>(`stages/${id}/0/taskList`),
    context.get<TaskSummary>(`stages/${id}/0/taskSummary?quantiles=0,0.5,1`),
  ]);
  const title = html('h1', '', `Stage ${stage.stageId}: ${stage.steps.join(' → ')}`, status(stage));
  const job = link(context, `jobs/${stage.jobId}`, `Job ${stage.jobId}`);
  if (stage.status === 'SKIPPED')
    return [title, html('p', 'card empty', job, ' found this output left by an earlier job.')];
  const overview = { 'Part of': job, Time: duration(elapsed(context, stage)), Tasks: stageProgress(stage) };
  if (!stage.output)
    return [title, facts(overview), html('p', 'card empty', "The cluster's own page has the tasks of this stage.")];
  const [fastest, median, slowest] = summary.duration;
  const isSkewed = slowest > SKEW.ms && slowest > SKEW.ratio * median;
  const attempts = stage.numCompleteTasks + stage.numFailedTasks + stage.numKilledTasks + stage.numActiveTasks;
  return [
    title,
    facts({
      ...overview,
      'Fastest task': duration(fastest),
      Median: duration(median),
      Slowest: slowest !== undefined && [
        duration(slowest),
        ' ',
        isSkewed && pill(`skew: ${count(slowest / Math.max(1, median))}× the median`, 'odd'),
      ],
      Read: bytes(stage.inputBytes),
      Shuffled: bytes(stage.shuffleWriteBytes),
      Spilled: bytes(stage.diskBytesSpilled),
    }),
    errorBox(stage.status === 'FAILED' ? stage.failureReason : undefined),
    tasks.length > 0 && [
      html(
        'h2',
        '',
        'Timeline',
        faint(tasks.length < attempts && `the failed, slowest and latest ${count(tasks.length)} of ${count(attempts)}`),
      ),
      timeline(context, tasks),
    ],
    html('h2', '', 'Tasks', faint('failed first, then the slowest')),
    taskTable(tasks),
  ];
};
