import { EVENT_LOG_DIR } from '../ui/event-log.ts';
import { History } from '../ui/history.ts';
import { servePage } from '../ui/server.ts';
import { UsageError } from './failures.ts';
import { existingPath, parseOptions, portOf } from './options.ts';

export const usage = `Usage: faisca history [options] [PATH]

Shows the monitoring page of programs that ran with spark.eventLog.enabled. PATH is an event log or a folder of
them, ${EVENT_LOG_DIR.fallback()} by default.

  --port N                 the port, 18080 or the next free one by default`;

const OPTIONS = { port: { type: 'string', default: '18080' } } as const;

export async function run(args: string[]): Promise<void> {
  const { values, positionals } = parseOptions({ args, options: OPTIONS, allowPositionals: true });
  if (positionals.length > 1) throw new UsageError('Give one event log or one folder.');
  const port = portOf(values.port);
  const history = new History(existingPath(positionals[0] ?? EVENT_LOG_DIR.fallback()));
  const { length } = await history.list();
  const { url } = await servePage(history, port, { keepsAlive: true });
  console.log(`Serving ${length} ${length === 1 ? 'application' : 'applications'} at ${url}`);
}
