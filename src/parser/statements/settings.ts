/** SET and RESET, whose keys and values are raw text. */
import { TIME_ZONE } from '../../core/settings.ts';
import type { Cursor } from '../cursor.ts';
import { intervalLiteral, startsAmount } from '../interval-literals.ts';
import { stringValue } from '../literals.ts';
import { isName } from '../names.ts';
import { unsupportedStatement } from './definitions.ts';
import type { Statement } from './statement.ts';

const ASSIGNMENT = /^(?:`([^`]+)`|([\w.:-]+))\s*(?:=\s*(?:`([^`]*)`|(.*)))?$/s;

function restOfText(cursor: Cursor): string {
  let text = cursor.text.slice(cursor.peek().offset).trimEnd();
  while (text.endsWith(';')) text = text.slice(0, -1).trimEnd();
  cursor.position = cursor.tokens.length - 1;
  return text;
}

function zoneOffset(cursor: Cursor): string {
  const token = cursor.peek();
  const { value } = intervalLiteral(cursor);
  const seconds = typeof value === 'bigint' ? Number(value) / 1e6 : Number.NaN;
  if (!Number.isInteger(seconds) || Math.abs(seconds) > 18 * 3600) {
    const message = 'The offset of a time zone is whole seconds, from -18 to +18 hours.';
    throw cursor.error('INVALID_INTERVAL_FORMAT.TIMEZONE_INTERVAL_OUT_OF_RANGE', message, token);
  }
  const clock = new Date(Math.abs(seconds) * 1000).toISOString().slice(11, seconds % 60 === 0 ? 16 : 19);
  return seconds === 0 ? 'Z' : `${seconds < 0 ? '-' : '+'}${clock}`;
}

function timeZone(cursor: Cursor): string {
  if (cursor.accept('LOCAL')) return TIME_ZONE.fallback();
  return cursor.at('INTERVAL') && startsAmount(cursor, 1) ? zoneOffset(cursor) : stringValue(cursor);
}

export function set(cursor: Cursor): Statement {
  if (cursor.accept('TIME', 'ZONE')) return { kind: 'set', key: TIME_ZONE.key, value: timeZone(cursor) };
  if (cursor.at('CATALOG') && (isName(cursor.peek(1)) || cursor.peek(1).kind === 'string')) {
    cursor.next();
    return { kind: 'setCatalog', name: cursor.next().text };
  }
  if (['VAR', 'VARIABLE', 'ROLE'].includes(cursor.peek().key) && !['=', '.', ''].includes(cursor.peek(1).key)) {
    throw unsupportedStatement(cursor);
  }
  const start = cursor.peek(-1);
  const text = restOfText(cursor);
  if (text === '') return { kind: 'set' };
  if (text === '-v') throw unsupportedStatement(cursor);
  const match = ASSIGNMENT.exec(text);
  if (!match)
    throw cursor.error(
      'INVALID_SET_SYNTAX',
      'Write SET, SET key or SET key=value, with backticks around an unusual key.',
      start,
    );
  return { kind: 'set', key: match[1] ?? match[2], value: match[3] ?? match[4] };
}

export function reset(cursor: Cursor): Statement {
  const start = cursor.peek();
  const text = restOfText(cursor);
  const match = /^(?:`([^`]+)`|([\w.:-]+))?$/.exec(text);
  if (!match) throw cursor.error('INVALID_RESET_COMMAND_FORMAT', 'Write RESET or RESET key.', start);
  return { kind: 'reset', key: match[1] ?? match[2] };
}
