/**
 * Spark's inference of a column's type from text. Each value has traits, which are bits, so that those of a column are
 * their union in any order, in SQL as in JavaScript.
 */
import {
  BIGINT,
  BOOLEAN,
  DATE,
  type DataType,
  DecimalType,
  DOUBLE,
  INT,
  MAX_PRECISION,
  STRING,
  TIMESTAMP,
} from '../../../core/types.ts';
import { matchesSql, type TextFields } from './text-fields.ts';

export const Trait = {
  int: 1,
  bigint: 2,
  double: 4,
  date: 8,
  timestamp: 16,
  boolean: 32,
  /** It fits no type but string, or not the type that was asked for. */
  misfit: 64,
  /** A whole number that a double would round. */
  inexact: 128,
  /** SQL alone cannot read it. */
  irregular: 256,
} as const;

/** The bits from here on stand for whole numbers of 19, 20, … 38 digits that no bigint holds. */
const FIRST_DECIMAL_BIT = 9;
const FEWEST_DECIMAL_DIGITS = 19;
const DECIMALS = -1 << FIRST_DECIMAL_BIT;
const WHOLE = Trait.int | Trait.bigint | Trait.inexact | DECIMALS;

function wholeTraits(text: string): number {
  const number = Number(text);
  if (Number.isSafeInteger(number)) return (number | 0) === number ? Trait.int : Trait.bigint;
  const digits = text.replace(/^[+-]/, '').length;
  if (digits > MAX_PRECISION) return Trait.misfit;
  const isLong = BigInt.asIntN(64, BigInt(text)) === BigInt(text);
  return Trait.inexact | (isLong ? Trait.bigint : 1 << (FIRST_DECIMAL_BIT + digits - FEWEST_DECIMAL_DIGITS));
}

/** Unlike Spark, it takes no text for a number or a time where that would change it: `007`, `12d`, `10:30`. */
export function traitsReader(fields: TextFields): (text: string) => number {
  const { options } = fields;
  const [double, date, timestamp, boolean] = [DOUBLE, DATE, TIMESTAMP, BOOLEAN].map((type) => fields.reader(type));
  const dateShape = options.pattern(DATE) === undefined ? /^\d{4}-\d\d-\d\d$/ : /^/;
  const timestampShape = options.pattern(TIMESTAMP) === undefined ? /^\s*\d{4}-\d\d?-\d/ : /^/;
  const prefersDate = options.flag('preferDate', true);
  return (text) => {
    if (/^[+-]?(?:0|[1-9]\d*)$/.test(text)) return wholeTraits(text);
    const number = /^\s*[+-]?(?:0\d|\d{16,}\s*$)/.test(text) ? undefined : (double(text) as number | undefined);
    // An id such as 1E400 is no number.
    if (number !== undefined && (Number.isFinite(number) || !/\d/.test(text))) return Trait.double;
    if (prefersDate && dateShape.test(text) && date(text) !== undefined) return Trait.date;
    if (timestampShape.test(text) && timestamp(text) !== undefined) return Trait.timestamp;
    return boolean(text) === undefined ? Trait.misfit : Trait.boolean;
  };
}

function wholeType(traits: number): DataType {
  if (!(traits & DECIMALS)) return traits & Trait.bigint ? BIGINT : INT;
  const digits = 31 - Math.clz32(traits) - FIRST_DECIMAL_BIT + FEWEST_DECIMAL_DIGITS;
  return new DecimalType(Math.max(digits, traits & Trait.bigint ? 20 : 0), 0);
}

export function typeOfTraits(all: number, fields: TextFields): DataType {
  const traits = all & ~Trait.irregular;
  const only = (allowed: number): boolean => traits !== 0 && (traits & ~allowed) === 0;
  if (only(WHOLE)) return wholeType(traits);
  if (only(Trait.int | Trait.bigint | Trait.double)) return DOUBLE;
  if (only(Trait.boolean)) return BOOLEAN;
  if (only(Trait.date)) return DATE;
  const datesAreTimestamps = fields.isoDates && fields.options.pattern(TIMESTAMP) === undefined;
  return only(Trait.timestamp | (datesAreTimestamps ? Trait.date : 0)) ? TIMESTAMP : STRING;
}

/** Whether no further value can change the type. */
export function isSettled(traits: number, fields: TextFields): boolean {
  return (traits & ~Trait.irregular) !== 0 && typeOfTraits(traits, fields).kind === 'string';
}

/** WHEN clauses for the traits of plain text. Only those are tried that are likely after `seen`, if it has any. */
export function traitCases(text: string, seen: number, fields: TextFields): string {
  const when = (type: DataType, traits: number | string): string =>
    `WHEN ${fields.plainSql(text, type)} THEN ${traits}`;
  const exact = `CAST(${text} AS BIGINT) BETWEEN ${Number.MIN_SAFE_INTEGER} AND ${Number.MAX_SAFE_INTEGER}`;
  const wholes = [
    when(INT, Trait.int),
    when(BIGINT, `CASE WHEN ${exact} THEN ${Trait.bigint} ELSE ${Trait.bigint | Trait.inexact} END`),
  ];
  const fraction = `WHEN ${matchesSql(text, '-?(?:0|[1-9]\\d{0,17})\\.\\d+(?:[eE][+-]?\\d\\d?)?')} THEN ${Trait.double}`;
  const fractions = fields.decimalComma ? [] : [fraction];
  const numbers = seen & Trait.double ? [...fractions, ...wholes] : [...wholes, ...fractions];
  const dates = fields.options.flag('preferDate', true) ? [when(DATE, Trait.date)] : [];
  const others = [...dates, when(TIMESTAMP, Trait.timestamp), when(BOOLEAN, Trait.boolean)];
  const spellsWords = ['dateFormat', 'timestampFormat', 'nanValue', 'positiveInf', 'negativeInf'].some((name) =>
    fields.options.text(name),
  );
  const words = spellsWords ? [] : [`WHEN regexp_matches(${text}, '^[A-HJ-MO-Za-z]') THEN ${Trait.misfit}`];
  if (seen & Trait.double) return numbers.join(' ');
  if (seen & WHOLE) return wholes.join(' ');
  return (seen === 0 ? [...numbers, ...others, ...words] : others).join(' ');
}
