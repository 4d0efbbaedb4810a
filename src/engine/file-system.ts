/** Files by location, which is an absolute path on this machine or the URL of an object in a store. */
import { pathToFileURL } from 'node:url';
import { notImplemented, SparkError } from '../core/errors.ts';
import type { ConnectorContext } from './connector.ts';
import { localPath } from './local-paths.ts';

export interface FileStatus {
  readonly location: string;
  readonly isFolder: boolean;
  readonly size: number;
  readonly modifiedMs: number;
  /** Changes whenever the contents may have. */
  readonly version: string;
}

export interface ListOptions {
  /** Gives the files at every depth, and no folders. */
  readonly recursive?: boolean;
  /** Leaves out the names that sort before this one. */
  readonly from?: string;
}

/** A file appears whole or not at all, and its folders arise as needed. What is missing is undefined, or an empty list. */
export interface FileSystem {
  list(folder: string, options?: ListOptions): Promise<FileStatus[]>;
  /** Undefined for a folder too. */
  file(location: string): Promise<FileStatus | undefined>;
  read(location: string): Promise<Buffer | undefined>;
  write(location: string, contents: string): Promise<void>;
  /** Writes only if the file does not exist, and tells whether it did. Of several callers, exactly one succeeds. */
  create(location: string, contents: string): Promise<boolean>;
  /** Puts a file of this machine there, which the caller has no more use for. */
  moveIn(localFile: string, location: string): Promise<void>;
  remove(location: string): Promise<void>;
}

export type StoredObject = Pick<FileStatus, 'location' | 'size' | 'modifiedMs'> & { readonly version?: string };

export interface ObjectStore extends FileSystem {
  /** Fails where the object no longer has that size or version. */
  download(file: StoredObject, localFile: string): Promise<void>;
}

/** By lower-case scheme. The entry point fills it. A store serves the bucket of the location that it was opened for. */
export const objectStores = new Map<string, (location: string, context: ConnectorContext) => Promise<ObjectStore>>();

const STORE_URL = /^(?!file:)([a-z][a-z\d+.-]+):\/\//i;

export function isInStore(path: string): boolean {
  return STORE_URL.test(path);
}

/** The one spelling of a path that a user gave. */
export function locationOf(path: string): string {
  if (!isInStore(path)) return localPath(path);
  if (/^[^/]*\/\/[^/@]*:[^@]*@|[?&]sig=/.test(path)) {
    throw new SparkError('INVALID_PATH', 'A path holds a key or token. Give credentials as settings instead.');
  }
  return path.replace(STORE_URL, (scheme) => scheme.toLowerCase()).replace(/(?<!\/)\/+$/, '');
}

/** As Spark shows a file. */
export function uriOf(location: string): string {
  return isInStore(location) ? encodeURI(location).replace(/[#?]/g, encodeURIComponent) : pathToFileURL(location).href;
}

export function nameOf(location: string): string {
  return location.slice(location.lastIndexOf('/') + 1);
}

export function objectStoreOf(location: string, context: ConnectorContext): Promise<ObjectStore> {
  const scheme = STORE_URL.exec(location)![1];
  const open = objectStores.get(scheme);
  if (!open) throw notImplemented(`A path that starts with ${scheme}:`);
  return open(location, context);
}

export async function fileSystemOf(location: string, context: ConnectorContext): Promise<FileSystem> {
  return isInStore(location) ? objectStoreOf(location, context) : (await import('./local-files.ts')).localFiles;
}

const TRANSFERS_AT_ONCE = 8;

/** Works on several files at a time. A failure is thrown only once nothing runs any more. */
export async function mapFiles<T, R>(files: readonly T[], work: (file: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  const failures: unknown[] = [];
  const pending = files.entries();
  const worker = async (): Promise<void> => {
    for (const [index, file] of pending) if (failures.length === 0) results[index] = await work(file);
  };
  await Promise.all(Array.from({ length: TRANSFERS_AT_ONCE }, () => worker().catch((error) => failures.push(error))));
  if (failures.length > 0) throw failures[0];
  return results;
}
