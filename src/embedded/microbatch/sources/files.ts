/** The files that appear in a folder, each read once. An offset is the number of the log entry that lists a batch's files. */
import { basename } from 'node:path';

import { notImplemented, SparkError } from '../../../core/errors.ts';
import { booleanSetting, type Settings } from '../../../core/settings.ts';
import { asNullable } from '../../../core/type-traits.ts';
import { CheckpointLog } from '../../../engine/checkpoint/log.ts';
import { isInStore } from '../../../engine/file-system.ts';
import type { Offset, SourceContext, SourceRows, StreamSource } from '../../../engine/stream-source.ts';
import { column } from '../../../plan/build.ts';
import type { Read } from '../../../plan/plan.ts';
import { fileEnvironment } from '../../files/environment.ts';
import type { FormatContext } from '../../files/format.ts';
import { isGlob } from '../../files/glob.ts';
import { openFileSet, openFiles } from '../../files/index.ts';
import { type ListedFile, listFiles } from '../../files/listing.ts';
import { FileOptions } from '../../files/options.ts';
import { discoverPartitions } from '../../files/partitions.ts';
import { withFileErrors } from '../../files/paths.ts';
import type { Host } from '../../host.ts';
import type { SourceFormat } from '../stream-relation.ts';
import { type Cleaner, cleanerOf } from './cleaners.ts';
import { countOption, durationOption } from './options.ts';

const INFER_SCHEMA = booleanSetting('spark.sql.streaming.schemaInference', 'false');
const BATCH_FILES = 1000;
const BATCH_BYTES = 1 << 30;
const WEEK_MS = 7 * 864e5;
const ENTRIES_BETWEEN_SUMMARIES = 100;

interface Entry {
  readonly files: readonly ListedFile[];
  /** Every earlier file that is not too old to matter, so that the entries before this one can go. */
  readonly seen?: readonly (readonly [path: string, modifiedMs: number])[];
}

interface Limits {
  readonly files: number;
  readonly bytes: number;
  readonly latestFirst: boolean;
  readonly ageMs: number;
  /** What a file is known by. */
  readonly keyOf: (path: string) => string;
}

function limitsOf(options: FileOptions): Limits {
  const files = countOption(options, 'maxFilesPerTrigger', 1);
  const bytes = countOption(options, 'maxBytesPerTrigger', 1);
  if (files && bytes) options.invalid('maxBytesPerTrigger', 'left out where maxFilesPerTrigger is given');
  const latestFirst = options.flag('latestFirst') ?? false;
  return {
    files: files ?? (bytes ? Number.POSITIVE_INFINITY : BATCH_FILES),
    bytes: bytes ?? (files ? Number.POSITIVE_INFINITY : BATCH_BYTES),
    latestFirst,
    keyOf: options.flag('fileNameOnly') ? (path) => basename(path) : (path) => path,
    // Newest first, an age limit would pass over the backlog.
    ageMs: latestFirst ? Number.POSITIVE_INFINITY : (durationOption(options, 'maxFileAge', 'ms') ?? WEEK_MS),
  };
}

function isMissingPath(error: unknown): boolean {
  return error instanceof SparkError && error.condition === 'PATH_NOT_FOUND';
}

async function withFormatContext<T>(
  host: Host,
  read: Read,
  settings: Settings,
  work: (context: FormatContext) => Promise<T>,
): Promise<T> {
  const options = new FileOptions(read.options);
  const query = (await host.database()).query();
  return withFileErrors(() => work({ query, options, env: fileEnvironment(settings, options) })).finally(() =>
    query.close(),
  );
}

class FileSource implements StreamSource {
  readonly description: string;
  readonly #host: Host;
  readonly #read: Read;
  readonly #settings: Settings;
  readonly #limits: Limits;
  readonly #clean?: Cleaner;
  readonly #log: CheckpointLog<Entry>;
  readonly #seen = new Map<string, number>();
  #newestMs = Number.NEGATIVE_INFINITY;
  /** Listed, and in no batch yet. */
  #waiting: ListedFile[] = [];
  #frozen = false;
  #cleaned = -1;

  constructor(host: Host, read: Read, { settings, schema }: SourceContext, log: CheckpointLog<Entry>) {
    this.description = `FileStreamSource[${read.paths.join(', ')}]`;
    this.#host = host;
    this.#read = { ...read, schema };
    this.#settings = settings;
    this.#limits = limitsOf(new FileOptions(read.options));
    this.#clean = cleanerOf(read);
    this.#log = log;
  }

