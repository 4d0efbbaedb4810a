export { datetimeFormatter } from './formatter.ts';
export { formatInterval } from './interval-text.ts';
export { datetimeLiteral, parseDatetime, specialDatetime } from './literal.ts';
export { datetimeParser } from './parser.ts';
export { formatDate, formatTimestamp, parseDate, parseTimestamp, parseTimestampNtz } from './text.ts';
export { findZone, UTC, Zone, zoneOf } from './zone.ts';
