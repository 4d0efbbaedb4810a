/** Runs a PySpark script against a server of its own, which only that script can use. */

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { delimiter, dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { UI_ENABLED } from '../api/session/monitoring.ts';
import { SparkError } from '../core/errors.ts';
import { pythonCommand } from '../embedded/foreign/python/worker.ts';
import { privateAccess, privateUrl, startServer } from '../server/server.ts';
import { UsageError } from './failures.ts';

async function runScript(args: readonly string[], remote: string): Promise<number> {
  const python = process.env.PYSPARK_DRIVER_PYTHON || pythonCommand();
  const launcher = fileURLToPath(import.meta.resolve('#dist/cli/launch.py'));
  const { MASTER: _master, SPARK_CONNECT_AUTHENTICATE_TOKEN: _token, ...inherited } = process.env;
  const child = spawn(python, [launcher, ...args], { stdio: 'inherit', env: { ...inherited, SPARK_REMOTE: remote } });
  // A terminal sends Ctrl-C to the script too, and the server must outlive it.
  process.on('SIGINT', () => process.stdin.isTTY || child.kill('SIGINT'));
  process.on('SIGTERM', () => child.kill('SIGTERM'));
  const [status, signal] = await once(child, 'exit').catch((cause) => {
    throw new SparkError('PYTHON_NOT_FOUND', `Cannot run ${python}. Set PYSPARK_PYTHON to a Python with PySpark.`, {
      cause,
    });
  });
  return status ?? 128 + constants.signals[signal as NodeJS.Signals];
}

export async function submitPython(
  script: string,
  args: readonly string[],
  pyFiles: readonly string[],
  settings: Readonly<Record<string, string>>,
): Promise<void> {
  if (settings['spark.remote']) throw new UsageError('A PySpark script reaches a cluster by itself: set SPARK_REMOTE.');
  // The script and the workers both inherit this.
  const paths = [script, ...pyFiles].map((file) => (file.endsWith('.py') ? dirname(file) : file));
  process.env.PYTHONPATH = [...paths, process.env.PYTHONPATH].filter(Boolean).join(delimiter);
  const access = privateAccess();
  // A stream would turn on the page, which has no login.
  const server = await startServer({ ...access, settings: { [UI_ENABLED.key]: 'false', ...settings } });
  try {
    process.exitCode = await runScript([script, ...args], privateUrl(server, access));
  } finally {
    await server.close();
  }
}
