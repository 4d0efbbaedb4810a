import { readFile } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { SparkSession } from '../index.ts';
import { splitStatements } from '../parser/index.ts';
import { UsageError } from './failures.ts';
import { existingPath, parseOptions, SESSION_OPTIONS, SESSION_USAGE, sessionSettings } from './options.ts';
import { prompt } from './prompt.ts';
import { exitOnSignals, stopAllSessions } from './shutdown.ts';
import { PRINTERS } from './sql-output.ts';
import { sqlLanguage } from './sql-prompt.ts';

export const usage = `Usage: faisca sql [options]

Runs the statements of -e, of -f or of the standard input, or else opens a prompt.

  -e, --execute SQL        statements, separated by semicolons
  -f, --file FILE          a file of statements
  --max-rows N             the most rows of a table (default 1000)
  --format FORMAT          table (the default), or all rows as csv, tsv or json
${SESSION_USAGE}`;

const OPTIONS = {
  ...SESSION_OPTIONS,
  execute: { type: 'string', short: 'e' },
  file: { type: 'string', short: 'f' },
  'max-rows': { type: 'string', default: '1000' },
  format: { type: 'string', default: 'table' },
} as const;

/** A reader such as `head` may leave before the last row. */
function exitWhenOutputCloses(exit: AbortController): void {
  process.stdout.on('error', async (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
    exit.abort();
    await stopAllSessions();
    process.exit();
  });
}

export async function run(args: string[]): Promise<void> {
  const { values } = parseOptions({ args, options: OPTIONS });
  if (values.execute !== undefined && values.file !== undefined) throw new UsageError('Give -e or -f, not both.');
  if (!/^\d+$/.test(values['max-rows']))
    throw new UsageError(`--max-rows takes a number, not '${values['max-rows']}'.`);
  const print = PRINTERS.get(values.format);
  if (!print) throw new UsageError(`--format takes ${[...PRINTERS.keys()].join(', ')}, not '${values.format}'.`);
  const given = values.file === undefined ? values.execute : await readFile(existingPath(values.file), 'utf8');
  const script = given ?? (process.stdin.isTTY ? undefined : await text(process.stdin));

  const closed = new AbortController();
  exitWhenOutputCloses(closed);
  const exiting = AbortSignal.any([exitOnSignals(), closed.signal]);
  await using spark = await SparkSession.builder.config(sessionSettings(values)).create();
  const runScript = async (statements: string): Promise<void> => {
    for (const statement of splitStatements(statements)) {
      const result = await spark.sql(statement);
      if ((await result.columns()).length === 0) continue;
      await print(result, Number(values['max-rows']));
    }
  };
  try {
    await (script === undefined ? prompt(sqlLanguage(spark, runScript)) : runScript(script));
  } catch (error) {
    if (!exiting.aborted) throw error;
  }
}
