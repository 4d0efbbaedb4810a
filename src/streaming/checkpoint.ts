/** The checkpoint of a DStream job. docs/dstreams.md describes its files. */
import { join } from 'node:path';
import { SparkError } from '../core/errors.ts';
import { CheckpointFolder, damagedCheckpoint } from '../engine/checkpoint/folder.ts';
import { CheckpointLog } from '../engine/checkpoint/log.ts';
import type { CheckpointRecord } from '../engine/checkpoint/record.ts';
import type { Offset } from '../engine/stream-source.ts';
import type { Keeper, Saved } from './node.ts';

const VERSION = 1;

/** What a batch reads: for each input by name, where it ends. An input that has given nothing yet is absent. */
export interface BatchPlan {
  readonly number: number;
  readonly time: number;
  readonly offsets: Readonly<Record<string, Offset | undefined>>;
}

/** The entries of a keeper that make up its state. */
interface Span {
  readonly first: number;
  readonly last: number;
  readonly count: number;
}

interface Commit extends BatchPlan {
  readonly spans: Readonly<Record<string, Span>>;
}

/** The batch interval, and the shape of each input and each state by its name. */
export type JobShape = Readonly<Record<string, string>>;

function checkShape(path: string, saved: JobShape, shape: JobShape): void {
  const changes = Object.keys({ ...saved, ...shape })
    .filter((name) => saved[name] !== shape[name])
    .map((name) => `${name} was ${saved[name] ?? 'absent'} and is now ${shape[name] ?? 'absent'}`);
  if (changes.length === 0) return;
  const message = `The job no longer fits the checkpoint ${path}: ${changes.join('; ')}. Undo that, or use a new checkpoint.`;
  throw new SparkError('STREAMING_CHECKPOINT_MISMATCH', message);
}

async function claim(folder: CheckpointFolder, shape: JobShape): Promise<void> {
  const saved = await folder.read<{ version: number; shape: JobShape }>('dstreams');
  if (!saved) {
    if ((await folder.names()).some((name) => ['batches', 'commits', 'offsets'].includes(name))) {
      throw damagedCheckpoint(join(folder.path, 'dstreams'));
    }
    return folder.write('dstreams', { version: VERSION, shape });
  }
  if (saved.value.version > VERSION) {
    const message = `The checkpoint ${folder.path} has version ${saved.value.version}, and this release reads up to ${VERSION}.`;
    throw new SparkError('INVALID_LOG_VERSION', message);
  }
  checkShape(folder.path, saved.value.shape, shape);
}

interface Journal {
  readonly name: string;
  readonly log: CheckpointLog<unknown>;
}

export class JobCheckpoint {
  readonly folder: CheckpointFolder;
  /** The batches that were begun after the last commit. They are run again with the same data. */
  readonly unfinished: BatchPlan[] = [];
  committed: Commit | undefined;
  #plans!: CheckpointLog<BatchPlan>;
  #commits!: CheckpointLog<Commit>;
  readonly #journals = new Map<Keeper, Journal>();
  #spans: Record<string, Span> = {};

  constructor(location: string) {
    this.folder = CheckpointFolder.open(location);
  }

  /** Checks the shape, and gives each keeper its state as of the last commit that is whole. */
  async recover(shape: JobShape, keepers: ReadonlyMap<string, Keeper>): Promise<void> {
    const { folder } = this;
    await claim(folder, shape);
    this.#plans = await CheckpointLog.open(folder.child('batches'));
    this.#commits = await CheckpointLog.open(folder.child('commits'));
    for (const [name, keeper] of keepers) {
      this.#journals.set(keeper, { name, log: await CheckpointLog.open(folder.child('state', name)) });
    }
    this.committed = await this.#lastWholeCommit();
    const done = this.committed?.number ?? 0;
    for (const number of this.#plans.numbers.filter((planned) => planned > done)) {
      if (number !== done + this.unfinished.length + 1) throw damagedCheckpoint(join(folder.path, 'commits'));
      this.unfinished.push((await this.#plans.read(number)).value);
    }
    this.#spans = { ...this.committed?.spans };
    if (this.committed) for (const [keeper, journal] of this.#journals) keeper.restore(await this.#entries(journal));
    await this.#commits.dropAfter(done);
    for (const { log } of this.#journals.values()) await log.dropAfter(done);
  }

  begin(plan: BatchPlan): Promise<void> {
    return this.#plans.write(plan.number, plan);
  }

  async save(keeper: Keeper, number: number, entry: CheckpointRecord<unknown>, keepFrom: number): Promise<void> {
    const { name, log } = this.#journals.get(keeper)!;
    await log.write(number, entry.value, entry.blobs);
    const needed = log.numbers.filter((one) => one >= keepFrom);
    this.#spans[name] = { first: needed[0], last: number, count: needed.length };
  }

  async commit(plan: BatchPlan): Promise<void> {
    const commit = { ...plan, spans: { ...this.#spans } };
    await this.#commits.write(plan.number, commit);
    this.committed = commit;
  }

  /** Removes what a restart from the given commit would not need. */
  async dropBefore({ number, spans }: Commit): Promise<void> {
    await this.#commits.dropBefore(number);
    await this.#plans.dropBefore(number + 1);
    for (const { name, log } of this.#journals.values()) await log.dropBefore(spans[name]?.first ?? 0);
  }

  /** Opening a log drops a torn last entry. A commit that needed that entry is then as good as torn too. */
  async #lastWholeCommit(): Promise<Commit | undefined> {
    for (const number of this.#commits.numbers.toReversed()) {
      const { value: commit } = await this.#commits.read(number);
      const holds = ({ name, log }: Journal): boolean =>
        !commit.spans[name] || log.numbers.includes(commit.spans[name].last);
      if ([...this.#journals.values()].every(holds)) return commit;
    }
    if (this.#commits.numbers.length > 0 && !this.#plans.numbers.includes(1)) {
      throw damagedCheckpoint(join(this.folder.path, 'state'));
    }
    return undefined;
  }

  async #entries({ name, log }: Journal): Promise<Saved[]> {
    const span = this.#spans[name];
    if (!span) return [];
    const numbers = log.numbers.filter((number) => number >= span.first && number <= span.last);
    if (numbers.length !== span.count) throw damagedCheckpoint(join(this.folder.path, 'state', name));
    const entries: Saved[] = [];
    for (const number of numbers) entries.push({ number, ...(await log.read(number)) });
    return entries;
  }
}
