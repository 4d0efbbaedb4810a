/** Single values as the log spells them, in partition values and statistics. */
import { formatTimestamp, parseDate, parseTimestamp, parseTimestampNtz } from '../../core/datetime/index.ts';
import type { Datum } from '../../core/datum.ts';
import type { DataType } from '../../core/types.ts';

/** Undefined where digits would be lost. */
function parseUnscaled(text: string, scale: number): bigint | undefined {
  const match = /^([+-]?\d+)(?:\.(\d*))?(?:e([+-]?\d{1,2}))?$/i.exec(text);
  if (!match) return undefined;
  const [, whole, fraction = '', exponent = '0'] = match;
  const shift = scale + Number(exponent) - fraction.length;
  const [digits, power] = [BigInt(whole + fraction), 10n ** BigInt(Math.abs(shift))];
  if (shift >= 0) return digits * power;
  return digits % power === 0n ? digits / power : undefined;
}

function parseFloating(text: string): number | undefined {
  const value = Number(text.replace(/^([+-]?)inf$/i, '$1Infinity'));
  return Number.isNaN(value) && !/^nan$/i.test(text) ? undefined : value;
}

/** Undefined where the text is no such value. `zone` is asked for a timestamp, which may name none. */
export function parseValue(text: string, type: DataType, zone: () => string = () => 'UTC'): Datum | undefined {
  switch (type.kind) {
    case 'string':
      return text;
    case 'binary':
      return Buffer.from(text);
    case 'boolean':
      return /^(true|false)$/i.test(text) ? text.length === 4 : undefined;
    case 'tinyint':
    case 'smallint':
    case 'int':
      return /^[+-]?\d+$/.test(text) ? Number(text) : undefined;
    case 'bigint':
      return parseUnscaled(text, 0);
    case 'decimal':
      return parseUnscaled(text, type.scale);
    case 'float':
    case 'double': {
      const value = parseFloating(text);
      return type.kind === 'float' && value !== undefined ? Math.fround(value) : value;
    }
    case 'date':
      return parseDate(text) ?? undefined;
    case 'timestamp':
      return parseTimestamp(text, zone()) ?? undefined;
    case 'timestamp_ntz':
      return parseTimestampNtz(text) ?? undefined;
    default:
      return undefined;
  }
}

/** As in `2024-01-31T12:00:00.000000`, in UTC. */
export function isoTimestamp(micros: bigint): string {
  const [seconds, fraction = ''] = formatTimestamp(micros, 'UTC').split('.');
  return `${seconds.replace(' ', 'T')}.${fraction.padEnd(6, '0')}`;
}

/** The log's spelling of a partition value that the engine has cast to text in UTC. */
export function partitionText(text: string | null, type: DataType): string | null {
  return text !== null && type.kind === 'timestamp' ? `${isoTimestamp(parseValue(text, type) as bigint)}Z` : text;
}
