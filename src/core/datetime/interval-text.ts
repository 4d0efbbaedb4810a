/** Intervals as Spark's cast to string prints them. */
import type { Datum } from '../datum.ts';
import { FIELD_MICROS } from '../intervals/parse.ts';
import { DAY_TIME_UNITS, type DataType, type DayTimeIntervalType, type YearMonthIntervalType } from '../types.ts';
import { MICROS_PER_SECOND } from './calendar.ts';
import { formatFraction } from './text.ts';

export type CalendarParts = readonly [months: number, days: number, micros: bigint];

function yearMonthFields(months: number, { startField, endField }: YearMonthIntervalType): string {
  if (startField === 1) return String(months);
  const years = `${months < 0 ? '-' : ''}${Math.floor(Math.abs(months) / 12)}`;
  return endField === 0 ? years : `${years}-${Math.abs(months) % 12}`;
}

function dayTimeFields(micros: bigint, { startField, endField }: DayTimeIntervalType): string {
  let rest = micros < 0n ? -micros : micros;
  let text = micros < 0n ? '-' : '';
  for (let field = startField; field <= endField; field++) {
    if (field > startField) text += DAY_TIME_UNITS[field] === 'hour' ? ' ' : ':';
    text += String(rest / FIELD_MICROS[field]).padStart(field === 0 ? 1 : 2, '0');
    rest %= FIELD_MICROS[field];
  }
  return DAY_TIME_UNITS[endField] === 'second' ? text + formatFraction(Number(rest)) : text;
}

function calendarText([months, days, micros]: CalendarParts): string {
  const [, hour, minute] = FIELD_MICROS;
  const rest = Math.abs(Number(micros % minute));
  const seconds = `${micros < 0n ? '-' : ''}${Math.floor(rest / MICROS_PER_SECOND)}${formatFraction(rest % MICROS_PER_SECOND)}`;
  const amounts = {
    years: Math.trunc(months / 12),
    months: months % 12,
    days,
    hours: micros / hour,
    minutes: (micros % hour) / minute,
    seconds,
  };
  const parts = Object.entries(amounts).filter(([, amount]) => Number(amount) !== 0);
  return parts.map(([unit, amount]) => `${amount} ${unit}`).join(' ') || '0 seconds';
}

/** `INTERVAL '1-2' YEAR TO MONTH`, `INTERVAL '1 02' DAY TO HOUR` or `1 months 2 days`, by the type. */
export function formatInterval(value: Datum, type: DataType): string {
  if (type.kind !== 'yearMonth' && type.kind !== 'dayTime') return calendarText(value as CalendarParts);
  const fields =
    type.kind === 'yearMonth' ? yearMonthFields(value as number, type) : dayTimeFields(value as bigint, type);
  return type.sql().replace(' ', ` '${fields}' `);
}
