/** Numbers, strings and typed literals. */
import { notImplemented } from '../core/errors.ts';
import { isIntegral } from '../core/type-traits.ts';
import * as T from '../core/types.ts';
import { literal } from '../plan/build.ts';
import type { DatetimeLiteral, Expression, Literal } from '../plan/expression.ts';
import type { Cursor } from './cursor.ts';
import { intervalFromText } from './interval-literals.ts';
import type { Token } from './lexer.ts';
import { markerLength, parameter } from './parameters.ts';

export function stringLiteral(value: string): Literal {
  return literal(value, T.STRING);
}

export function startsString(cursor: Cursor, ahead = 0): boolean {
  return cursor.peek(ahead).kind === 'string' || markerLength(cursor, ahead) > 0;
}

/** Adjacent strings and string parameters, joined. */
export function stringValue(cursor: Cursor): string {
  if (!startsString(cursor)) throw cursor.unexpected('a string');
  let text = '';
  while (startsString(cursor)) {
    const token = cursor.peek();
    const part = token.kind === 'string' ? stringLiteral(cursor.next().text) : parameter(cursor);
    if (part.kind !== 'literal' || typeof part.value !== 'string') {
      throw cursor.error('PARSE_SYNTAX_ERROR', 'Syntax error: this parameter should be a string.', token);
    }
    text += part.value;
  }
  return text;
}

/** A count or a size: digits, or an integer parameter. */
export function integerValue(cursor: Cursor): number {
  const token = cursor.peek();
  if (token.kind === 'number' && /^\d+$/.test(token.text)) return Number(cursor.next().text);
  if (markerLength(cursor) === 0) throw cursor.unexpected('a whole number');
  const value = parameter(cursor);
  if (value.kind === 'literal' && isIntegral(value.type) && value.value !== null) return Number(value.value);
  throw cursor.error('PARSE_SYNTAX_ERROR', 'Syntax error: this parameter should be a whole number.', token);
}

export function decimalType(cursor: Cursor, precision: number, scale: number, token: Token): T.DecimalType {
  if (precision > T.MAX_PRECISION) {
    const message = `A decimal has at most ${T.MAX_PRECISION} digits, and this one has ${precision}.`;
    throw cursor.error('DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION', message, token);
  }
  if (scale > precision) {
    const message = `The scale ${scale} of a decimal cannot exceed its precision ${precision}.`;
    throw cursor.error('_LEGACY_ERROR_TEMP_1228', message, token);
  }
  return new T.DecimalType(precision, scale);
}

function decimalLiteral(cursor: Cursor, text: string, token: Token): Literal {
  const [, sign, whole, fraction = '', exponent = '0'] = /^(-?)(\d*)(?:\.(\d*))?(?:e(.+))?$/i.exec(text)!;
  const digits = (whole + fraction).replace(/^0+(?=\d)/, '');
  const scale = fraction.length - Number(exponent);
  const zeros = Math.max(0, -scale);
  const type = decimalType(cursor, Math.max(digits.length + zeros, scale), Math.max(0, scale), token);
  return literal(BigInt(sign + digits + '0'.repeat(zeros)), type);
}

const INTEGER_SUFFIXES = { Y: [T.TINYINT, 8], S: [T.SMALLINT, 16], L: [T.BIGINT, 64] } as const;
const MAX_FLOAT = (2 - 2 ** -23) * 2 ** 127;

/** The number that comes next. A minus sign is part of it, so that -2147483648 is an int. */
export function numberLiteral(cursor: Cursor, sign: '' | '-'): Literal {
  const token = cursor.next();
  if (/^\d{1,9}$/.test(token.text)) return literal(Number(sign + token.text) | 0, T.INT);
  const suffix = (/(?:BD|[DFLSY])$/.exec(token.text.toUpperCase()) ?? [''])[0];
  const text = sign + token.text.slice(0, token.text.length - suffix.length);
  const inRange = (fits: boolean, value: number | bigint, type: T.DataType): Literal => {
    if (fits) return literal(value, type);
    throw cursor.error('INVALID_NUMERIC_LITERAL_RANGE', `${text} is outside the range of ${type.sql()}.`, token);
  };
  if (suffix === 'Y' || suffix === 'S' || suffix === 'L') {
    const [type, bits] = INTEGER_SUFFIXES[suffix];
    const value = BigInt(text);
    return inRange(BigInt.asIntN(bits, value) === value, bits === 64 ? value : Number(value), type);
  }
  if (suffix === 'F') return inRange(Math.abs(Number(text)) <= MAX_FLOAT, Math.fround(Number(text)), T.FLOAT);
  if (suffix === 'D' || (suffix === '' && /e/i.test(text))) {
    return inRange(Number.isFinite(Number(text)), Number(text), T.DOUBLE);
  }
  if (suffix === '' && !text.includes('.')) {
    const value = BigInt(text);
    if (BigInt.asIntN(32, value) === value) return literal(Number(value), T.INT);
    if (BigInt.asIntN(64, value) === value) return literal(value, T.BIGINT);
  }
  return decimalLiteral(cursor, text, token);
}

/** A word and a string: `DATE '2020-01-01'`, `X'1F'`, `INTERVAL '1 day'`. */
export function typedLiteral(cursor: Cursor): Expression {
  const token = cursor.next();
  const text = cursor.peek().kind === 'string' ? cursor.next().text : stringValue(cursor);
  const origin = cursor.origin(token);
  switch (token.key) {
    case 'DATE':
    case 'TIMESTAMP':
    case 'TIMESTAMP_LTZ':
    case 'TIMESTAMP_NTZ':
      return { kind: 'datetimeLiteral', type: token.key.toLowerCase() as DatetimeLiteral['type'], text, origin };
    case 'INTERVAL':
      return intervalFromText(cursor, text, token);
    case 'X':
      if (/[^\da-f]/i.test(text)) throw cursor.error('INVALID_TYPED_LITERAL', `'${text}' is not hexadecimal.`, token);
      return literal(new Uint8Array(Buffer.from(text.length % 2 ? `0${text}` : text, 'hex')), T.BINARY);
    case 'TIME':
      throw notImplemented('The type TIME', origin);
    default: {
      const message = `${token.text} cannot stand before a string. DATE, TIMESTAMP, TIMESTAMP_NTZ, TIMESTAMP_LTZ, INTERVAL and X can.`;
      throw cursor.error('UNSUPPORTED_TYPED_LITERAL', message, token);
    }
  }
}
