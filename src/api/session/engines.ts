/** Picks the engine of a new session. The entry point supplies the engines, which the API may not import. */
import { notImplemented, SparkError } from '../../core/errors.ts';
import { Settings } from '../../core/settings.ts';
import type { Engine } from '../../engine/engine.ts';

/** The cluster's address is the setting `spark.remote`. */
export const engines: Partial<Record<'embedded' | 'cluster', (settings: Settings) => Promise<Engine>>> = {};

/** Holds the settings of `faisca submit`, as a JSON object. */
export const SUBMIT_SETTINGS = 'FAISCA_SUBMIT_SETTINGS';

const MASTER = 'spark.master';
const REMOTE = 'spark.remote';

/** As in Spark, what the program sets wins over the command line. A remote from either wins over any master. */
export function settingsFor(program: ReadonlyMap<string, string>): Settings {
  const submitted: Record<string, string> = JSON.parse(process.env[SUBMIT_SETTINGS] ?? '{}');
  const settings = new Settings([...Object.entries(submitted), ...program]);
  const address = settings.get(REMOTE) || settings.get(MASTER) || process.env.SPARK_REMOTE || 'local[*]';
  const isRemote = address.startsWith('sc://');
  if (!isRemote && !/^local(\[(\*|[1-9]\d*)(\s*,\s*\d+)?\])?$/.test(address)) {
    const choices =
      "Use 'local', 'local[N]' or 'local[*]' for this machine. For a cluster, start its Spark Connect server and " +
      "pass --remote sc://host:15002 to `faisca submit`, or call remote('sc://host:15002').";
    throw new SparkError('INVALID_MASTER_URL', `The master '${address.split(';')[0]}' is not understood. ${choices}`);
  }
  settings.set(isRemote ? REMOTE : MASTER, address);
  settings.unset(isRemote ? MASTER : REMOTE);
  return settings;
}

export function startEngine(settings: Settings): Promise<Engine> {
  const kind = settings.has(REMOTE) ? 'cluster' : 'embedded';
  const create = engines[kind];
  if (!create) throw notImplemented(`The ${kind} engine`);
  return create(settings);
}
