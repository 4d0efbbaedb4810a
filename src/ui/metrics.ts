/** The store as Prometheus' text format. */
import type { Store } from './store.ts';

type Sample = readonly [labels: Readonly<Record<string, string>>, value: number | undefined];

function labelText(labels: Sample[0]): string {
  const escaped = (value: string): string => value.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n');
  const pairs = Object.entries(labels).map(([name, value]) => `${name}="${escaped(value)}"`);
  return pairs.length > 0 ? `{${pairs.join(',')}}` : '';
}

function family(name: string, help: string, samples: readonly Sample[]): string {
  const lines = samples.flatMap(([labels, value]) =>
    Number.isFinite(value) ? `faisca_${name}${labelText(labels)} ${value}\n` : [],
  );
  return `# HELP faisca_${name} ${help}\n# TYPE faisca_${name} ${name.endsWith('_total') ? 'counter' : 'gauge'}\n${lines.join('')}`;
}

const seconds = (milliseconds: number | undefined): number => (milliseconds ?? Number.NaN) / 1000;

export function prometheusText(store: Store): string {
  const ended = (kind: keyof Store['totals']): Sample[] =>
    Object.entries(store.totals[kind]).map(([outcome, count]) => [{ outcome }, count]);
  const running = (items: Iterable<{ status: string }>): Sample[] => [
    [{}, [...items].filter(({ status }) => status === 'RUNNING').length],
  ];
  const executors = [...store.executors.values()].filter(({ isActive }) => isActive);
  const ofExecutors = (value: (executor: (typeof executors)[number]) => number): Sample[] =>
    executors.map((executor) => [{ executor: executor.id }, value(executor)]);
  const streams = [...store.streams.values()].filter(({ status }) => status === 'RUNNING');
  const ofStreams = (value: (stream: (typeof streams)[number]) => number | undefined): Sample[] =>
    streams.map((stream) => [{ id: stream.id, name: stream.name }, value(stream)]);
  return [
    family('application_info', 'The application.', [[{ id: store.start.id, name: store.start.name }, 1]]),
    family('jobs_total', 'Jobs that have ended.', ended('job')),
    family('stages_total', 'Stages that have ended.', ended('stage')),
    family('tasks_total', 'Task attempts that have ended.', ended('task')),
    family('queries_total', 'Queries that have ended.', ended('query')),
    family('jobs_running', 'Jobs under way.', running(store.jobs.values())),
    family('queries_running', 'Queries under way.', running(store.queries.values())),
    family('streams_running', 'Streams under way.', running(streams)),
    family(
      'executor_tasks_running',
      'Tasks under way.',
      ofExecutors((each) => each.activeTasks),
    ),
    family(
      'executor_task_seconds_total',
      'Time spent in tasks.',
      ofExecutors((each) => seconds(each.totalDuration)),
    ),
    family(
      'executor_shuffle_write_bytes_total',
      'Shuffle output.',
      ofExecutors((each) => each.totalShuffleWrite),
    ),
    family('cached_bytes', 'The size of the persisted RDDs.', [
      [{}, [...store.storage.values()].reduce((sum, { diskUsed = 0 }) => sum + diskUsed, 0)],
    ]),
    family(
      'stream_batches_total',
      'Batches done.',
      ofStreams((each) => each.numTotalCompletedBatches),
    ),
    family(
      'stream_input_rows_total',
      'Rows taken in.',
      ofStreams((each) => each.numProcessedRecords),
    ),
    family(
      'stream_processing_seconds',
      'How long the last batch took.',
      ofStreams(({ batches }) => seconds(batches.at(-1)?.processingTime)),
    ),
    family(
      'stream_scheduling_delay_seconds',
      'How late the last batch began.',
      ofStreams(({ batches }) => seconds(batches.at(-1)?.schedulingDelay)),
    ),
    family(
      'stream_state_rows',
      'Rows of state after the last batch.',
      ofStreams(({ batches }) => batches.at(-1)?.stateRows),
    ),
  ].join('');
}
