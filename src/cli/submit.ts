import { parseArgs } from 'node:util';
import { SUBMIT_SETTINGS } from '../api/session/engines.ts';
import { reportFailure, UsageError } from './failures.ts';
import { importProgram } from './import-program.ts';
import { existingPath, parseOptions, SESSION_OPTIONS, SESSION_USAGE, sessionSettings } from './options.ts';
import { exitOnSignals, stopAllSessions } from './shutdown.ts';

export const usage = `Usage: faisca submit [options] PROGRAM [arguments]

Runs a TypeScript or JavaScript program. What follows PROGRAM goes to it, in process.argv.

${SESSION_USAGE}`;

export async function run(args: string[]): Promise<void> {
  const { tokens } = parseArgs({ args, options: SESSION_OPTIONS, strict: false, tokens: true });
  const start = tokens.find((token) => token.kind === 'positional')?.index ?? args.length;
  const { values } = parseOptions({ args: args.slice(0, start), options: SESSION_OPTIONS });
  if (start === args.length) throw new UsageError('A program to run is needed.');
  const program = existingPath(args[start]);

  process.env[SUBMIT_SETTINGS] = JSON.stringify(sessionSettings(values));
  process.argv = [process.argv[0], program, ...args.slice(start + 1)];
  const exiting = exitOnSignals();
  try {
    await importProgram(program);
  } catch (error) {
    if (exiting.aborted) return;
    reportFailure(error);
    await stopAllSessions();
    process.exit();
  }
}
