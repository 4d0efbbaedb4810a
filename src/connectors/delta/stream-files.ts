/** The files of a table in the order in which a stream takes them: those of one snapshot, then what each commit adds. */
import { SparkError } from '../../core/errors.ts';
import type { SourceOptions } from '../../engine/options.ts';
import type { AddFile, Metadata } from './actions.ts';
import { checkReadable } from './features.ts';
import { momentOf, readableCommits } from './history.ts';
import { Layout } from './layout.ts';
import type { DeltaLog } from './log.ts';
import { loadSnapshot, type Snapshot, schemaOf } from './snapshot.ts';

/** The place before a file. A checkpoint holds it, so it is plain JSON. */
export type Position = {
  readonly version: number;
  readonly index: number;
  /** The files are all those of the version, and not only those that it added. */
  readonly isSnapshot: boolean;
};

export function startOf(version: number): Position {
  return { version, index: 0, isSnapshot: false };
}

export async function firstPosition(log: DeltaLog, latest: number, options: SourceOptions): Promise<Position> {
  const version = options.text('startingVersion');
  if (options.text('startingTimestamp') !== undefined) {
    if (version !== undefined)
      throw new SparkError(
        'DELTA_STARTING_VERSION_AND_TIMESTAMP_BOTH_SET',
        'Give either startingVersion or startingTimestamp.',
      );
    const moment = momentOf(options, 'startingTimestamp', log);
    const first = (await readableCommits(log)).find(({ timestamp }) => timestamp >= moment);
    return startOf(first?.version ?? options.invalid('startingTimestamp', 'no later than the last commit'));
  }
  if (version === undefined) return { version: latest, index: 0, isSnapshot: true };
  if (version.toLowerCase() === 'latest') return startOf(latest + 1);
  const isKnown = /^\d+$/.test(version) && Number(version) <= latest + 1;
  return startOf(isKnown ? Number(version) : options.invalid('startingVersion', `latest, or 0 to ${latest + 1}`));
}

export class StreamFiles {
  readonly layout: Layout;
  readonly #options: SourceOptions;
  /** The version that the stream took its schema from. */
  readonly #schemaVersion: number;
  #last?: { readonly key: string; readonly files: readonly AddFile[] };

  constructor(snapshot: Snapshot, options: SourceOptions) {
    this.layout = new Layout(snapshot);
    this.#options = options;
    this.#schemaVersion = snapshot.version;
  }

  /** All the files of the position's version. */
  async at(log: DeltaLog, { version, isSnapshot }: Position): Promise<readonly AddFile[]> {
    const key = `${version} ${isSnapshot}`;
    if (this.#last?.key === key) return this.#last.files;
    // The first files may be older than any change of schema that the stream will meet.
    const snapshot = isSnapshot || !this.#last ? await loadSnapshot(log, version) : undefined;
    if (snapshot) this.#checkSchema(snapshot.metadata, version);
    const files = isSnapshot
      ? [...snapshot!.files.values()].sort(
          (a, b) => a.modificationTime - b.modificationTime || (a.path < b.path ? -1 : 1),
        )
      : await this.#addedBy(log, version);
    this.#last = { key, files };
    return files;
  }

  async #addedBy(log: DeltaLog, version: number): Promise<AddFile[]> {
    const actions = await log.readCommit(version);
    for (const { protocol, metaData } of actions) {
      if (protocol) checkReadable(log.root, protocol);
      if (metaData) this.#checkSchema(metaData, version);
    }
    const added = actions.flatMap(({ add }) => (add?.dataChange ? add : []));
    if (!actions.some(({ remove }) => remove?.dataChange)) return added;
    const options = this.#options;
    if (options.flag('skipChangeCommits') || (added.length === 0 && options.flag('ignoreDeletes'))) return [];
    if (options.flag('ignoreChanges')) return added;
    const problem = `Version ${version} of ${log.root} deletes or changes rows, which a stream cannot take back.`;
    const condition = added.length === 0 ? 'DELTA_SOURCE_IGNORE_DELETE' : 'DELTA_SOURCE_TABLE_IGNORE_CHANGES';
    throw new SparkError(condition, `${problem} Set the option skipChangeCommits to pass over such versions.`);
  }

  /** An older schema may lack columns, which are then null. A newer one must have the same. */
  #checkSchema(metadata: Metadata, version: number): void {
    const { root } = this.layout;
    const other = new Layout({ root, metadata, schema: schemaOf(metadata, root) });
    if (other.isPartOf(this.layout) && (version <= this.#schemaVersion || this.layout.isPartOf(other))) return;
    const problem = `Version ${version} of ${root} has other columns or partitions than the stream.`;
    const advice =
      'If columns were only added, read the table again and restart the query. Otherwise use a new checkpoint.';
    throw new SparkError('DELTA_SCHEMA_CHANGED', `${problem} ${advice}`);
  }
}
