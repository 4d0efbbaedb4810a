/** The English names of time zones, for the pattern letters `z` and `v`. */
import { notImplemented } from '../errors.ts';
import type { Zone } from './zone.ts';

/** A region, then the short and long names of its standard, summer and generic times. */
const NAMES = [
  'America/Los_Angeles|PST Pacific Standard|PDT Pacific Daylight|PT Pacific',
  'America/Denver|MST Mountain Standard|MDT Mountain Daylight|MT Mountain',
  'America/Chicago|CST Central Standard|CDT Central Daylight|CT Central',
  'America/New_York|EST Eastern Standard|EDT Eastern Daylight|ET Eastern',
  'America/Halifax|AST Atlantic Standard|ADT Atlantic Daylight|AT Atlantic',
  'America/Juneau|AKST Alaska Standard|AKDT Alaska Daylight|AKT Alaska',
  'Pacific/Honolulu|HST Hawaii-Aleutian Standard|HDT Hawaii-Aleutian Daylight',
  'America/Sao_Paulo|BRT Brasilia Standard|BRST Brasilia Summer',
  'Atlantic/Canary|WET Western European Standard|WEST Western European Summer',
  'Europe/Paris|CET Central European Standard|CEST Central European Summer',
  'Europe/Bucharest|EET Eastern European Standard|EEST Eastern European Summer',
  'Europe/Moscow|MSK Moscow Standard|MSD Moscow Summer',
  'Europe/London|BST British Summer',
  'Europe/Dublin|IST Irish Standard',
  'Africa/Johannesburg|SAST South Africa Standard',
  'Asia/Kolkata|IST India Standard',
  'Asia/Shanghai|CST China Standard',
  'Asia/Hong_Kong|HKT Hong Kong Standard',
  'Asia/Singapore|SGT Singapore Standard',
  'Asia/Seoul|KST Korean Standard',
  'Asia/Tokyo|JST Japan Standard',
  'Australia/Sydney|AEST Australian Eastern Standard|AEDT Australian Eastern Daylight',
  'Pacific/Auckland|NZST New Zealand Standard|NZDT New Zealand Daylight',
  'UTC|UTC Coordinated Universal',
  'GMT|GMT Greenwich Mean',
];

export interface ZoneName {
  readonly region: string;
  readonly short: string;
  readonly long: string;
}

export function zoneNames(): ZoneName[] {
  return NAMES.flatMap((line) => {
    const [region, ...names] = line.split('|');
    return names.map((name) => {
      const [short, ...words] = name.split(' ');
      return { region, short, long: `${words.join(' ')} Time` };
    });
  });
}

/** Gives the zone's name at an epoch second. A zone that is a bare offset goes by its id. */
export function zoneNamer(zone: Zone, long: boolean, generic: boolean): (second: number) => string {
  if (/^Z$|[+-]\d\d:/.test(zone.id)) return () => zone.id;
  if (zone.fixedOffset === 0) {
    const [short, full] = /GMT|Greenwich/.test(zone.id)
      ? ['GMT', 'Greenwich Mean Time']
      : ['UTC', 'Coordinated Universal Time'];
    return () => (long ? full : short);
  }
  const format = new Intl.DateTimeFormat('en-US', {
    timeZone: zone.id,
    timeZoneName: generic ? 'longGeneric' : 'long',
  });
  const names = zoneNames();
  const nameAt = (second: number): string => format.formatToParts(second * 1000).at(-1)!.value;
  return (second) => {
    // Java names every time by the zone's present names, where Intl has none before 1970.
    const historic = nameAt(Math.min(Math.max(second, -8e12), 8e12));
    const name = historic.startsWith('GMT') ? nameAt(0) : historic;
    const known = long ? name : names.find((candidate) => candidate.long === name)?.short;
    if (known) return known;
    throw notImplemented(`The short name of the time zone ${zone.id}`);
  };
}
