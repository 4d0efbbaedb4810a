/** Values as the text that databases read. */
import { bytesOf } from '../../core/batch/layout.ts';
import { civilOf, splitMicros } from '../../core/datetime/calendar.ts';
import type { Zone } from '../../core/datetime/index.ts';
import type { Datum } from '../../core/datum.ts';
import type { DataType } from '../../core/types.ts';
import { decimalText } from '../decimal-text.ts';
import type { Column } from './dialect.ts';

export interface TextStyle {
  readonly zone: Zone;
  /** Follows the time of an instant, which is in UTC. */
  readonly utcMark?: string;
  /** Goes before the hexadecimal digits of a binary. */
  readonly hexMark?: string;
}

const padded = (value: number, width: number): string => String(value).padStart(width, '0');

function momentText(days: number, time = ''): string {
  const { year, month, day } = civilOf(days);
  return `${padded(year > 0 ? year : 1 - year, 4)}-${padded(month, 2)}-${padded(day, 2)}${time}${year > 0 ? '' : ' BC'}`;
}

function timestampText(value: bigint, isInstant: boolean, column: Column, { zone, utcMark = '' }: TextStyle): string {
  const stored =
    isInstant === Boolean(column.isInstant) ? value : isInstant ? zone.toLocal(value) : zone.toInstant(value);
  const { days, micros } = splitMicros(stored);
  const time = new Date(Math.floor(micros / 1000)).toISOString().slice(11, 19);
  return momentText(days, ` ${time}.${padded(micros % 1e6, 6)}${column.isInstant ? utcMark : ''}`);
}

export function floatingText(value: number): string {
  return Object.is(value, -0) ? '-0' : String(value);
}

/** The text of a value of `type` that is bound for `column`. It is not null. */
export function valueText(value: Datum, type: DataType, column: Column, style: TextStyle): string {
  switch (type.kind) {
    case 'boolean':
      return value ? '1' : '0';
    case 'float':
    case 'double':
      return floatingText(value as number);
    case 'decimal':
      return decimalText(value as bigint, type.scale);
    case 'binary':
      return `${style.hexMark ?? ''}${bytesOf(value as Uint8Array).toString('hex')}`;
    case 'date':
      return momentText(value as number);
    case 'timestamp':
    case 'timestamp_ntz':
      return timestampText(value as bigint, type.kind === 'timestamp', column, style);
    case 'array': {
      const element = (each: Datum): string => {
        if (each === null) return 'NULL';
        const text = valueText(each, type.elementType, column, style);
        return type.elementType.kind === 'array' ? text : `"${text.replace(/["\\]/g, '\\$&')}"`;
      };
      return `{${(value as Datum[]).map(element).join(',')}}`;
    }
    default:
      return String(value);
  }
}
