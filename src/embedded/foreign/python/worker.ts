/** One Python process. The two sides take turns on a socket, so that what a function prints disturbs nothing. */
import { type ChildProcess, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { fileURLToPath } from 'node:url';
import { SparkError } from '../../../core/errors.ts';
import type { ForeignCode } from '../../../plan/plan.ts';

/** A frame is a kind, a length and a body. Eight bytes keep the body aligned for Arrow. */
const HEADER_BYTES = 8;
const [INPUT_WANTED, OUTPUT, DONE, FAILED] = [1, 2, 3, 4];
const NOTHING = new Uint8Array(0);

export interface Task {
  readonly code: ForeignCode;
  /** What the worker must know beside the code, as JSON. */
  readonly details: object;
  /** The next part of the input, or nothing at its end. */
  nextInput(): Promise<Uint8Array | undefined>;
  readonly signal?: AbortSignal;
}

export function pythonCommand(): string {
  return process.env.PYSPARK_PYTHON || 'python3';
}

export class PythonWorker {
  readonly #process: ChildProcess;
  readonly #socket: Socket;
  readonly #chunks: AsyncIterator<Buffer>;
  readonly #ending: Promise<string>;
  #unread: Buffer = Buffer.alloc(0);
  #stopped = false;

  constructor() {
    const program = fileURLToPath(import.meta.resolve('#dist/embedded/foreign/python/worker.py'));
    const { SPARK_CONNECT_AUTHENTICATE_TOKEN: _token, SPARK_REMOTE: _remote, ...env } = process.env;
    this.#process = spawn(pythonCommand(), [program], { stdio: ['ignore', 'inherit', 'inherit', 'pipe'], env });
    this.#socket = this.#process.stdio[3] as Socket;
    // A broken socket shows as the end of the frames.
    this.#socket.on('error', () => {});
    this.#chunks = this.#socket[Symbol.asyncIterator]();
    this.#ending = new Promise((resolve) => {
      this.#process.on('error', ({ message }) => resolve(`could not start (${message}). Set PYSPARK_PYTHON`));
      this.#process.on('exit', (status, signal) => resolve(`ended with ${signal ?? `the status ${status}`}`));
    });
  }

  get isUsable(): boolean {
    return !this.#stopped && this.#process.exitCode === null && this.#process.signalCode === null;
  }

  /** The parts of the output. A task that does not reach its end takes the process with it. */
  async *run({ code, details, nextInput, signal }: Task): AsyncGenerator<Uint8Array> {
    const stop = (): void => this.stop();
    let isSettled = false;
    signal?.addEventListener('abort', stop);
    try {
      signal?.throwIfAborted();
      this.#send(code.payload);
      this.#send(Buffer.from(JSON.stringify(details)));
      while (!isSettled) {
        const header = await this.#read(HEADER_BYTES, signal);
        const [kind, body] = [header.readUInt32LE(0), await this.#read(header.readUInt32LE(4), signal)];
        isSettled = kind === DONE || kind === FAILED;
        if (kind === INPUT_WANTED) this.#send((await nextInput()) ?? NOTHING);
        if (kind === OUTPUT) yield body;
        if (kind === FAILED) throw new SparkError(...(JSON.parse(body.toString()) as [string, string]));
      }
    } finally {
      signal?.removeEventListener('abort', stop);
      if (!isSettled) stop();
    }
  }

  stop(): void {
    this.#stopped = true;
    this.#process.kill('SIGKILL');
    this.#socket.destroy();
  }

  #send(body: Uint8Array): void {
    this.#socket.write(new Uint8Array(Uint32Array.of(body.length).buffer));
    this.#socket.write(body);
  }

  async #read(length: number, signal: AbortSignal | undefined): Promise<Buffer> {
    const parts = [this.#unread];
    for (let size = this.#unread.length; size < length; size += parts.at(-1)!.length) {
      const { value } = await this.#chunks.next().catch(() => ({ value: undefined }));
      signal?.throwIfAborted();
      if (!value) throw new SparkError('PYTHON_WORKER_CRASHED', `The worker ${pythonCommand()} ${await this.#ending}.`);
      parts.push(value);
    }
    const all = parts.length === 1 ? parts[0] : Buffer.concat(parts);
    this.#unread = all.subarray(length);
    return all.subarray(0, length);
  }
}
