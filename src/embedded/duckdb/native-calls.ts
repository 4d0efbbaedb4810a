/** The calls into DuckDB that are under way in this process, on the threads of Node's pool. */
import duckdb from '@duckdb/node-bindings';

/** One thread of the pool stays free for the program's own file and network work. */
const MAX_CALLS = Math.max(1, (Number(process.env.UV_THREADPOOL_SIZE) || 4) - 1);
const INTERRUPT_EVERY_MS = 5;

export interface Caller {
  readonly signal?: AbortSignal;
  /** Whether its SQL calls JavaScript. */
  readonly callsBack: boolean;
}

const running = new Map<duckdb.Connection, Caller>();
const waiting = new Set<() => void>();
let taken = 0;

function turn(signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => {
      waiting.delete(proceed);
      reject(signal?.reason);
    };
    const proceed = (): void => {
      signal?.removeEventListener('abort', giveUp);
      resolve();
    };
    signal?.addEventListener('abort', giveUp, { once: true });
    waiting.add(proceed);
  });
}

function passTurn(): void {
  const [next] = waiting;
  if (waiting.delete(next)) next();
  else taken--;
}

/** An interrupt is lost on a statement that has not begun yet, so it is repeated until the returned function is called. */
export function keepInterrupting(connection: duckdb.Connection): () => void {
  duckdb.interrupt(connection);
  const timer = setInterval(() => duckdb.interrupt(connection), INTERRUPT_EVERY_MS);
  return () => clearInterval(timer);
}

/** Makes the call when a thread is free. The caller's signal interrupts it. */
export async function nativeCall<T>(connection: duckdb.Connection, caller: Caller, call: () => Promise<T>): Promise<T> {
  const { signal } = caller;
  signal?.throwIfAborted();
  if (taken < MAX_CALLS) taken++;
  else await turn(signal);
  let stopInterrupting: (() => void) | undefined;
  const interrupt = (): void => {
    stopInterrupting = keepInterrupting(connection);
  };
  signal?.addEventListener('abort', interrupt, { once: true });
  running.set(connection, caller);
  try {
    signal?.throwIfAborted();
    return await call();
  } finally {
    running.delete(connection);
    signal?.removeEventListener('abort', interrupt);
    stopInterrupting?.();
    passTurn();
  }
}

/** Node waits for its pool as it exits, so whatever runs there has to be stopped first. */
export function interruptForExit(): void {
  const pause = new Int32Array(new SharedArrayBuffer(4));
  for (let round = 0; round < 4 && running.size > 0; round++) {
    for (const connection of running.keys()) duckdb.interrupt(connection);
    Atomics.wait(pause, 0, 0, INTERRUPT_EVERY_MS);
  }
}

/** Whether a call may be waiting for JavaScript, which an exiting process will never run. */
export function mayBlockExit(): boolean {
  return [...running.values()].some((caller) => caller.callsBack);
}
