import { type Settings, settingKind } from '../core/settings.ts';
import type { SourceOptions } from './options.ts';

const OVERWRITE_MODES = ['static', 'dynamic'] as const;

export const OVERWRITE_MODE = settingKind('static or dynamic', (text) =>
  OVERWRITE_MODES.find((mode) => mode === text.toLowerCase()),
)('spark.sql.sources.partitionOverwriteMode', 'static');

/** Whether an overwrite keeps the partitions that get no new rows. */
export function overwritesPartitions(options: SourceOptions, settings: Settings): boolean {
  return (options.choice('partitionOverwriteMode', OVERWRITE_MODES) ?? settings.read(OVERWRITE_MODE)) === 'dynamic';
}
