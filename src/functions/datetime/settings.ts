/** Settings that bring back older rules of Spark's, which we lack. Choosing one is refused, not ignored. */
import { notImplemented } from '../../core/errors.ts';
import { textSetting } from '../../core/settings.ts';
import type { Environment } from '../environment.ts';

function refusal(key: string, fallback: string, refused: string): (env: Environment) => void {
  const setting = textSetting(key, fallback);
  return ({ settings }) => {
    if (settings.read(setting).toLowerCase() === refused.toLowerCase()) throw notImplemented(`${key}=${refused}`);
  };
}

export const refuseLegacyPatterns = refusal('spark.sql.legacy.timeParserPolicy', 'CORRECTED', 'LEGACY');
export const refuseLegacyIntervals = refusal('spark.sql.legacy.interval.enabled', 'false', 'true');
export const refuseZonelessDefault = refusal('spark.sql.timestampType', 'TIMESTAMP_LTZ', 'TIMESTAMP_NTZ');
