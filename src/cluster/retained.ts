/** Relations that Spark keeps under an id, so that later plans stay small and their rows are computed once. */
import { internalError, SparkError } from '../core/errors.ts';
import type { Storage } from '../engine/job.ts';
import { type Relation, relation } from '../protocol/messages.ts';
import { commandExecution, type ExecutionOptions } from './client/execution.ts';
import type { RemoteSession } from './client/remote-session.ts';
import { outcomeOf } from './client/results.ts';

/**
 * Spark stores the rows as they are first read, and usually keeps their lineage. With `checkpoint` it computes them
 * now and drops the lineage, so a second executor gets a copy.
 */
export async function retain(
  session: RemoteSession,
  rows: Relation,
  { memory, checkpoint = false }: Storage,
  options: ExecutionOptions,
): Promise<Relation> {
  const storageLevel = { useMemory: memory, useDisk: true, deserialized: memory, replication: checkpoint ? 2 : 1 };
  const value = { relation: rows, local: true, eager: checkpoint, storageLevel };
  const outcome = await outcomeOf(commandExecution(session, { case: 'checkpointCommand', value }, options));
  if (outcome?.case !== 'checkpointCommandResult') throw internalError('Spark gave no id for the rows that it keeps.');
  return relation({ case: 'cachedRemoteRelation', value: outcome.value.relation! });
}

/** Spark frees the blocks once no other plan of its own uses them. */
export function forget(session: RemoteSession, { relType }: Relation): void {
  if (relType.case !== 'cachedRemoteRelation') return;
  const command = { case: 'removeCachedRemoteRelationCommand', value: { relation: relType.value } } as const;
  session.inBackground(({ timeoutMs }) =>
    outcomeOf(commandExecution(session, command, { signal: AbortSignal.timeout(timeoutMs), isQuiet: true })),
  );
}

export function isLostBlock(error: unknown): boolean {
  return error instanceof SparkError && error.condition === 'CHECKPOINT_RDD_BLOCK_ID_NOT_FOUND';
}
