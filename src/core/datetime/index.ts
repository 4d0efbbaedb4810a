export { formatInterval } from './interval-text.ts';
export { datetimeLiteral, parseDatetime, specialDatetime } from './literal.ts';
export { formatDate, formatTimestamp, parseDate, parseTimestamp, parseTimestampNtz } from './text.ts';
export { findZone, UTC, Zone, zoneOf } from './zone.ts';
