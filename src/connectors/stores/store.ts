/** A bucket's keys as a file system, with its failures in the user's terms. */
import { createWriteStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { SparkError } from '../../core/errors.ts';
import {
  type FileStatus,
  type ListOptions,
  nameOf,
  type ObjectStore,
  type StoredObject,
} from '../../engine/file-system.ts';

export interface Entry extends Omit<FileStatus, 'location'> {
  readonly key: string;
}

/** What a service's SDK does. A failure that the service answered has its HTTP status as `statusCode`. */
export interface Bucket {
  /** What to check when access is denied. */
  readonly credentialAdvice: string;
  /** Unless `recursive`, the keys that go on past a slash come as one folder. It may leave out those before `from`. */
  list(prefix: string, recursive: boolean, from: string): AsyncIterable<Entry>;
  head(key: string): Promise<Entry>;
  get(key: string, version?: string): Promise<NodeJS.ReadableStream>;
  put(key: string, contents: string, onlyIfAbsent: boolean): Promise<void>;
  upload(key: string, localFile: string): Promise<void>;
  delete(key: string): Promise<void>;
}

interface Failure extends Error {
  readonly statusCode?: number;
  readonly code?: string;
  readonly $metadata?: { readonly httpStatusCode?: number };
}

function statusOf(error: unknown): number | undefined {
  return (error as Failure).statusCode ?? (error as Failure).$metadata?.httpStatusCode;
}

function codeOf(error: unknown): string {
  return (error as Failure).code ?? (error as Failure).name;
}

function unlessMissing(error: unknown): undefined {
  if (statusOf(error) !== 404) throw error;
}

export function folderEntry(key: string): Entry {
  return { key, isFolder: true, size: 0, modifiedMs: 0, version: '' };
}

/** The scheme and the bucket. */
export function rootOf(location: string): string {
  return location.split('/', 3).join('/');
}

const CREATE_ATTEMPTS = 8;

export class Store implements ObjectStore {
  readonly #root: string;
  readonly #bucket: Bucket;
  readonly #signal?: AbortSignal;

  constructor(root: string, bucket: Bucket, signal?: AbortSignal) {
    this.#root = root;
    this.#bucket = bucket;
    this.#signal = signal;
  }

  list(folder: string, { recursive = false, from = '' }: ListOptions = {}): Promise<FileStatus[]> {
    return this.#request(folder, async (key) => {
      const prefix = key && `${key}/`;
      const found: FileStatus[] = [];
      for await (const entry of this.#bucket.list(prefix, recursive, prefix + from)) {
        // Some tools stand an empty object in for a folder.
        const isFolder = entry.isFolder || entry.key.endsWith('/');
        if (entry.key === prefix || (isFolder && recursive) || entry.key < prefix + from) continue;
        found.push(this.#statusOf({ ...entry, isFolder }));
      }
      return found.sort((a, b) => (a.location < b.location ? -1 : 1));
    });
  }

  file(location: string): Promise<FileStatus | undefined> {
    return this.#request(location, async (key) => {
      const entry = key === '' ? undefined : await this.#bucket.head(key).catch(unlessMissing);
      return entry && !entry.isFolder ? this.#statusOf(entry) : undefined;
    });
  }

  read(location: string): Promise<Buffer | undefined> {
    return this.#request(location, (key) => this.#bucket.get(key).then(buffer, unlessMissing));
  }

  write(location: string, contents: string): Promise<void> {
    return this.#request(location, (key) => this.#bucket.put(key, contents, false));
  }

  create(location: string, contents: string): Promise<boolean> {
    return this.#request(location, async (key) => {
      for (let attempt = 1; ; attempt++) {
        try {
          await this.#bucket.put(key, contents, true);
          return true;
        } catch (error) {
          if (statusOf(error) === 412 || codeOf(error) === 'BlobAlreadyExists') return false;
          // S3 answers so while another writer's request is under way, which may yet fail.
          if (statusOf(error) !== 409 || attempt === CREATE_ATTEMPTS) throw error;
          await new Promise((resume) => setTimeout(resume, 25 * 2 ** attempt));
        }
      }
    });
  }

  moveIn(localFile: string, location: string): Promise<void> {
    return this.#request(location, (key) => this.#bucket.upload(key, localFile));
  }

  remove(location: string): Promise<void> {
    return this.#request(location, (key) => this.#bucket.delete(key).catch(unlessMissing));
  }

  download({ location, size, version }: StoredObject, localFile: string): Promise<void> {
    return this.#request(location, async (key) => {
      const body = await this.#bucket
        .get(key, version)
        .catch((error) => (statusOf(error) === 412 ? undefined : unlessMissing(error)));
      if (body) {
        const file = createWriteStream(localFile);
        await pipeline(body, file);
        if (file.bytesWritten === size) return;
      }
      const message = `The file ${location} was removed or changed after it was listed. Read the path again.`;
      throw new SparkError('FAILED_READ_FILE.FILE_NOT_EXIST', message);
    });
  }

  #statusOf({ key, ...entry }: Entry): FileStatus {
    return { ...entry, location: `${this.#root}/${key.replace(/\/$/, '')}` };
  }

  async #request<T>(location: string, work: (key: string) => Promise<T>): Promise<T> {
    const key = location.slice(this.#root.length + 1);
    // A URL would resolve these, and so reach another object than the one that is named.
    if (/(^|\/)\.\.?(\/|$)/.test(key))
      throw new SparkError('INVALID_PATH', `The path of ${nameOf(location)} in ${this.#root} has . or .. for a name.`);
    try {
      return await work(key);
    } catch (error) {
      this.#signal?.throwIfAborted();
      throw error instanceof SparkError ? error : this.#explain(error, location);
    }
  }

  /** The SDK's error is not kept as the cause, since it holds the signed request. */
  #explain(error: unknown, location: string): SparkError {
    const [status, code] = [statusOf(error), codeOf(error)];
    if (status === 404)
      return new SparkError('PATH_NOT_FOUND', `The bucket or container ${this.#root} does not exist.`);
    const isDenied = status === 401 || status === 403 || code === 'CredentialsProviderError';
    const reason = isDenied
      ? `access was denied (${code}). ${this.#bucket.credentialAdvice}`
      : `the request failed with ${code}${status ? ` (HTTP ${status})` : ''}. Check the endpoint and the region.`;
    return new SparkError('FAILED_FILE_OPERATION', `The path ${location} could not be used: ${reason}`);
  }
}
