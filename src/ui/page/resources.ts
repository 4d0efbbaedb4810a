/** The views of what an application holds: cached data, executors and settings. */
import type { ExecutorSummary, StorageInfo } from '../model.ts';
import { html } from './dom.ts';
import { bytes, clock, count, duration } from './format.ts';
import { faint, status, table, type View } from './parts.ts';

export const storage: View = async ({ get }) => [
  html('h1', '', 'Cached data'),
  table(
    await get<StorageInfo[]>('storage/rdd'),
    [
      ['Name', (stored) => stored.name, 'wide'],
      ['Rows', (stored) => count(stored.rows), 'number'],
      ['Partitions', (stored) => count(stored.numCachedPartitions), 'number'],
      ['Size', (stored) => bytes(stored.diskUsed), 'number'],
    ],
    'Nothing is cached. A persisted frame or RDD shows once an action has computed it.',
  ),
];

export const executors: View = async ({ get }) => [
  html('h1', '', 'Executors'),
  table(
    await get<ExecutorSummary[]>('allexecutors'),
    [
      ['Executor', (executor) => executor.id, 'number'],
      [
        'Status',
        ({ isActive, removeReason }) => [status({ status: isActive ? 'RUNNING' : 'STOPPED' }), faint(removeReason)],
      ],
      ['Process', (executor) => executor.pid?.toString(), 'number'],
      ['Started', (executor) => clock(executor.addTime)],
      ['Running tasks', (executor) => count(executor.activeTasks), 'number'],
      ['Done', (executor) => count(executor.completedTasks), 'number'],
      ['Failed', (executor) => count(executor.failedTasks), 'number'],
      ['Time in tasks', (executor) => duration(executor.totalDuration), 'number'],
      ['Read', (executor) => bytes(executor.totalInputBytes), 'number'],
      ['Shuffled', (executor) => bytes(executor.totalShuffleWrite), 'number'],
    ],
    'No executor has started on this machine. They start when a function of the program first has to run.',
  ),
];

export const settings: View = async ({ get }) => [
  html('h1', '', 'Settings'),
  table(
    (await get<{ sparkProperties: [string, string][] }>('environment')).sparkProperties,
    [
      ['Key', ([key]) => html('code', '', key), 'wide'],
      ['Value', ([, value]) => html('code', '', value), 'wide'],
    ],
    'Every setting has its default.',
  ),
];
