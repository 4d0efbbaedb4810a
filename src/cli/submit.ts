import { parseArgs } from 'node:util';
import { SUBMIT_SETTINGS } from '../api/session/engines.ts';
import { reportFailure, UsageError } from './failures.ts';
import { importProgram } from './import-program.ts';
import { existingPath, parseOptions, SESSION_OPTIONS, SESSION_USAGE, sessionSettings } from './options.ts';
import { exitOnSignals, stopAllSessions } from './shutdown.ts';

export const usage = `Usage: faisca submit [options] PROGRAM [arguments]

Runs a TypeScript, JavaScript or PySpark program. What follows PROGRAM goes to it as its arguments.

${SESSION_USAGE}
  --py-files A,B           .py and .zip files that a PySpark program imports`;

const OPTIONS = { ...SESSION_OPTIONS, 'py-files': { type: 'string', multiple: true } } as const;

export async function run(args: string[]): Promise<void> {
  const { tokens } = parseArgs({ args, options: OPTIONS, strict: false, tokens: true });
  const start = tokens.find((token) => token.kind === 'positional')?.index ?? args.length;
  const { values } = parseOptions({ args: args.slice(0, start), options: OPTIONS });
  if (start === args.length) throw new UsageError('A program to run is needed.');
  const program = existingPath(args[start]);
  if (program.endsWith('.py')) {
    const pyFiles = values['py-files']?.flatMap((list) => list.split(',').map(existingPath)) ?? [];
    const { submitPython } = await import('./submit-python.ts');
    return submitPython(program, args.slice(start + 1), pyFiles, sessionSettings(values));
  }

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
