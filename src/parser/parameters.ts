/** The parameter markers `:name` and `?`. Their values enter the plan as expressions, never as text. */
import type { Expression } from '../plan/expression.ts';
import type { Cursor } from './cursor.ts';

/** How many tokens the marker at this place has: 0 where there is none. */
export function markerLength(cursor: Cursor, ahead = 0): number {
  const { key } = cursor.peek(ahead);
  if (key === '?') return 1;
  const name = cursor.peek(ahead + 1).kind;
  return key === ':' && (name === 'word' || name === 'quotedName') ? 2 : 0;
}

export function parameter(cursor: Cursor): Expression {
  const marker = cursor.next();
  cursor.marker ??= marker;
  if (cursor.marker.key !== marker.key) {
    throw cursor.error('INVALID_QUERY_MIXED_QUERY_PARAMETERS', 'Use either :name or ? markers, not both.', marker);
  }
  const key = marker.key === '?' ? String(marker.link) : cursor.next().text;
  const values = (cursor.parameters ?? {}) as Readonly<Record<string, Expression>>;
  if (Array.isArray(values) === (marker.key === '?') && Object.hasOwn(values, key)) return values[key];
  const name = marker.key === '?' ? `number ${marker.link + 1}` : `:${key}`;
  throw cursor.error('UNBOUND_SQL_PARAMETER', `No value was given for the parameter ${name}.`, marker);
}
