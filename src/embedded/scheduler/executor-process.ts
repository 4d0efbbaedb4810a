import { type ChildProcess, fork } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { OWN_ROOT } from '../../closure/index.ts';
import { publish } from '../../core/events.ts';
import type { ExecutorSetup, Reply, Request, TaskRequest } from './messages.ts';

const MIB = 1 << 20;
/** The time that an executor has to dispose of its resources. */
const STOP_GRACE_MS = 5000;

let nextId = 0;

function nodeFlags(memory: number): string[] {
  const mebibytes = Math.floor(memory / MIB);
  // A young generation that starts large spares a short job many collections.
  const young = Math.min(16, Math.max(4, mebibytes >> 5));
  return [`--max-old-space-size=${mebibytes}`, `--min-semi-space-size=${young}`, `--max-semi-space-size=${young}`];
}

function exitReason(code: number | null, signal: string | null): string {
  if (signal === 'SIGABRT' || code === 134)
    return 'ran out of memory. Raise spark.executor.memory, or use more partitions';
  return signal ? `was killed by ${signal}` : `exited with code ${code}`;
}

/** The driver's handle on one executor. An idle one does not keep the program alive. */
export class ExecutorProcess {
  readonly id = nextId++;
  isAlive = true;
  readonly #child: ChildProcess;
  readonly #exited: Promise<void>;
  #settle: ((reply: Reply) => void) | undefined;
  #stageId: number | undefined;

  constructor({ environment, ...setup }: ExecutorSetup) {
    const main = fileURLToPath(`${OWN_ROOT}embedded/scheduler/main.js`);
    this.#child = fork(main, [JSON.stringify(setup)], {
      execArgv: nodeFlags(setup.memory),
      env: { ...process.env, ...environment },
      serialization: 'advanced',
      stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
    });
    this.#child.on('message', (reply: Reply) => this.#finish(reply));
    this.#exited = new Promise((resolve) => {
      const end = (reason: string): void => {
        this.isAlive = false;
        publish('executorRemoved', { executorId: this.id, reason });
        this.#finish({ kind: 'failed', failure: { name: 'ExecutorLost', message: `The executor ${reason}.` } });
        resolve();
      };
      this.#child.on('exit', (code, signal) => end(exitReason(code, signal)));
      this.#child.on('error', (error) => end(`could not start: ${error.message}`));
    });
    publish('executorAdded', { executorId: this.id, pid: this.#child.pid });
  }

  /** Never rejects: the death of the process is a failed task. */
  run(task: TaskRequest): Promise<Reply> {
    this.#holdProgram(true);
    this.send(task.stageId === this.#stageId ? { ...task, program: undefined } : task);
    this.#stageId = task.stageId;
    return new Promise((resolve) => {
      this.#settle = resolve;
    });
  }

  send(request: Request): void {
    // A message that cannot be sent means that the process is ending, which `exit` reports.
    if (this.#child.connected) this.#child.send(request, () => {});
  }

  kill(): void {
    this.isAlive = false;
    this.#child.kill('SIGKILL');
  }

  async stop(): Promise<void> {
    const timer = setTimeout(() => this.kill(), this.#settle ? 0 : STOP_GRACE_MS);
    this.#child.ref();
    this.send({ kind: 'stop' });
    await this.#exited;
    clearTimeout(timer);
  }

  #finish(reply: Reply): void {
    const settle = this.#settle;
    this.#settle = undefined;
    if (reply.kind === 'failed' && reply.fatal) this.kill();
    if (this.isAlive) this.#holdProgram(false);
    settle?.(reply);
  }

  #holdProgram(hold: boolean): void {
    const method = hold ? 'ref' : 'unref';
    this.#child[method]();
    this.#child.channel?.[method]();
  }
}
