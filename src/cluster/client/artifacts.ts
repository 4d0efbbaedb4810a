import { createHash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { SparkError } from '../../core/errors.ts';
import type { RemoteSession } from './remote-session.ts';

const CHUNK_BYTES = 1 << 20;

export function contentHash(bytes: Uint8Array): string {
  return createHash('sha256').update(bytes).digest('hex');
}

/** Spark takes an artifact of one chunk only as a batch. */
function* payloadsOf(name: string, bytes: Uint8Array) {
  const chunk = (index: number) => {
    const data = bytes.subarray(index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES);
    return { data, crc: BigInt(crc32(data)) };
  };
  const count = Math.ceil(bytes.length / CHUNK_BYTES);
  if (count <= 1) {
    yield { case: 'batch' as const, value: { artifacts: [{ name, data: chunk(0) }] } };
    return;
  }
  const sizes = { totalBytes: BigInt(bytes.length), numChunks: BigInt(count) };
  yield { case: 'beginChunk' as const, value: { name, ...sizes, initialChunk: chunk(0) } };
  for (let index = 1; index < count; index++) yield { case: 'chunk' as const, value: chunk(index) };
}

/** The files that one session has given to the cluster. Spark takes each name once. */
export class Artifacts {
  readonly #session: RemoteSession;
  readonly #uploads = new Map<string, Promise<void>>();

  constructor(session: RemoteSession) {
    this.#session = session;
  }

  /** `files/…` reaches every executor's working folder, and `cache/…` holds local rows. */
  upload(name: string, bytes: Uint8Array): Promise<void> {
    const upload = this.#uploads.get(name) ?? this.#send(name, bytes);
    this.#uploads.set(name, upload);
    upload.catch(() => this.#uploads.delete(name));
    return upload;
  }

  async #send(name: string, bytes: Uint8Array): Promise<void> {
    const session = this.#session;
    async function* requests() {
      for (const payload of payloadsOf(name, bytes)) yield { ...session.identity, payload };
    }
    const { artifacts } = await session.call((options) => session.client.addArtifacts(requests(), options));
    if (artifacts.every(({ isCrcSuccessful }) => isCrcSuccessful)) return;
    throw new SparkError('ARTIFACT_UPLOAD_FAILED', `${name} was damaged on its way to the cluster.`);
  }
}
