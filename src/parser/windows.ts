/** Window specifications, and the WINDOW clause whose definitions take the place of their names. */
import type { FrameBound, WindowFrame, WindowSpec } from '../plan/expression.ts';
import type { Cursor } from './cursor.ts';
import { expression, sortItem } from './expressions.ts';
import { isName, name, startsClause } from './names.ts';

function frameBound(cursor: Cursor): FrameBound {
  if (cursor.accept('CURRENT', 'ROW')) return { kind: 'currentRow' };
  if (cursor.accept('UNBOUNDED', 'PRECEDING')) return { kind: 'unboundedPreceding' };
  if (cursor.accept('UNBOUNDED', 'FOLLOWING')) return { kind: 'unboundedFollowing' };
  const offset = expression(cursor);
  return { kind: cursor.expectOne('PRECEDING', 'FOLLOWING') === 'PRECEDING' ? 'preceding' : 'following', offset };
}

function frame(cursor: Cursor): WindowFrame | undefined {
  const key = cursor.acceptOne('ROWS', 'RANGE');
  if (!key) return undefined;
  const unit = key === 'ROWS' ? 'rows' : 'range';
  if (!cursor.accept('BETWEEN')) return { unit, lower: frameBound(cursor), upper: { kind: 'currentRow' } };
  const lower = frameBound(cursor);
  cursor.expect('AND');
  return { unit, lower, upper: frameBound(cursor) };
}

function definition(cursor: Cursor): WindowSpec {
  if (cursor.accept('CLUSTER', 'BY'))
    return { partitionBy: cursor.list(expression), orderBy: [], frame: frame(cursor) };
  const partitioned = cursor.accept('PARTITION', 'BY') || cursor.accept('DISTRIBUTE', 'BY');
  const partitionBy = partitioned ? cursor.list(expression) : [];
  const orderBy = cursor.accept('ORDER', 'BY') || cursor.accept('SORT', 'BY') ? cursor.list(sortItem) : [];
  return { partitionBy, orderBy, frame: frame(cursor) };
}

function specOrName(cursor: Cursor): WindowSpec | string {
  if (!cursor.at('(')) return name(cursor);
  return isName(cursor.peek(1)) && cursor.peek(2).key === ')'
    ? cursor.inParentheses(name)
    : cursor.inParentheses(definition);
}

export function windowAfterOver(cursor: Cursor): WindowSpec {
  const token = cursor.peek();
  const window = specOrName(cursor);
  if (typeof window !== 'string') return window;
  const spec: WindowSpec = { partitionBy: [], orderBy: [] };
  cursor.windowUses.push({ name: window, spec, token });
  return spec;
}

export function startsWindowClause(cursor: Cursor): boolean {
  return cursor.at('WINDOW') && startsClause(cursor);
}

/** Takes a WINDOW clause, if one stands here, and fills in the uses of its names that follow the offset `scope`. */
export function windowClause(cursor: Cursor, scope: number): void {
  if (!startsWindowClause(cursor)) return;
  const clause = cursor.next();
  const fail = (reason: string, message: string): Error =>
    cursor.error(`INVALID_SQL_SYNTAX.${reason}`, message, clause);
  const windows = new Map<string, WindowSpec | string>();
  cursor.list(() => {
    const defined = name(cursor);
    if (windows.has(defined)) throw fail('REPETITIVE_WINDOW_DEFINITION', `The window ${defined} is defined twice.`);
    cursor.expect('AS');
    windows.set(defined, specOrName(cursor));
  });
  const specs = new Map<string, WindowSpec>();
  for (const [defined, window] of windows) {
    const spec = typeof window === 'string' ? windows.get(window) : window;
    if (spec === undefined) throw fail('UNRESOLVED_WINDOW_REFERENCE', `The window ${window} is not defined.`);
    if (typeof spec === 'string') throw fail('INVALID_WINDOW_REFERENCE', `The window ${window} is itself only a name.`);
    specs.set(defined, spec);
  }
  for (const use of cursor.windowUses.splice(0)) {
    const inScope = use.token.offset >= scope && use.token.offset < clause.offset;
    if (inScope && specs.has(use.name)) Object.assign(use.spec, specs.get(use.name));
    else cursor.windowUses.push(use);
  }
}

/** Fails where a window that is named after the offset `scope` still has no definition. */
export function checkWindowsDefined(cursor: Cursor, scope = 0): void {
  const use = cursor.windowUses.find(({ token }) => token.offset >= scope);
  if (use) throw cursor.error('MISSING_WINDOW_SPECIFICATION', `No WINDOW clause defines ${use.name}.`, use.token);
}
