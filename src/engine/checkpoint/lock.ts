/**
 * Keeps a second job out of a checkpoint. Each holder creates the next numbered file, which only one can do, and a
 * holder that finds a later number has been taken for dead and must not write again.
 */
import { randomUUID } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { utimes } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { SparkError } from '../../core/errors.ts';

const HEARTBEAT_MS = 5_000;
/** A holder that has been silent this long is dead: it ran on another machine, or its process id is another's now. */
const SILENCE_MS = 60_000;
/** Tells this process from an earlier one with the same id, as in a restarted container. */
const STARTED = Math.round(Date.now() / 1000 - process.uptime());

interface Holder {
  readonly host: string;
  readonly pid: number;
  readonly started: number;
}

function isRunning({ pid, started }: Holder): boolean {
  if (pid === process.pid) return Math.abs(started - STARTED) <= 1;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** A released lock is an empty file. */
function livingHolder(path: string): Holder | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.size || Date.now() - stats.mtimeMs > SILENCE_MS) return undefined;
  const holder: Holder = JSON.parse(readFileSync(path, 'utf8'));
  return holder.host !== hostname() || isRunning(holder) ? holder : undefined;
}

export class CheckpointLock {
  readonly #checkpoint: string;
  readonly #path: string;
  readonly #successor: string;
  readonly #heartbeat: NodeJS.Timeout;
  #released = false;

  constructor(checkpoint: string) {
    const folder = join(checkpoint, 'lock');
    mkdirSync(folder, { recursive: true });
    const earlier = readdirSync(folder).filter((name) => /^\d+$/.test(name));
    const last = Math.max(-1, ...earlier.map(Number));
    this.#checkpoint = checkpoint;
    this.#path = join(folder, String(last + 1));
    this.#successor = join(folder, String(last + 2));
    const holder = livingHolder(join(folder, String(last)));
    if (holder) throw this.#taken(`process ${holder.pid} on ${holder.host}`);
    this.#claim(join(folder, `.${randomUUID()}`));
    for (const name of earlier) rmSync(join(folder, name), { force: true });
    const beat = (): Promise<void> => utimes(this.#path, new Date(), new Date()).catch(() => {});
    this.#heartbeat = setInterval(beat, HEARTBEAT_MS).unref();
  }

  /** Throws unless this is still the holder. */
  check(): void {
    if (!this.#holds()) throw this.#taken('another job, or was closed or removed');
  }

  release(): void {
    clearInterval(this.#heartbeat);
    if (this.#holds()) writeFileSync(this.#path, '');
    this.#released = true;
  }

  #holds(): boolean {
    return !this.#released && existsSync(this.#path) && !existsSync(this.#successor);
  }

  #claim(draft: string): void {
    writeFileSync(draft, JSON.stringify({ host: hostname(), pid: process.pid, started: STARTED } satisfies Holder));
    try {
      linkSync(draft, this.#path);
    } catch (error) {
      throw (error as NodeJS.ErrnoException).code === 'EEXIST' ? this.#taken('another job') : error;
    } finally {
      rmSync(draft);
    }
  }

  #taken(by: string): SparkError {
    const message = `The checkpoint ${this.#checkpoint} is in use by ${by}. Each job needs a checkpoint of its own.`;
    return new SparkError('CONCURRENT_STREAM_LOG_UPDATE', message);
  }
}
