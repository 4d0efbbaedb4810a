import type { Settings } from '../../core/settings.ts';

/** The first of Hadoop's settings that is set, with or without Spark's prefix. */
export function hadoopSetting(settings: Settings, ...keys: string[]): string | undefined {
  return keys.map((key) => (settings.get(key) ?? settings.get(`spark.hadoop.${key}`))?.trim()).find(Boolean);
}
