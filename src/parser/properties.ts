/** The `(key = value, …)` lists of OPTIONS and TBLPROPERTIES. */
import type { Options } from '../plan/plan.ts';
import type { Cursor } from './cursor.ts';
import { startsString, stringValue } from './literals.ts';
import { qualifiedName } from './names.ts';

export type Properties = Readonly<Record<string, string>>;

export function propertyKey(cursor: Cursor): string {
  return cursor.peek().kind === 'string' ? cursor.next().text : qualifiedName(cursor).join('.');
}

function propertyValue(cursor: Cursor): string {
  if (startsString(cursor)) return stringValue(cursor);
  const sign = cursor.acceptOne('-') ?? '';
  if (cursor.peek().kind === 'number') return sign + cursor.next().text;
  if (!sign && (cursor.at('TRUE') || cursor.at('FALSE'))) return cursor.next().key.toLowerCase();
  throw cursor.unexpected('a string, a number, TRUE or FALSE');
}

export function properties(cursor: Cursor): Properties {
  const entries = new Map<string, string>();
  cursor.listInParentheses(() => {
    const token = cursor.peek();
    const key = propertyKey(cursor);
    if (entries.has(key)) throw cursor.error('DUPLICATE_KEY', `The key ${key} is given twice.`, token);
    cursor.accept('=');
    entries.set(key, propertyValue(cursor));
  });
  return Object.fromEntries(entries);
}

export function options(cursor: Cursor): Options {
  return Object.fromEntries(Object.entries(properties(cursor)).map(([key, value]) => [key.toLowerCase(), value]));
}
