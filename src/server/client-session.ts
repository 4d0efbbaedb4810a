import { equals } from '@bufbuild/protobuf';
import type { SparkSession } from '../api/session/spark-session.ts';
import { SparkError } from '../core/errors.ts';
import type { Settings } from '../core/settings.ts';
import { stopPythonWorkers } from '../embedded/foreign/python/pool.ts';
import type { Plan } from '../plan/plan.ts';
import type { StorageLevel } from '../protocol/generated/common_pb.ts';
import { type Relation, RelationSchema } from '../protocol/generated/relations_pb.ts';
import { Artifacts } from './artifacts.ts';
import { FailureLog } from './failures.ts';
import { MAX_ARTIFACTS } from './limits.ts';
import type { Operation } from './operation.ts';
import { Queries } from './streaming/queries.ts';

const REMEMBERED_OPERATIONS = 1000;

export interface KnownFrame {
  readonly relation: Relation;
  readonly plan: Plan;
}

export interface PersistedFrame extends KnownFrame {
  readonly level: StorageLevel;
}

export function isSameFrame(known: KnownFrame, relation: Relation): boolean {
  return known.relation.common?.planId === relation.common?.planId && equals(RelationSchema, known.relation, relation);
}

/** All that the server holds for one client. */
export class ClientSession {
  readonly identity: { readonly sessionId: string; readonly serverSideSessionId: string };
  readonly spark: SparkSession;
  readonly artifacts: Artifacts;
  /** Where a worker of ours reaches this session. It holds a secret. */
  readonly innerUrl: () => Promise<string>;
  readonly queries = new Queries();
  readonly failures = new FailureLog();
  readonly operations = new Map<string, Operation>();
  /** The engine caches a plan by its identity, so each request that holds one of these frames gets the same object. */
  readonly persisted = new Set<PersistedFrame>();
  /** The frames behind the temp views, which may be persisted later. */
  readonly views = new Map<string, KnownFrame>();
  /** Checkpoints and the frames of micro-batches, which a client knows by an id. */
  readonly remoteFrames = new Map<string, Plan>();
  readonly #ended = new Set<string>();

  constructor(sessionId: string, spark: SparkSession, limits: Settings, innerUrl: () => Promise<string>) {
    this.innerUrl = innerUrl;
    this.identity = { sessionId, serverSideSessionId: crypto.randomUUID() };
    this.spark = spark;
    this.artifacts = new Artifacts(limits.read(MAX_ARTIFACTS));
  }

  get isBusy(): boolean {
    return this.operations.size > 0 || this.queries.active.length > 0;
  }

  operation(id: string): Operation {
    const operation = this.operations.get(id);
    if (operation) return operation;
    // A client answers OPERATION_NOT_FOUND by sending its request again, which must not repeat a write.
    const condition = this.#ended.has(id) ? 'OPERATION_ABANDONED' : 'OPERATION_NOT_FOUND';
    throw new SparkError(`INVALID_HANDLE.${condition}`, 'The server does not have this operation.');
  }

  endOperation(id: string): void {
    this.operations.delete(id);
    if (this.#ended.add(id).size > REMEMBERED_OPERATIONS) this.#ended.delete(this.#ended.values().next().value!);
  }

  persistedAs(relation: Relation): PersistedFrame | undefined {
    for (const frame of this.persisted) if (isSameFrame(frame, relation)) return frame;
    return undefined;
  }

  async close(): Promise<void> {
    for (const operation of this.operations.values()) operation.release();
    this.spark.interruptAll();
    await this.spark.stop();
    stopPythonWorkers(this.spark.runtime.engine.settings);
    this.artifacts.remove();
  }
}