  async recover(): Promise<this> {
    for (const number of this.#log.numbers) {
      const { files, seen = [] } = (await this.#log.read(number)).value;
      for (const [path, modifiedMs] of seen) this.#note(path, modifiedMs);
      for (const { path, modifiedMs } of files) this.#note(path, modifiedMs);
    }
    return this;
  }

  async nextOffset(start: Offset = -1): Promise<Offset | undefined> {
    const next = Number(start) + 1;
    if (next <= (this.#log.last ?? -1)) return next;
    if (!this.#frozen && (this.#limits.latestFirst || this.#waiting.length < this.#limits.files)) await this.#list();
    const files = this.#take();
    if (files.length === 0) return undefined;
    await this.#log.write(next, { files, seen: next % ENTRIES_BETWEEN_SUMMARIES === 0 ? this.#summary() : undefined });
    for (const { path, modifiedMs } of files) this.#note(path, modifiedMs);
    return next;
  }

  async read(start: Offset = -1, end: Offset): Promise<SourceRows> {
    const files: ListedFile[] = [];
    for (let entry = Number(start) + 1; entry <= Number(end); entry++)
      files.push(...(await this.#log.read(entry)).value.files);
    const [read, settings] = [this.#read, this.#settings];
    const source = await withFormatContext(this.#host, read, settings, ({ query, env }) =>
      openFileSet(read, discoverPartitions(files, read.schema, env), { query, settings }),
    );
    // Partition columns come last in the relation, wherever the schema has them.
    const select = read.schema!.fields.map(({ name }) => column(name));
    return { plan: { kind: 'project', input: { kind: 'external', schema: source.schema, source }, select } };
  }

  async freeze(): Promise<void> {
    await this.#list();
    this.#frozen = true;
  }

  async commit(end: Offset): Promise<void> {
    const done = this.#clean ? this.#log.numbers.filter((entry) => entry > this.#cleaned && entry <= Number(end)) : [];
    for (const entry of done) for (const file of (await this.#log.read(entry)).value.files) await this.#clean!(file);
    this.#cleaned = Number(end);
    await this.#log.dropBefore(Number(end) - (Number(end) % ENTRIES_BETWEEN_SUMMARIES));
  }

  #note(path: string, modifiedMs: number): void {
    this.#seen.set(this.#limits.keyOf(path), modifiedMs);
    this.#newestMs = Math.max(this.#newestMs, modifiedMs);
  }

  #isRecent(modifiedMs: number): boolean {
    return modifiedMs >= this.#newestMs - this.#limits.ageMs;
  }

  #summary(): Entry['seen'] {
    for (const [path, modifiedMs] of this.#seen) if (!this.#isRecent(modifiedMs)) this.#seen.delete(path);
    return [...this.#seen];
  }

  async #list(): Promise<void> {
    const listed = await withFormatContext(this.#host, this.#read, this.#settings, (context) =>
      listFiles(this.#read.paths, context),
    ).catch((error) => (isMissingPath(error) ? [] : Promise.reject(error)));
    const direction = this.#limits.latestFirst ? -1 : 1;
    this.#waiting = listed
      .filter(
        ({ path, size, modifiedMs }) =>
          size > 0 && !this.#seen.has(this.#limits.keyOf(path)) && this.#isRecent(modifiedMs),
      )
      .sort((a, b) => direction * (a.modifiedMs - b.modifiedMs));
  }

  /** At least one file, however large. */
  #take(): ListedFile[] {
    let bytes = 0;
    const over = this.#waiting.findIndex(({ size }, taken) => {
      bytes += size;
      return taken > 0 && (taken >= this.#limits.files || bytes > this.#limits.bytes);
    });
    return this.#waiting.splice(0, over < 0 ? this.#waiting.length : over);
  }
}

export function fileSource(host: Host): SourceFormat {
  return {
    async schema(read, settings) {
      limitsOf(new FileOptions(read.options));
      if (read.paths.length !== 1) throw new SparkError('INVALID_PATH', 'A stream of files needs one path.');
      if (isInStore(read.paths[0])) throw notImplemented('A stream of plain files from an object store');
      cleanerOf(read);
      if (!read.schema && read.format.toLowerCase() !== 'text' && !settings.read(INFER_SCHEMA)) {
        const advice = `Give one with schema(…), or set ${INFER_SCHEMA.key}.`;
        throw new SparkError('UNABLE_TO_INFER_SCHEMA', `A stream of ${read.format} files needs a schema. ${advice}`);
      }
      return withFormatContext(host, read, settings, async ({ query, env }) => {
        const relation = await openFiles(read, { query, settings }).catch((error) => {
          // A pattern may match nothing yet.
          if (!isMissingPath(error) || !isGlob(read.paths[0])) throw error;
          return openFileSet(read, discoverPartitions([], read.schema, env), { query, settings });
        });
        return asNullable(relation.schema);
      });
    },
    open: async (read, context) =>
      new FileSource(host, read, context, await CheckpointLog.open(context.checkpoint)).recover(),
  };
}
