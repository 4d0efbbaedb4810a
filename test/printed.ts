import { mock } from 'node:test';

/** What a piece of work prints with `console.log`, each call ended by its newline. */
export async function printed(work: () => Promise<unknown>) {
  const log = mock.method(console, 'log', () => {});
  try {
    await work();
    return log.mock.calls.map((call) => `${call.arguments.join(' ')}\n`).join('');
  } finally {
    log.mock.restore();
  }
}
