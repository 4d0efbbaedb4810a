/** A table as the source of a stream. */
import { SparkError } from '../../core/errors.ts';
import { parseBytes } from '../../core/settings.ts';
import { SourceOptions } from '../../engine/options.ts';
import type { Offset, SourceRows, StreamFormat, StreamSource } from '../../engine/stream-source.ts';
import type { WithHost } from '../../engine/table-format.ts';
import type { Read } from '../../plan/plan.ts';
import type { AddFile } from './actions.ts';
import { Layout } from './layout.ts';
import type { DeltaLog } from './log.ts';
import { logOf } from './read.ts';
import { loadSnapshot, type Snapshot } from './snapshot.ts';
import { firstPosition, type Position, StreamFiles, startOf } from './stream-files.ts';

const FORMAT_VERSION = 1;
const DEFAULT_MAX_FILES = 1000;

/** `first` is where the stream began, which its first batch needs after a restart. */
type DeltaOffset = {
  readonly format: number;
  readonly table: string;
  readonly first: Position;
  readonly next: Position;
};

type WithLog = <T>(work: (log: DeltaLog) => Promise<T>) => Promise<T>;

function limitsOf(options: SourceOptions): { files: number; bytes: number } {
  const size = options.text('maxBytesPerTrigger');
  const bytes = size === undefined ? Infinity : (parseBytes(size) ?? 0);
  const files = options.integer('maxFilesPerTrigger') ?? (size === undefined ? DEFAULT_MAX_FILES : Infinity);
  if (bytes <= 0) options.invalid('maxBytesPerTrigger', 'a size such as 512m');
  if (files <= 0) options.invalid('maxFilesPerTrigger', 'above zero');
  return { files, bytes };
}

class DeltaSource implements StreamSource {
  readonly description: string;
  readonly #withLog: WithLog;
  readonly #options: SourceOptions;
  readonly #limits: { files: number; bytes: number };
  readonly #files: StreamFiles;
  #lastVersion = Infinity;

  constructor(snapshot: Snapshot, options: SourceOptions, withLog: WithLog) {
    this.description = `DeltaSource[${snapshot.root}]`;
    this.#withLog = withLog;
    this.#options = options;
    this.#limits = limitsOf(options);
    this.#files = new StreamFiles(snapshot, options);
  }

  async freeze(): Promise<void> {
    this.#lastVersion = (await this.#withLog(loadSnapshot)).version;
  }

  nextOffset(start: Offset | undefined): Promise<Offset | undefined> {
    return this.#withLog(async (log) => {
      const known = start as DeltaOffset | undefined;
      const { version, metadata } = await this.#latest(log, known);
      const latest = Math.min(version, this.#lastVersion);
      const first = known?.first ?? (await firstPosition(log, latest, this.#options));
      const next = await this.#advance(log, known?.next ?? first, latest);
      // The first batch runs even if it is empty, so that the checkpoint knows where the stream began.
      return next === known?.next ? undefined : { format: FORMAT_VERSION, table: metadata.id, first, next };
    });
  }

  read(start: Offset | undefined, end: Offset): Promise<SourceRows> {
    return this.#withLog(async (log) => {
      const { first, next: stop } = end as DeltaOffset;
      await this.#latest(log, end as DeltaOffset);
      const files: (readonly AddFile[])[] = [];
      let at = (start as DeltaOffset | undefined)?.next ?? first;
      for (; at.version < stop.version; at = startOf(at.version + 1))
        files.push((await this.#files.at(log, at)).slice(at.index));
      if (at.index < stop.index) files.push((await this.#files.at(log, at)).slice(at.index, stop.index));
      return { plan: log.host.planOf(this.#files.layout.table(files.flat())) };
    });
  }

  async #latest(log: DeltaLog, offset: DeltaOffset | undefined): Promise<Snapshot> {
    if (offset && offset.format !== FORMAT_VERSION)
      throw new SparkError('INVALID_LOG_VERSION', 'The checkpoint is of another source, or of a newer Faísca.');
    const snapshot = await loadSnapshot(log);
    if (!offset || offset.table === snapshot.metadata.id) return snapshot;
    const message = `${log.root} is another table than the one that this stream has read. Use a new checkpoint.`;
    throw new SparkError('DIFFERENT_DELTA_TABLE_READ_BY_STREAMING_SOURCE', message);
  }

  /** Gives `from` itself where there is nothing new. */
  async #advance(log: DeltaLog, from: Position, latest: number): Promise<Position> {
    let { files, bytes } = this.#limits;
    let at = from;
    while (at.version <= latest && files > 0 && bytes > 0) {
      // The rows before a version that cannot be read go out first. The next batch then fails.
      const all = await this.#files.at(log, at).catch((error) => (at === from ? Promise.reject(error) : undefined));
      if (!all) break;
      let { index } = at;
      for (; index < all.length && files > 0 && bytes > 0; files--) bytes -= all[index++].size;
      at = index < all.length ? { ...at, index } : startOf(at.version + 1);
    }
    return at;
  }
}

export function sourceFormat(withHost: WithHost): StreamFormat['source'] {
  const withLogOf =
    (read: Read, signal?: AbortSignal): WithLog =>
    (work) =>
      withHost(signal, async (host) => work(await logOf(read, host)));
  return {
    schema: async (read) => new Layout(await withLogOf(read)(loadSnapshot)).schema,
    async open(read, { schema, signal }) {
      const options = new SourceOptions(read.options);
      if (options.text('versionAsOf', 'timestampAsOf') !== undefined)
        throw new SparkError('DELTA_ILLEGAL_OPTION', 'A stream takes startingVersion or startingTimestamp.');
      const withLog = withLogOf(read, signal);
      const snapshot = await withLog(loadSnapshot);
      if (new Layout(snapshot).schema.toDDL() === schema.toDDL()) return new DeltaSource(snapshot, options, withLog);
      const message = `The columns of ${snapshot.root} changed after this stream was defined. Read the table again.`;
      throw new SparkError('DELTA_SCHEMA_CHANGED', message);
    },
  };
}
