/** Delta's statements VACUUM and DESCRIBE HISTORY. */
import type { Cursor } from '../cursor.ts';
import { integerValue, startsString, stringValue } from '../literals.ts';
import { qualifiedName } from '../names.ts';
import type { Name, Statement } from './statement.ts';

function table(cursor: Cursor): Name {
  return startsString(cursor) ? ['delta', stringValue(cursor)] : qualifiedName(cursor);
}

function retention(cursor: Cursor): number {
  const hours = integerValue(cursor);
  cursor.expect('HOURS');
  return hours;
}

export function vacuum(cursor: Cursor): Statement {
  const name = table(cursor);
  cursor.accept('FULL');
  const retainHours = cursor.accept('RETAIN') ? retention(cursor) : undefined;
  return { kind: 'vacuum', name, retainHours, dryRun: cursor.accept('DRY', 'RUN') };
}

export function history(cursor: Cursor): Statement {
  const name = table(cursor);
  return { kind: 'describeHistory', name, limit: cursor.accept('LIMIT') ? integerValue(cursor) : undefined };
}
