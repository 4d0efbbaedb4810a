import { booleanSetting, isSecret, type Settings } from '../core/settings.ts';

const SUBSTITUTE = booleanSetting('spark.sql.variable.substitute', 'true');

/** Replaces `${key}` in SQL text by that setting, and `${env:NAME}` by that variable. An unknown one leaves nothing. */
export function substituteVariables(text: string, settings: Settings): string {
  if (!text.includes('${') || !settings.read(SUBSTITUTE)) return text;
  return text.replace(/\$\{(?:(\w+):)?([^\s{}]+)\}/g, (written, source: string | undefined, key: string) => {
    if (source === 'env') return process.env[key] ?? written;
    if (source && !['spark', 'sparkconf', 'hivevar', 'hiveconf'].includes(source)) return written;
    return isSecret(key) ? '' : (settings.get(key) ?? '');
  });
}
