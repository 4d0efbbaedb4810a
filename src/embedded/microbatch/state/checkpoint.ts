/** What one query keeps in its checkpoint: who it is, the batch that it means to run, and those that it has finished. */
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { SparkError } from '../../../core/errors.ts';
import { type CheckpointFolder, damagedCheckpoint } from '../../../engine/checkpoint/folder.ts';
import { CheckpointLog } from '../../../engine/checkpoint/log.ts';
import type { Offset } from '../../../engine/stream-source.ts';
import { type Change, Journal } from './journal.ts';
import type { Replay, StateTable } from './table.ts';

/** What a restarted query must have in common with the one that wrote the checkpoint. */
export interface Shape {
  readonly sources: readonly string[];
  readonly states: readonly string[];
}

/** All that decides a batch's result. It is logged first, so that a batch that is run again comes out the same. */
export interface BatchPlan {
  readonly id: number;
  /** For each source. `null` is the beginning. */
  readonly ends: readonly (Offset | null)[];
  readonly timeMs: number;
  readonly watermark: number;
}

export interface Commit extends BatchPlan {
  /** Where each `withWatermark` stands after the batch, and the query with them. */
  readonly marks: readonly number[];
  readonly nextWatermark: number;
}

interface StoredCommit extends Commit {
  /** The batch whose changes are a snapshot, on which those of the later ones build. */
  readonly base: number;
  readonly parts: number;
  readonly changes: readonly Change[];
}

const MOST_DELTAS = 100;
/** A snapshot is due once the changes since the last outweigh the state, unless they are fewer than this. */
const LEAST_CHURN = 200_000;

function checkSame(condition: string, what: string, was: readonly string[], is: readonly string[]): void {
  if (JSON.stringify(was) === JSON.stringify(is)) return;
  const [before, now] = [was, is].map((list) => list.join('; ') || 'none');
  const advice = 'Undo the change, or start from a new checkpoint.';
  throw new SparkError(
    condition,
    `The ${what} of the query changed since its checkpoint.\nWas: ${before}\nIs:  ${now}\n${advice}`,
  );
}

export class QueryCheckpoint {
  readonly queryId: string;
  readonly #parts: CheckpointFolder;
  readonly #plans: CheckpointLog<BatchPlan>;
  readonly #commits: CheckpointLog<StoredCommit>;
  #last?: StoredCommit;

  static async open(folder: CheckpointFolder, shape: Shape): Promise<QueryCheckpoint> {
    const stored = (await folder.read<Shape & { id: string }>('metadata'))?.value;
    const names = await folder.names();
    // Opening the logs drops a torn entry, so a checkpoint that is not ours must be turned away first.
    if (!stored && names.includes('offsets')) throw damagedCheckpoint(join(folder.path, 'metadata'));
    const plans = await CheckpointLog.open<BatchPlan>(folder.child('offsets'));
    const commits = await CheckpointLog.open<StoredCommit>(folder.child('commits'));
    if (stored) checkSame('STREAMING_CHECKPOINT_SOURCES_CHANGED', 'sources', stored.sources, shape.sources);
    const id = stored?.id ?? randomUUID();
    if (stored && commits.last !== undefined)
      checkSame('STATE_STORE_VALUE_SCHEMA_NOT_COMPATIBLE', 'stateful steps', stored.states, shape.states);
    else await folder.write('metadata', { id, ...shape });
    const checkpoint = new QueryCheckpoint(id, folder.child('state'), plans, commits);
    if (commits.last !== undefined) checkpoint.#last = (await commits.read(commits.last)).value;
    // Only the last commit may be lost: the sources have let go of what lies before it.
    const next = (commits.last ?? -1) + 1;
    if ((plans.last ?? 0) > next + 1) throw damagedCheckpoint(join(folder.path, 'commits', String(next)));
    return checkpoint;
  }

  private constructor(
    queryId: string,
    parts: CheckpointFolder,
    plans: CheckpointLog<BatchPlan>,
    commits: CheckpointLog<StoredCommit>,
  ) {
    this.queryId = queryId;
    this.#parts = parts;
    this.#plans = plans;
    this.#commits = commits;
  }

  get last(): Commit | undefined {
    return this.#last;
  }

  get nextId(): number {
    return (this.#last?.id ?? -1) + 1;
  }

  /** The next batch, where an earlier run planned it and did not finish it. */
  async unfinished(): Promise<BatchPlan | undefined> {
    return this.#plans.numbers.includes(this.nextId) ? (await this.#plans.read(this.nextId)).value : undefined;
  }

  async plan(batch: BatchPlan): Promise<void> {
    if (!this.#plans.numbers.includes(batch.id)) await this.#plans.write(batch.id, batch);
  }

  journal(batchId: number): Journal {
    return new Journal((part, { changes, blobs }) => this.#parts.write(`${batchId}.${part}`, changes, blobs));
  }

  /** The batch counts, with its changes of state, once this one file is there. */
  async commit(commit: Commit, states: readonly StateTable[], journal: Journal): Promise<void> {
    let base = this.#last?.base ?? commit.id;
    const total = (of: 'size' | 'churn'): number => states.reduce((sum, state) => sum + state[of], 0);
    const isLong = commit.id - base >= MOST_DELTAS || total('churn') > Math.max(LEAST_CHURN, 2 * total('size'));
    if (isLong || states.length === 0) {
      base = commit.id;
      journal.clear();
      for (const state of states) await state.snapshot();
    }
    const stored = { ...commit, base, parts: journal.parts, changes: journal.rest.changes };
    await this.#commits.write(commit.id, stored, journal.rest.blobs);
    const before = this.#last;
    this.#last = stored;
    if (before) await this.#keepFrom(before);
  }

  /** The changes that make up the state after the last commit. */
  get replay(): Replay | undefined {
    return this.#last && ((wanted) => this.#blobs(wanted));
  }

  /** Should the last commit turn out torn, the one before it must still be whole. */
  async #keepFrom({ id, base }: StoredCommit): Promise<void> {
    await this.#plans.dropBefore(id);
    if (this.#commits.numbers[0] >= base) return;
    await this.#commits.dropBefore(base);
    for (const name of await this.#parts.names()) if (Number.parseInt(name, 10) < base) await this.#parts.remove(name);
  }

  async *#blobs([table, kind]: Change): AsyncIterable<Uint8Array> {
    const wanted = (changes: readonly Change[], blobs: readonly Uint8Array[]): Uint8Array[] =>
      blobs.filter((_, i) => changes[i][0] === table && changes[i][1] === kind);
    for (let id = this.#last!.base; id <= this.#last!.id; id++) {
      const { value, blobs } = await this.#commits.read(id);
      for (let part = 0; part < value.parts; part++) {
        const record = await this.#parts.read<Change[]>(`${id}.${part}`);
        if (!record) throw damagedCheckpoint(join(this.#parts.path, `${id}.${part}`));
        yield* wanted(record.value, record.blobs);
      }
      yield* wanted(value.changes, blobs);
    }
  }
}
