import { addMonths, epochSecondOf, splitMicros } from './calendar.ts';
import type { CalendarParts } from './interval-text.ts';
import type { Zone } from './zone.ts';

/** Months and days move the zone's calendar and keep the time of day. Microseconds move the instant. */
export function shiftTimestamp(start: bigint, [months, days, micros]: CalendarParts, zone: Zone): bigint {
  const onCalendar = (instant: bigint, move: (days: number) => number): bigint => {
    const clock = zone.clockAt(instant);
    const offset = zone.offsetAt(epochSecondOf(splitMicros(instant)));
    return zone.instantOf({ days: move(clock.days), micros: clock.micros }, offset);
  };
  const moved = months === 0 ? start : onCalendar(start, (day) => addMonths(day, months));
  return (days === 0 ? moved : onCalendar(moved, (day) => day + days)) + micros;
}
