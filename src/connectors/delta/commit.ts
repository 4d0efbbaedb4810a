/** Optimistic commits: whoever creates the next version's file has won, and the others check what that one changed. */
import { randomUUID } from 'node:crypto';
import { SparkError } from '../../core/errors.ts';
import { type Action, type CommitInfo, keyOf, type Metadata } from './actions.ts';
import { isCheckpointDue, writeCheckpoint } from './checkpoint.ts';
import { commitInfoOf } from './history.ts';
import type { DeltaLog } from './log.ts';
import { isEnabled } from './properties.ts';
import type { Replacement } from './replacement.ts';
import { loadSnapshot } from './snapshot.ts';

export interface Change {
  /** The version that it was made against, or -1 for a new table. */
  readonly readVersion: number;
  /** That of the table after the change. */
  readonly metadata: Metadata;
  readonly actions: readonly Action[];
  readonly info: CommitInfo;
  /** The rows that it would have taken away, had it seen them. */
  readonly replaces?: Replacement;
  /** The new rows were computed from the table itself. */
  readonly readsTable: boolean;
}

/** The condition and the deed, where the change cannot follow the winner's. */
async function conflictOf(change: Change, winner: readonly Action[]): Promise<[string, string] | undefined> {
  const { actions, replaces, readsTable } = change;
  if (winner.some(({ protocol }) => protocol))
    return ['DELTA_PROTOCOL_CHANGED', change.readVersion < 0 ? 'created the table' : 'changed its protocol'];
  if (winner.some(({ metaData }) => metaData)) return ['DELTA_METADATA_CHANGED', 'changed its schema or properties'];
  const appId = actions.find(({ txn }) => txn)?.txn?.appId;
  if (winner.some(({ txn }) => txn && txn.appId === appId))
    return ['DELTA_CONCURRENT_TRANSACTION', 'wrote under the same application or query id'];
  const removed = new Set(actions.flatMap(({ remove }) => (remove ? keyOf(remove) : [])));
  if (winner.some(({ remove }) => remove && removed.has(keyOf(remove))))
    return ['DELTA_CONCURRENT_DELETE_DELETE', 'removed files that this write replaces'];
  if (readsTable && winner.some(({ remove }) => remove?.dataChange))
    return ['DELTA_CONCURRENT_DELETE_READ', 'removed rows that this write may have read'];
  const added = winner.flatMap(({ add }) => (add?.dataChange ? add : []));
  if (added.length > 0 && (readsTable || (replaces && (await replaces.affected(added)).length > 0)))
    return ['DELTA_CONCURRENT_APPEND', 'added rows that this write should have seen'];
  return undefined;
}

/** `onLost` is called once it is certain that the change will never be part of the table. */
async function claimVersion(log: DeltaLog, change: Change, onLost: () => Promise<unknown>): Promise<number> {
  const txnId = randomUUID();
  const body = change.actions.map((action) => `${JSON.stringify(action)}\n`).join('');
  const keepsTimes = isEnabled(change.metadata, 'delta.enableInCommitTimestamps');
  for (let version = change.readVersion + 1; ; version++) {
    const timestamp = Date.now();
    const previous = keepsTimes ? ((await commitInfoOf(log, version - 1)).inCommitTimestamp ?? 0) : 0;
    const inCommitTimestamp = keepsTimes ? Math.max(timestamp, previous + 1) : undefined;
    const commitInfo = { inCommitTimestamp, timestamp, ...change.info, txnId };
    if (await log.files.create(log.commitLocation(version), `${JSON.stringify({ commitInfo })}\n${body}`))
      return version;
    const winner = await log.readCommit(version);
    // A request that was sent again, after its answer was lost, meets its own file.
    if (winner.some((action) => action.commitInfo?.txnId === txnId)) return version;
    const conflict = await conflictOf(change, winner);
    if (!conflict) continue;
    await onLost();
    const problem = `While this write to ${log.root} ran, another ${conflict[1]}, in version ${version}.`;
    throw new SparkError(conflict[0], `${problem} Nothing was written. Run the write again.`);
  }
}

export async function commit(log: DeltaLog, change: Change, onLost: () => Promise<unknown>): Promise<void> {
  const version = await claimVersion(log, change, onLost);
  if (!isCheckpointDue(version, change)) return;
  try {
    await writeCheckpoint(log, await loadSnapshot(log, version));
  } catch (error) {
    // The rows are in. To fail now would have the caller write them twice.
    process.emitWarning(`No checkpoint of ${log.root} was written: ${(error as Error).message}`, 'SparkWarning');
  }
}
