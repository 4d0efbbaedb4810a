/** The options that every subcommand with a session takes. */
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { type ParseArgsConfig, parseArgs } from 'node:util';
import { UsageError } from './failures.ts';

export const SESSION_OPTIONS = {
  master: { type: 'string' },
  remote: { type: 'string' },
  name: { type: 'string' },
  conf: { type: 'string', short: 'c', multiple: true },
  files: { type: 'string', multiple: true },
  'executor-memory': { type: 'string' },
} as const;

export const SESSION_USAGE = `  --master MASTER          local, local[N] or local[*]: run on this machine (the default)
  --remote URL             run on a Spark cluster, such as sc://host:15002
  --name NAME              the application's name
  -c, --conf KEY=VALUE     a Spark setting; may be repeated
  --files A,B              files for the tasks to read
  --executor-memory SIZE   the memory of each executor, such as 2g`;

type SessionValues = ReturnType<typeof parseArgs<{ options: typeof SESSION_OPTIONS }>>['values'];

export function parseOptions<T extends ParseArgsConfig>(config: T): ReturnType<typeof parseArgs<T>> {
  try {
    return parseArgs(config);
  } catch (error) {
    throw new UsageError((error as Error).message);
  }
}

export function existingPath(path: string): string {
  if (existsSync(path)) return resolve(path);
  throw new UsageError(`The file '${path}' does not exist.`);
}

export function portOf(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new UsageError(`'${text}' is not a port.`);
}

function settingOf(pair: string): [string, string] {
  const at = pair.indexOf('=');
  if (at < 1) throw new UsageError(`--conf takes KEY=VALUE, not '${pair}'.`);
  return [pair.slice(0, at), pair.slice(at + 1)];
}

export function sessionSettings(values: SessionValues): Record<string, string> {
  const named = {
    'spark.master': values.master,
    'spark.remote': values.remote,
    'spark.app.name': values.name,
    'spark.executor.memory': values['executor-memory'],
    'spark.files': values.files?.flatMap((list) => list.split(',').map(existingPath)).join(','),
  };
  const given = Object.entries(named).filter((entry): entry is [string, string] => entry[1] !== undefined);
  return Object.fromEntries([...(values.conf ?? []).map(settingOf), ...given]);
}
