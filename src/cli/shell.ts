import { inspect } from 'node:util';
import { UI_ENABLED } from '../api/session/monitoring.ts';
import { DataFrame, functions, SparkSession, Window } from '../index.ts';
import { reportFailure } from './failures.ts';
import { parseOptions, SESSION_OPTIONS, SESSION_USAGE, sessionSettings } from './options.ts';
import { prompt } from './prompt.ts';
import { isComplete } from './shell/compile.ts';
import { complete } from './shell/complete.ts';
import { evaluate } from './shell/evaluate.ts';
import { exitOnSignals, stopAllSessions } from './shutdown.ts';

export const usage = `Usage: faisca shell [options]

Opens a TypeScript prompt in which spark, sc, F and Window are ready.

${SESSION_USAGE}`;

const GREETING = 'spark, sc, F and Window are ready. Tab completes, Ctrl-C cancels, and Ctrl-D leaves.';

async function preview(frame: DataFrame, signal: AbortSignal): Promise<void> {
  const schema = await frame.schema({ signal });
  if (schema.fields.length === 0) return;
  if (await frame.isStreaming()) console.log(`A streaming DataFrame of ${schema.simpleString()}`);
  else await frame.show({ signal });
}

async function runInput(text: string, signal: AbortSignal): Promise<void> {
  const cancelled = new Promise<never>((_, reject) => {
    signal.addEventListener('abort', () => {
      for (const session of SparkSession.running) session.interruptAll();
      reject(signal.reason);
    });
  });
  const value = await Promise.race([evaluate(text), cancelled]);
  if (value instanceof DataFrame) await preview(value, signal);
  else if (value !== undefined) console.log(inspect(value, { colors: process.stdout.hasColors?.(), depth: 4 }));
}

/** The stack of an error at the prompt would show little but our own code. */
function report(error: unknown): void {
  reportFailure(error instanceof Error && error.name !== 'SparkError' ? String(error) : error);
}

export async function run(args: string[]): Promise<void> {
  const { values } = parseOptions({ args, options: SESSION_OPTIONS });
  const settings = { 'spark.app.name': 'shell', [UI_ENABLED.key]: 'true', ...sessionSettings(values) };
  exitOnSignals();
  const spark = await SparkSession.builder.config(settings).getOrCreate();
  Object.assign(globalThis, { spark, sc: spark.sparkContext, F: functions, Window });
  process.on('uncaughtException', report);
  await prompt({ name: 'shell', greeting: GREETING, isComplete, run: runInput, complete, report });
  await stopAllSessions();
  // Timers and servers that were started at the prompt end with it.
  process.stdout.write('', () => process.exit());
}
