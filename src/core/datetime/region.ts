/** The offsets of a region such as `Europe/Lisbon`, read from `Intl` a stretch of time at once and then kept. */
import { DAYS_PER_400_YEARS, daysOf, floorMod, SECONDS_PER_DAY } from './calendar.ts';
import { parseOffset } from './offset.ts';

/** Seconds east of Greenwich at an epoch second. */
export type OffsetRule = (epochSecond: number) => number;

/** No zone has changed its offset twice within this time. */
const STEP = 4 * SECONDS_PER_DAY;
const STRETCH = 32 * STEP;
/** Before this every region keeps its local mean time. From the other on, its rules repeat as the calendar does. */
const FIRST_CHANGE = daysOf(1800, 1, 1) * SECONDS_PER_DAY;
const REGULAR_FROM = daysOf(2100, 1, 1) * SECONDS_PER_DAY;
const CYCLE = DAYS_PER_400_YEARS * SECONDS_PER_DAY;

/** The offset at `start`, then for each change within the stretch its second and the new offset. */
function readStretch(probe: OffsetRule, start: number): number[] {
  const changes = [probe(start)];
  for (let from = start; from < start + STRETCH; from += STEP) {
    const offset = probe(from + STEP);
    if (offset === changes.at(-1)) continue;
    let [low, high] = [from, from + STEP];
    while (high - low > 1) {
      const middle = Math.floor((low + high) / 2);
      if (probe(middle) === offset) high = middle;
      else low = middle;
    }
    changes.push(high, offset);
  }
  return changes;
}

function offsetFormat(id: string): Intl.DateTimeFormat | undefined {
  if (!/^[A-Z][\w+-]*(?:\/[A-Z][\w+-]*)*$/.test(id)) return undefined;
  try {
    const format = new Intl.DateTimeFormat('en-US', { timeZone: id, timeZoneName: 'longOffset', day: 'numeric' });
    // Intl ignores case, and Java does not.
    const { timeZone } = format.resolvedOptions();
    return timeZone !== id && timeZone.toLowerCase() === id.toLowerCase() ? undefined : format;
  } catch {
    return undefined;
  }
}

export function regionRule(id: string): OffsetRule | undefined {
  const format = offsetFormat(id);
  if (!format) return undefined;
  const probe: OffsetRule = (second) => parseOffset(format.format(second * 1000).split('GMT')[1]) ?? 0;
  const stretches = new Map<number, number[]>();
  return (epochSecond) => {
    const second =
      epochSecond < REGULAR_FROM
        ? Math.max(epochSecond, FIRST_CHANGE)
        : REGULAR_FROM + floorMod(epochSecond - REGULAR_FROM, CYCLE);
    const index = Math.floor(second / STRETCH);
    let changes = stretches.get(index);
    if (!changes) {
      changes = readStretch(probe, index * STRETCH);
      stretches.set(index, changes);
    }
    let at = 0;
    while (at + 1 < changes.length && second >= changes[at + 1]) at += 2;
    return changes[at];
  };
}
