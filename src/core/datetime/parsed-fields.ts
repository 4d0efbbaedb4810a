/** The fields that a pattern found in a text, and the date and time that they come to. */
import { civilOf, daysOf, isLeapYear, isValidDate, MICROS_PER_SECOND, type WallClock } from './calendar.ts';
import type { Zone } from './zone.ts';

/** Each pattern letter has a slot, with the least and greatest value that it may hold. */
const RANGES = {
  G: [0, 1],
  y: [-999_999_999, 999_999_999],
  M: [1, 12],
  d: [1, 31],
  D: [1, 366],
  g: [-1e11, 1e11],
  a: [0, 1],
  H: [0, 23],
  k: [1, 24],
  K: [0, 11],
  h: [1, 12],
  m: [0, 59],
  s: [0, 59],
  S: [0, 999_999_999],
  X: [-64_800, 64_800],
} as const;

export type Slot = keyof typeof RANGES;
export type ParsedFields = { [S in Slot]: number | undefined } & { zone: Zone | undefined };

export function noFields(): ParsedFields {
  const none = undefined;
  // biome-ignore format: one shape, so that reading and writing the slots stays quick
  return { G: none, y: none, M: none, d: none, D: none, g: none, a: none, H: none, k: none, K: none, h: none, m: none, s: none, S: none, X: none, zone: none };
}

/** Makes what stores a field's value. That gives false for one out of range, or unlike the same field's earlier one. */
export function slotWriter(slot: Slot): (fields: ParsedFields, value: number) => boolean {
  const [least, most] = RANGES[slot];
  return (fields, value) => {
    if (value < least || value > most || (fields[slot] ?? value) !== value) return false;
    fields[slot] = value;
    return true;
  };
}

function agrees(found: number | undefined, derived: number): boolean {
  return found === undefined || found === derived;
}

function yearOf({ y, G }: ParsedFields, ofEra: boolean): number | undefined {
  if (!ofEra || y === undefined) return y ?? 1970;
  if (y < 1) return undefined;
  if (G === undefined) return 1970;
  return G === 1 ? y : 1 - y;
}

function resolveDays(fields: ParsedFields, ofEra: boolean): number | undefined {
  const { M, d, D, g } = fields;
  const year = yearOf(fields, ofEra);
  if (year === undefined) return undefined;
  if (g === undefined && D === undefined)
    return isValidDate(year, M ?? 1, d ?? 1) ? daysOf(year, M ?? 1, d ?? 1) : undefined;
  if (D === 366 && !isLeapYear(year)) return undefined;
  const days = g === undefined ? daysOf(year, 1, D!) : daysOf(1858, 11, 17) + g;
  const { month, day } = civilOf(days);
  return agrees(M, month) && agrees(d, day) ? days : undefined;
}

function resolveHour({ H, k, K, h, a }: ParsedFields): number | undefined {
  const ofDay = k === undefined ? H : k % 24;
  const ofHalf = h === undefined ? K : h % 12;
  const hour = ofDay ?? (ofHalf ?? 0) + (a ?? 0) * 12;
  const consistent = agrees(H, hour) && agrees(K, hour % 12) && agrees(ofHalf, hour % 12);
  return consistent && agrees(a, Math.floor(hour / 12)) ? hour : undefined;
}

/** What is missing is that of 1970-01-01 00:00:00. Fields that contradict each other give nothing. */
export function resolveFields(fields: ParsedFields, ofEra: boolean): WallClock | undefined {
  const days = resolveDays(fields, ofEra);
  const hour = resolveHour(fields);
  if (days === undefined || hour === undefined) return undefined;
  const second = hour * 3600 + (fields.m ?? 0) * 60 + (fields.s ?? 0);
  return { days, micros: second * MICROS_PER_SECOND + Math.floor((fields.S ?? 0) / 1000) };
}
