import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { escapeControls } from '../api/dataframe/display/schema-tree.ts';
import { datumsOf } from '../core/batch/read.ts';
import { TIME_ZONE } from '../core/settings.ts';
import { formatDatum } from '../core/text/index.ts';
import { type DataFrame, SparkSession } from '../index.ts';
import { splitStatements } from '../parser/index.ts';
import { UsageError } from './failures.ts';
import { existingPath, parseOptions, SESSION_OPTIONS, SESSION_USAGE, sessionSettings } from './options.ts';
import { exitOnSignals, stopAllSessions } from './shutdown.ts';
import { prompt } from './sql-prompt.ts';

export const usage = `Usage: faisca sql [options]

Runs the statements of -e, of -f or of the standard input, or else opens a prompt.

  -e, --execute SQL        statements, separated by semicolons
  -f, --file FILE          a file of statements
  --max-rows N             the most rows of a table (default 1000)
  --tsv                    print all rows, separated by tabs and with no header
${SESSION_USAGE}`;

const OPTIONS = {
  ...SESSION_OPTIONS,
  execute: { type: 'string', short: 'e' },
  file: { type: 'string', short: 'f' },
  'max-rows': { type: 'string', default: '1000' },
  tsv: { type: 'boolean' },
} as const;

function printSeparated({ runtime, plan }: DataFrame): Promise<void> {
  return runtime.run(async (signal) => {
    const { schema, batches } = await runtime.execute(plan, signal);
    const style = { timeZone: runtime.engine.settings.read(TIME_ZONE), style: 'show' } as const;
    for await (const batch of batches) {
      const lines = datumsOf(batch).map((row) => {
        const cells = row.map((value, at) => escapeControls(formatDatum(value, schema.fields[at].dataType, style)));
        return `${cells.join('\t')}\n`;
      });
      if (!process.stdout.write(lines.join(''))) await once(process.stdout, 'drain', { signal });
    }
  });
}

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
      await (values.tsv ? printSeparated(result) : result.show(Number(values['max-rows']), false));
    }
  };
  try {
    await (script === undefined ? prompt(runScript, () => spark.interruptAll()) : runScript(script));
  } catch (error) {
    if (!exiting.aborted) throw error;
  }
}
