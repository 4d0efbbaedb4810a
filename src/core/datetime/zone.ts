/** Time zones as Java has them: its ids, and its way through the gaps and overlaps of daylight saving. */
import { SparkError } from '../errors.ts';
import {
  epochSecondOf,
  joinMicros,
  MICROS_PER_SECOND,
  SECONDS_PER_DAY,
  splitMicros,
  type WallClock,
  wallClock,
} from './calendar.ts';
import { formatOffset, parseOffset } from './offset.ts';
import { type OffsetRule, regionRule } from './region.ts';

export class Zone {
  /** Java's id for it, such as `Europe/Lisbon` or `+05:30`. */
  readonly id: string;
  /** Seconds east of Greenwich, where that never changes. */
  readonly fixedOffset: number | undefined;
  /** The offset in seconds at an epoch second. */
  readonly offsetAt: OffsetRule;

  constructor(id: string, rule: number | OffsetRule) {
    this.id = id;
    this.fixedOffset = typeof rule === 'number' ? rule : undefined;
    this.offsetAt = typeof rule === 'number' ? () => rule : rule;
  }

  /** What the zone's clocks show at an instant. */
  clockAt(instant: bigint): WallClock {
    const utc = splitMicros(instant);
    if (this.fixedOffset === 0) return utc;
    return wallClock(utc.days, utc.micros + this.offsetAt(epochSecondOf(utc)) * MICROS_PER_SECOND);
  }

  /**
   * The instant at which the zone's clocks show this. A time that they show twice takes the `preferred` offset, or
   * else the earlier instant. One that they skip moves on by the length of the gap.
   */
  instantOf(clock: WallClock, preferred?: number): bigint {
    const offset = this.fixedOffset ?? this.offsetOfLocal(epochSecondOf(clock), preferred);
    return joinMicros(clock.days, clock.micros - offset * MICROS_PER_SECOND);
  }

  /** The first instant of a day. */
  startOfDay(days: number): bigint {
    return this.instantOf({ days, micros: 0 });
  }

  toLocal(instant: bigint): bigint {
    const { days, micros } = this.clockAt(instant);
    return joinMicros(days, micros);
  }

  toInstant(local: bigint): bigint {
    return this.instantOf(splitMicros(local));
  }

  private offsetOfLocal(second: number, preferred: number | undefined): number {
    const before = this.offsetAt(second - SECONDS_PER_DAY);
    const after = this.offsetAt(second + SECONDS_PER_DAY);
    if (before === after || this.offsetAt(second - after) !== after) return before;
    return preferred === after || this.offsetAt(second - before) !== before ? after : before;
  }
}

export const UTC = new Zone('UTC', 0);

const SHORT_IDS = new Map(
  Object.entries({
    ACT: 'Australia/Darwin',
    AET: 'Australia/Sydney',
    AGT: 'America/Argentina/Buenos_Aires',
    ART: 'Africa/Cairo',
    AST: 'America/Anchorage',
    BET: 'America/Sao_Paulo',
    BST: 'Asia/Dhaka',
    CAT: 'Africa/Harare',
    CNT: 'America/St_Johns',
    CST: 'America/Chicago',
    CTT: 'Asia/Shanghai',
    EAT: 'Africa/Addis_Ababa',
    ECT: 'Europe/Paris',
    EST: '-05:00',
    HST: '-10:00',
    IET: 'America/Indiana/Indianapolis',
    IST: 'Asia/Kolkata',
    JST: 'Asia/Tokyo',
    MIT: 'Pacific/Apia',
    MST: '-07:00',
    NET: 'Asia/Yerevan',
    NST: 'Pacific/Auckland',
    PLT: 'Asia/Karachi',
    PNT: 'America/Phoenix',
    PRT: 'America/Puerto_Rico',
    PST: 'America/Los_Angeles',
    SST: 'Pacific/Guadalcanal',
    VST: 'Asia/Ho_Chi_Minh',
  }),
);

const UTC_ALIAS = /^(?:Z|UT|(?:Etc\/)?(?:UTC|UCT|GMT0?|Greenwich|Universal|Zulu)|Etc\/GMT[+-]0)$/;

function createZone(written: string): Zone | null {
  // Spark still takes the one-digit hours and minutes that its second version did.
  const padded = written.replace(/([+-])(\d):/, '$10$2:').replace(/([+-]\d\d):(\d)$/, '$1:0$2');
  const id = SHORT_IDS.get(padded) ?? padded;
  if (UTC_ALIAS.test(id)) return new Zone(id, 0);
  const fixed = /^(UTC|GMT|UT|)([+-].*)$/.exec(id);
  if (fixed) {
    const offset = parseOffset(fixed[2]);
    if (offset === undefined) return null;
    return new Zone(offset === 0 ? fixed[1] || 'Z' : fixed[1] + formatOffset(offset), offset);
  }
  const rule = regionRule(id);
  return rule ? new Zone(id, rule) : null;
}

/** Ids may come from the data, so those that were seen are forgotten past this many. */
const MOST_CACHED = 4096;
const zones = new Map<string, Zone | null>();

export function findZone(id: string): Zone | null {
  if (id === 'UTC') return UTC;
  let zone = zones.get(id);
  if (zone === undefined) {
    if (zones.size >= MOST_CACHED) zones.clear();
    zone = createZone(id);
    zones.set(id, zone);
  }
  return zone;
}

export function zoneOf(id: string | Zone): Zone {
  const zone = typeof id === 'string' ? findZone(id) : id;
  if (zone) return zone;
  const message = `'${id}' is not a time zone. Give a region such as 'Europe/Lisbon' or an offset such as '+05:30'.`;
  throw new SparkError('INVALID_TIMEZONE', message);
}
