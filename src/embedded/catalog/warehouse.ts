/**
 * The databases, tables and views that outlive a process. Their data lies where Spark puts it, and each has one JSON
 * file under `.catalog`, which is replaced whole, so that several processes can share the folder. The files are tiny
 * and are read synchronously, since the analyzer would have to start again after a wait.
 */
import { linkSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { SparkError } from '../../core/errors.ts';
import { isSecret } from '../../core/settings.ts';
import { typeFromJson } from '../../core/type-json.ts';
import { quoteName } from '../../core/types.ts';
import { ignoreMissing, localPath } from '../files/paths.ts';
import { type DatabaseEntry, DEFAULT_DATABASE, type Entry, type TableId } from './entries.ts';

const VERSION = 1;
const MAX_NAME_LENGTH = 128;

/** Only such names become parts of a path. */
function isValidName(name: string): boolean {
  return /^\w+$/.test(name) && name.length <= MAX_NAME_LENGTH;
}

export function checkName(name: string): void {
  if (isValidName(name)) return;
  const rule = `the name of a table or database has at most ${MAX_NAME_LENGTH} letters, digits and underscores`;
  throw new SparkError('INVALID_SCHEMA_OR_RELATION_NAME', `${quoteName(name)} will not do: ${rule}.`);
}

function orMissing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    return ignoreMissing(error);
  }
}

function readRecord<T>(path: string, revive: (record: T) => T = (record) => record): T | undefined {
  const text = orMissing(() => readFileSync(path, 'utf8'));
  if (text === undefined) return undefined;
  try {
    const { version, ...record } = JSON.parse(text);
    if (version === VERSION) return revive(record);
    throw new Error(`it has the version ${version}, and this Faísca reads ${VERSION}`);
  } catch (cause) {
    const reason = cause instanceof SyntaxError ? 'it is not JSON' : (cause as Error).message;
    throw new SparkError('CORRUPTED_CATALOG_ENTRY', `The catalog file ${path} cannot be read: ${reason}.`);
  }
}

/** False where `exclusive` is set and the file exists. */
function writeRecord(path: string, record: object, exclusive: boolean, mode = 0o666): boolean {
  const draft = `${path}.${crypto.randomUUID()}.draft`;
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(draft, JSON.stringify({ version: VERSION, ...record }, null, 2), { mode, flush: true });
    (exclusive ? linkSync : renameSync)(draft, path);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}

function namesIn(folder: string): string[] {
  const files = orMissing(() => readdirSync(folder)) ?? [];
  return files.flatMap((file) => /^(\w+)\.json$/.exec(file)?.[1] ?? []).sort();
}

/** Removes a folder so that no reader sees a part of it. */
export async function removeFolder(folder: string): Promise<void> {
  const hidden = join(dirname(folder), `.dropped-${crypto.randomUUID()}`);
  await rename(folder, hidden).catch(ignoreMissing);
  await rm(hidden, { recursive: true, force: true });
}

export class Warehouse {
  readonly #given: string;

  /** A relative path is fixed now. One that cannot be used fails only the statements that need it. */
  constructor(path: string) {
    this.#given = path.includes(':/') ? path : resolve(path);
  }

  get #root(): string {
    return localPath(this.#given);
  }

  get #records(): string {
    return join(this.#root, '.catalog');
  }

  #databaseFile(name: string): string {
    checkName(name);
    return join(this.#records, `${name}.json`);
  }

  #entryFile({ database, name }: TableId): string {
    checkName(database);
    checkName(name);
    return join(this.#records, database, `${name}.json`);
  }

  databaseNames(): string[] {
    return [...new Set([DEFAULT_DATABASE, ...namesIn(this.#records)])].sort();
  }

  database(name: string): DatabaseEntry | undefined {
    const stored = isValidName(name) ? readRecord<DatabaseEntry>(this.#databaseFile(name)) : undefined;
    return stored ?? (name === DEFAULT_DATABASE ? { comment: 'default database', properties: {} } : undefined);
  }

  saveDatabase(name: string, entry: DatabaseEntry, exclusive = false): boolean {
    return writeRecord(this.#databaseFile(name), entry, exclusive);
  }

  removeDatabase(name: string): void {
    rmSync(this.#databaseFile(name), { force: true });
    rmSync(join(this.#records, name), { recursive: true, force: true });
  }

  databaseFolder(name: string): string {
    checkName(name);
    return this.database(name)?.location ?? (name === DEFAULT_DATABASE ? this.#root : join(this.#root, `${name}.db`));
  }

  /** Where a managed table of this name has its files. */
  tableFolder({ database, name }: TableId): string {
    checkName(name);
    return join(this.databaseFolder(database), name);
  }

  entryNames(database: string): string[] {
    return isValidName(database) ? namesIn(join(this.#records, database)) : [];
  }

  entry(id: TableId): Entry | undefined {
    if (!isValidName(id.database) || !isValidName(id.name)) return undefined;
    return readRecord<Entry>(
      this.#entryFile(id),
      (record) => ({ ...record, schema: typeFromJson(record.schema) }) as Entry,
    );
  }

  saveEntry(id: TableId, entry: Entry, exclusive = false): boolean {
    const hasSecrets =
      entry.kind === 'table' &&
      Object.entries(entry.options)
        .flat()
        .some((text) => isSecret(text) || /:\/\/[^/]*@/.test(text));
    const record = { ...entry, schema: entry.schema.jsonValue() };
    return writeRecord(this.#entryFile(id), record, exclusive, hasSecrets ? 0o600 : undefined);
  }

  removeEntry(id: TableId): void {
    rmSync(this.#entryFile(id), { force: true });
  }
}
