import { availableParallelism } from 'node:os';
import { integerSetting, type Settings } from '../core/settings.ts';

const DEFAULT_PARALLELISM = integerSetting('spark.default.parallelism', '0');
/** A client of Spark Connect cannot ask how many cores the cluster has. */
const REMOTE_PARALLELISM = 8;

/** The numbers in `local[cores, tries]`. */
export function localMaster(settings: Settings): { readonly cores: number; readonly tries?: number } {
  const [, cores = '1', tries] =
    /^local(?:\[(\*|\d+)\s*(?:,\s*(\d+))?\])?$/.exec(settings.get('spark.master') ?? 'local[*]') ?? [];
  return { cores: cores === '*' ? availableParallelism() : Number(cores), tries: Number(tries) || undefined };
}

/** `spark.default.parallelism`, where it is set. */
export function chosenParallelism(settings: Settings): number | undefined {
  const chosen = settings.read(DEFAULT_PARALLELISM);
  return chosen > 0 ? chosen : undefined;
}

export function isRemote(settings: Settings): boolean {
  return settings.has('spark.remote');
}

export function defaultParallelism(settings: Settings): number {
  return chosenParallelism(settings) ?? (isRemote(settings) ? REMOTE_PARALLELISM : localMaster(settings).cores);
}
