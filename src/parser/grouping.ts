/** GROUP BY, with ROLLUP and CUBE spelt out as grouping sets. */
import type { Expression } from '../plan/expression.ts';
import type { Grouping } from '../plan/plan.ts';
import type { Cursor } from './cursor.ts';
import { expression } from './expressions.ts';
import { startsSubquery } from './queries.ts';

/** How many grouping sets one GROUP BY may stand for: a CUBE of 16 columns. */
export const MAX_GROUPING_SETS = 65_536;

type Keys = readonly Expression[];

interface Element {
  readonly keys: Keys;
  readonly sets: readonly Keys[];
}

function product(cursor: Cursor, choices: readonly (readonly Keys[])[]): Keys[] {
  if (choices.reduce((count, sets) => count * sets.length, 1) > MAX_GROUPING_SETS) {
    throw cursor.tooComplex(`has more than ${MAX_GROUPING_SETS} grouping sets`);
  }
  return choices.reduce<Keys[]>((all, sets) => all.flatMap((left) => sets.map((right) => [...left, ...right])), [[]]);
}

function expand(cursor: Cursor, kind: 'ROLLUP' | 'CUBE', groups: readonly Keys[]): Element {
  if (groups.some((group) => group.length === 0)) {
    throw cursor.error('_LEGACY_ERROR_TEMP_0051', `${kind} cannot have an empty set.`, cursor.peek(-1));
  }
  if (groups.length > 64) {
    throw cursor.error('GROUPING_SIZE_LIMIT_EXCEEDED', `${kind} takes at most 64 expressions.`, cursor.peek(-1));
  }
  const sets =
    kind === 'CUBE'
      ? product(
          cursor,
          groups.map((group) => [group, []]),
        )
      : [...groups.map((_, dropped) => groups.slice(0, groups.length - dropped).flat()), []];
  return { keys: groups.flat(), sets };
}

function groupingSet(cursor: Cursor): Keys {
  if (cursor.accept('(', ')')) return [];
  const isList = cursor.at('(') && cursor.closes(cursor.pastBrackets()) && !startsSubquery(cursor, 1);
  return isList ? cursor.listInParentheses(expression) : [expression(cursor)];
}

function single(keys: Keys): Element {
  return { keys, sets: [keys] };
}

function analytics(cursor: Cursor): Element | undefined {
  const kind = cursor.peek(1).key === '(' ? cursor.acceptOne('ROLLUP', 'CUBE') : undefined;
  if (kind) return expand(cursor, kind, cursor.listInParentheses(groupingSet));
  if (!cursor.accept('GROUPING', 'SETS')) return undefined;
  const elements = cursor.listInParentheses(() => cursor.nested(analytics) ?? single(groupingSet(cursor)));
  return { keys: elements.flatMap(({ keys }) => keys), sets: product(cursor, [elements.flatMap(({ sets }) => sets)]) };
}

function spelling(key: Expression): string {
  return JSON.stringify(key, (property, value) => {
    if (property === 'origin') return undefined;
    if (property === 'parts') return value.map((part: string) => part.toLowerCase());
    return typeof value === 'bigint' ? String(value) : value;
  });
}

/** Keys that are spelt alike become one object, listed once. */
function distinctKeys({ keys, sets }: Element): Grouping {
  const bySpelling = new Map<string, Expression>();
  const first = new Map<Expression, Expression>();
  for (const key of keys) {
    const text = spelling(key);
    if (!bySpelling.has(text)) bySpelling.set(text, key);
    first.set(key, bySpelling.get(text)!);
  }
  const canonical = (key: Expression): Expression => first.get(key) ?? bySpelling.get(spelling(key)) ?? key;
  return { kind: 'sets', keys: [...bySpelling.values()], sets: sets.map((set) => [...new Set(set.map(canonical))]) };
}

/** What follows GROUP BY. `key` reads one plain key. */
export function grouping(cursor: Cursor, key: (cursor: Cursor) => Expression = expression): Grouping {
  const start = cursor.position;
  const items = cursor.list(() => analytics(cursor) ?? key(cursor));
  if (cursor.position === start + 1 && cursor.peek(-1).key === 'ALL') return { kind: 'all' };
  const elements = items.map((item) => ('sets' in item ? item : single([item])));
  const keys = elements.flatMap((element) => element.keys);
  if (items.some((item) => 'sets' in item)) {
    return distinctKeys({
      keys,
      sets: product(
        cursor,
        elements.map(({ sets }) => sets),
      ),
    });
  }
  if (cursor.accept('WITH')) {
    return distinctKeys(
      expand(
        cursor,
        cursor.expectOne('ROLLUP', 'CUBE'),
        keys.map((key) => [key]),
      ),
    );
  }
  if (cursor.accept('GROUPING', 'SETS')) return distinctKeys({ keys, sets: cursor.listInParentheses(groupingSet) });
  return { kind: 'keys', keys };
}
