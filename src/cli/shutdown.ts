import { constants } from 'node:os';
import { SparkSession } from '../index.ts';

/** Cancels what runs and frees the scratch files. The process cannot exit in the middle of a query. */
export async function stopAllSessions(): Promise<void> {
  const sessions = [...SparkSession.running];
  for (const session of sessions) session.interruptAll();
  await Promise.allSettled(sessions.map((session) => session.stop()));
}

/**
 * On Ctrl-C or SIGTERM, stops the sessions and exits. A second signal ends the process at once, and a program that
 * listens for the signal itself is left to handle it. The returned signal tells that the process is on its way out.
 */
export function exitOnSignals(): AbortSignal {
  const exiting = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM'] as const) {
    const onSignal = async (): Promise<void> => {
      if (process.listenerCount(name) > 1) return;
      process.off(name, onSignal);
      exiting.abort();
      // The canceled actions reject, which is no fault of the program.
      process.on('uncaughtException', () => {});
      await stopAllSessions();
      process.exit(128 + constants.signals[name]);
    };
    process.on(name, onSignal);
  }
  return exiting.signal;
}
