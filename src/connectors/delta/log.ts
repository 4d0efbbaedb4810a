/** The files in a table's `_delta_log` folder. */
import { SparkError } from '../../core/errors.ts';
import { type FileStatus, type FileSystem, fileSystemOf, locationOf, nameOf } from '../../engine/file-system.ts';
import type { TableHost } from '../../engine/table-format.ts';
import { type Action, damaged, parseActions } from './actions.ts';

export interface LogListing {
  /** By version, ascending. */
  readonly commits: ReadonlyMap<number, FileStatus>;
  /** The parts of one complete checkpoint for each version that has any, ascending. */
  readonly checkpoints: ReadonlyMap<number, readonly FileStatus[]>;
  /** -1 where there is no table. */
  readonly latest: number;
}

const COMMIT = /^(\d{20})\.json$/;
const CHECKPOINT = /^(\d{20})\.checkpoint\.(?:parquet|\d{10}\.(\d{10})\.parquet|[\da-f-]{36}\.(?:json|parquet))$/;

function padded(version: number): string {
  return String(version).padStart(20, '0');
}

function listingOf(files: readonly FileStatus[]): LogListing {
  const commits = new Map<number, FileStatus>();
  const checkpoints = new Map<number, FileStatus[]>();
  const partsSeen = new Map<string, FileStatus[]>();
  let latest = -1;
  for (const file of files) {
    const commit = COMMIT.exec(nameOf(file.location));
    const checkpoint = file.size > 0 ? CHECKPOINT.exec(nameOf(file.location)) : null;
    if (commit) {
      latest = Number(commit[1]);
      commits.set(latest, file);
    } else if (checkpoint) {
      const [name, version, count] = checkpoint;
      const key = count ? `${version}/${count}` : name;
      const parts = [...(partsSeen.get(key) ?? []), file];
      partsSeen.set(key, parts);
      if (parts.length !== Number(count ?? 1)) continue;
      latest = Number(version);
      checkpoints.set(latest, parts);
    }
  }
  return { commits, checkpoints, latest };
}

export class DeltaLog {
  /** The location of the table. */
  readonly root: string;
  readonly folder: string;
  readonly files: FileSystem;
  readonly host: TableHost;

  static async at(path: string, host: TableHost): Promise<DeltaLog> {
    const root = locationOf(path);
    return new DeltaLog(root, await fileSystemOf(root, host), host);
  }

  private constructor(root: string, files: FileSystem, host: TableHost) {
    this.root = root;
    this.folder = `${root}/_delta_log`;
    this.files = files;
    this.host = host;
  }

  commitLocation(version: number): string {
    return `${this.folder}/${padded(version)}.json`;
  }

  checkpointLocation(version: number): string {
    return `${this.folder}/${padded(version)}.checkpoint.parquet`;
  }

  async list(fromVersion = 0): Promise<LogListing> {
    return listingOf(await this.files.list(this.folder, { from: padded(fromVersion) }));
  }

  async readJson(location: string): Promise<Action[]> {
    const contents = await this.files.read(location);
    if (!contents) throw damaged(location, 'is missing');
    return parseActions(contents, location);
  }

  readCommit(version: number): Promise<Action[]> {
    return this.readJson(this.commitLocation(version));
  }

  /** The version of a recent checkpoint. It is only a hint, which saves listing the whole log. */
  async lastCheckpoint(): Promise<number> {
    const contents = await this.files.read(`${this.folder}/_last_checkpoint`);
    return Number(/"version"\s*:\s*(\d+)/.exec(String(contents))?.[1] ?? 0);
  }

  notATable(): SparkError {
    const message = `There is no Delta table at ${this.root}: it has no _delta_log folder with commits.`;
    return new SparkError('DELTA_MISSING_DELTA_TABLE', message);
  }
}
