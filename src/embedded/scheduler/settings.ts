import { tmpdir, totalmem } from 'node:os';
import { SparkError } from '../../core/errors.ts';
import { bytesSetting, integerSetting, type Settings, textSetting } from '../../core/settings.ts';
import { localMaster } from '../../engine/job-settings.ts';

const MIB = 1 << 20;
const LEAST_MEMORY = 64 * MIB;

const ENVIRONMENT_PREFIX = 'spark.executorEnv.';
const EXECUTOR_MEMORY = bytesSetting('spark.executor.memory', '1g');
const MAX_FAILURES = integerSetting('spark.task.maxFailures', '4');
const LOCAL_DIRECTORY = textSetting('spark.local.dir', tmpdir);
export const MAX_RESULT_SIZE = bytesSetting('spark.driver.maxResultSize', '1g');

export interface PoolSettings {
  readonly executors: number;
  /** Of each executor, in bytes. */
  readonly memory: number;
  /** How often a task may fail before its job does. */
  readonly maxFailures: number;
  readonly localDirectory: string;
  /** Added to the environment that executors inherit. */
  readonly environment: Readonly<Record<string, string>>;
}

/** Unless the user says otherwise, the executors may use half of the machine, and each at most 4 GiB. */
function executorMemory(settings: Settings, executors: number): number {
  if (!settings.has(EXECUTOR_MEMORY.key)) {
    const machine = Math.min(totalmem(), process.constrainedMemory() || Infinity);
    return Math.min(4096 * MIB, Math.max(256 * MIB, machine / 2 / executors));
  }
  const bytes = settings.read(EXECUTOR_MEMORY);
  // As in Spark, a number with no unit is mebibytes.
  const memory = /\d\s*$/.test(settings.get(EXECUTOR_MEMORY.key)!) ? bytes * MIB : bytes;
  if (memory >= LEAST_MEMORY) return memory;
  throw new SparkError('INVALID_EXECUTOR_MEMORY', `${EXECUTOR_MEMORY.key} must be at least 64m.`);
}

export function poolSettings(settings: Settings): PoolSettings {
  const { cores, tries } = localMaster(settings);
  const variables = settings
    .entries()
    .filter(([key]) => key.startsWith(ENVIRONMENT_PREFIX))
    .map(([key, value]) => [key.slice(ENVIRONMENT_PREFIX.length), value]);
  return {
    executors: cores,
    memory: executorMemory(settings, cores),
    maxFailures: tries ?? settings.read(MAX_FAILURES),
    localDirectory: settings.read(LOCAL_DIRECTORY),
    environment: Object.fromEntries(variables),
  };
}
