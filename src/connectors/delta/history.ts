/** When each version was committed, and by what. */
import { formatTimestamp, parseTimestamp } from '../../core/datetime/index.ts';
import { SparkError } from '../../core/errors.ts';
import { TIME_ZONE } from '../../core/settings.ts';
import { mapFiles } from '../../engine/file-system.ts';
import type { SourceOptions } from '../../engine/options.ts';
import { parseSchema } from '../../parser/index.ts';
import type { Plan } from '../../plan/plan.ts';
import type { CommitInfo } from './actions.ts';
import type { DeltaLog, LogListing } from './log.ts';
import { isEnabled } from './properties.ts';
import { planOfRecords } from './records.ts';
import { earliestVersion, loadSnapshot } from './snapshot.ts';

const HISTORY = `version bigint, timestamp timestamp, userId string, userName string, operation string,
  operationParameters map<string, string>,
  job struct<jobId string, jobName string, jobRunId string, runId string, jobOwnerId string, triggerType string>,
  notebook struct<notebookId string>, clusterId string, readVersion bigint, isolationLevel string,
  isBlindAppend boolean, operationMetrics map<string, string>, userMetadata string, engineInfo string`;

export async function commitInfoOf(log: DeltaLog, version: number): Promise<CommitInfo> {
  return (await log.readCommit(version)).find(({ commitInfo }) => commitInfo)?.commitInfo ?? {};
}

export interface CommitTime {
  readonly version: number;
  readonly timestamp: number;
}

/** As in Delta, a commit's time is that of its file, made to ascend, unless the table keeps it inside the commit. */
async function commitTimes(log: DeltaLog, { commits }: LogListing): Promise<CommitTime[]> {
  const { metadata } = await loadSnapshot(log);
  const areInside = isEnabled(metadata, 'delta.enableInCommitTimestamps');
  const times = await mapFiles([...commits], async ([version, { modifiedMs }]) => ({
    version,
    timestamp: (areInside ? (await commitInfoOf(log, version)).inCommitTimestamp : undefined) ?? modifiedMs,
  }));
  for (let i = 1; i < times.length; i++) times[i].timestamp = Math.max(times[i].timestamp, times[i - 1].timestamp + 1);
  return times;
}

/** The commits whose versions can still be read, oldest first. */
export async function readableCommits(log: DeltaLog): Promise<CommitTime[]> {
  const listing = await log.list();
  const earliest = earliestVersion(listing);
  return (await commitTimes(log, listing)).filter(({ version }) => version >= earliest);
}

/** The value of an option that is a time, in milliseconds. */
export function momentOf(options: SourceOptions, name: string, { host }: DeltaLog): number {
  const micros = parseTimestamp(options.text(name)!, host.settings.read(TIME_ZONE));
  return Number((micros ?? options.invalid(name, 'a time such as 2024-01-31 13:00:00')) / 1000n);
}

/** The version that was current at a moment, which must lie within the table's history. */
export async function versionAt(log: DeltaLog, moment: number): Promise<number> {
  const commits = await readableCommits(log);
  const shown = (ms: number): string => formatTimestamp(BigInt(ms) * 1000n, log.host.settings.read(TIME_ZONE));
  const found = commits.findLast(({ timestamp }) => timestamp <= moment);
  if (!found) {
    const oldest = commits.length > 0 ? ` Its oldest is of ${shown(commits[0].timestamp)}.` : '';
    const message = `${log.root} has no version as old as ${shown(moment)}.${oldest}`;
    throw new SparkError('DELTA_TIMESTAMP_EARLIER_THAN_COMMIT_RETENTION', message);
  }
  if (found !== commits.at(-1) || found.timestamp === moment) return found.version;
  const message = `${shown(moment)} is after the last commit to ${log.root}, of ${shown(found.timestamp)}.`;
  throw new SparkError(
    'DELTA_TIMESTAMP_GREATER_THAN_COMMIT',
    `${message} Give that time, or none for the latest version.`,
  );
}

export async function describeHistory(log: DeltaLog, limit: number | undefined): Promise<Plan> {
  const newest = (await commitTimes(log, await log.list())).reverse().slice(0, limit);
  const records = await mapFiles(newest, async (time) => ({ ...(await commitInfoOf(log, time.version)), ...time }));
  return planOfRecords(parseSchema(HISTORY), records);
}
