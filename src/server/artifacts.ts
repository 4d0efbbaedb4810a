/** What a client uploads: Python files and data files for its functions, and large local tables. */
import { appendFile, mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { crc32 } from 'node:zlib';
import { notImplemented, SparkError } from '../core/errors.ts';
import { Scratch } from '../embedded/duckdb/scratch.ts';
import type { AddArtifactsRequest, AddArtifactsRequest_ArtifactChunk as Chunk } from '../protocol/generated/base_pb.ts';
import { limitReached, required } from './failures.ts';
import { MAX_ARTIFACTS } from './limits.ts';

const KINDS = ['cache', 'files', 'pyfiles'];

export interface Upload {
  readonly name: string;
  isCrcSuccessful: boolean;
  chunksLeft: number;
}

function checkName(name: string): void {
  const [kind, ...parts] = name.split('/');
  if (parts.length === 0 || [kind, ...parts].some((part) => /^\.{0,2}$|[\\:\0]/.test(part))) {
    throw new SparkError('INVALID_ARTIFACT_PATH', `${JSON.stringify(name)} is not a plain path such as files/a.txt.`);
  }
  if (!KINDS.includes(kind)) throw notImplemented(`An artifact of the kind '${kind}'`);
}

export class Artifacts {
  readonly #scratch = new Scratch();
  readonly #complete = new Set<string>();
  #bytesLeft: number;

  constructor(maxBytes: number) {
    this.#bytesLeft = maxBytes;
  }

  /** Where Python workers run, once there are data files. */
  get workingFolder(): string | undefined {
    return this.#named('files/').length > 0 ? this.#path('files') : undefined;
  }

  get pythonPath(): string[] {
    const names = this.#named('pyfiles/');
    return [...new Set(names.map((name) => this.#path(name.endsWith('.py') ? 'pyfiles' : name)))];
  }

  has(name: string): boolean {
    return this.#complete.has(name);
  }

  cached(hash: string): Promise<Buffer> {
    if (this.has(`cache/${hash}`)) return readFile(this.#path(`cache/${hash}`));
    throw new SparkError('ARTIFACT_NOT_FOUND', 'The rows of a local frame were not uploaded to this session.');
  }

  /** Takes one message of a call, whose artifacts so far are `uploads`. */
  async receive({ payload }: AddArtifactsRequest, uploads: Upload[]): Promise<void> {
    const begin = async (name: string, chunksLeft: number, chunk: Chunk | undefined): Promise<void> => {
      checkName(name);
      this.#scratch.make();
      await mkdir(dirname(this.#path(name)), { recursive: true });
      this.#complete.delete(name);
      await writeFile(this.#path(name), '');
      uploads.push({ name, chunksLeft, isCrcSuccessful: true });
      await this.#append(uploads.at(-1)!, required(chunk, 'data for its artifact'));
    };
    switch (payload.case) {
      case 'batch':
        for (const { name, data } of payload.value.artifacts) await begin(name, 1, data);
        return;
      case 'beginChunk':
        return begin(payload.value.name, Number(payload.value.numChunks), payload.value.initialChunk);
      default:
        return this.#append(required(uploads.at(-1), 'start for its artifact'), required(payload.value, 'artifact'));
    }
  }

  remove(): void {
    if (this.#scratch.made) this.#scratch.remove();
  }

  #named(prefix: string): string[] {
    return [...this.#complete].filter((name) => name.startsWith(prefix));
  }

  #path(name: string): string {
    return join(this.#scratch.folder, name);
  }

  async #append(upload: Upload, { data, crc }: Chunk): Promise<void> {
    if (data.length > this.#bytesLeft) throw limitReached('This session has uploaded too much.', MAX_ARTIFACTS);
    this.#bytesLeft -= data.length;
    upload.isCrcSuccessful &&= BigInt(crc32(data)) === crc;
    await appendFile(this.#path(upload.name), data);
    if (--upload.chunksLeft <= 0 && upload.isCrcSuccessful) this.#complete.add(upload.name);
  }
}
