/** The parts of a date or a time. */
import { DATE, INT, STRING } from '../../core/types.ts';
import { ANY_TIMESTAMP } from '../coercion/type-class.ts';
import { type Definition, scalar } from '../definition.ts';
import { clockSql } from './zone-sql.ts';

function dateField(name: string, doc: string, sql: (date: string) => string, aliases?: string[]): Definition {
  return scalar({
    name,
    aliases,
    doc,
    args: { col: DATE },
    returns: INT,
    sql: ([date]) => `CAST(${sql(date.sql)} AS INTEGER)`,
  });
}

function timeField(name: string, doc: string): Definition {
  return scalar({
    name,
    doc,
    args: { col: ANY_TIMESTAMP },
    returns: INT,
    sql: ([timestamp], emit) => `CAST(${name}(${clockSql(timestamp, emit)}) AS INTEGER)`,
  });
}

function shortName(name: string, doc: string): Definition {
  return scalar({ name, doc, args: { col: DATE }, returns: STRING, sql: ([date]) => `left(${name}(${date}), 3)` });
}

export const fields: readonly Definition[] = [
  dateField('year', 'The year of a date.', (date) => `year(${date})`),
  dateField('quarter', 'The quarter of the year, from 1 to 4.', (date) => `quarter(${date})`),
  dateField('month', 'The month of the year, from 1 to 12.', (date) => `month(${date})`),
  dateField('dayofmonth', 'The day of the month, from 1 to 31.', (date) => `day(${date})`, ['day']),
  dateField('dayofyear', 'The day of the year, from 1 to 366.', (date) => `dayofyear(${date})`),
  dateField(
    'dayofweek',
    'The day of the week, from 1 for Sunday to 7 for Saturday.',
    (date) => `dayofweek(${date}) + 1`,
  ),
  dateField('weekday', 'The day of the week, from 0 for Monday to 6 for Sunday.', (date) => `isodow(${date}) - 1`),
  dateField('weekofyear', 'The ISO week of the year, which starts on a Monday.', (date) => `weekofyear(${date})`),
  timeField('hour', 'The hour of the day, from 0 to 23.'),
  timeField('minute', 'The minute of the hour.'),
  timeField('second', 'The whole seconds of the minute.'),
  shortName('monthname', 'The first three letters of the English name of the month.'),
  shortName('dayname', 'The first three letters of the English name of the day of the week.'),
];
