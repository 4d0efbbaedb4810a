/** Whole queries: WITH, set operations, and the clauses that order and cut the result. */
import { sortOrder } from '../plan/build.ts';
import type { CommonTable, Plan } from '../plan/plan.ts';
import type { Cursor } from './cursor.ts';
import { expression, sortItem } from './expressions.ts';
import { integerValue } from './literals.ts';
import { isName, name, nameList, qualifiedName, SET_OPERATORS, startsClause } from './names.ts';
import { pipeOperator } from './pipes.ts';
import { fromClause, inlineTable } from './relations.ts';
import { selectBody, selectClause, selectQuery } from './select.ts';
import { startsWindowClause, windowClause } from './windows.ts';

const OPERAND_SYMBOLS = new Set(['(', '*', '-', '+', '~', '!', '?', ':', '/*+']);
const AFTER_COLUMN = new Set(['IS', 'IN', 'AS', 'AND', 'OR', 'BETWEEN', 'LIKE']);

function startsQueryByWord(cursor: Cursor, ahead: number): boolean {
  const following = cursor.peek(ahead + 1);
  if (AFTER_COLUMN.has(following.key)) return false;
  switch (cursor.peek(ahead).key) {
    case 'SELECT':
      return following.kind !== 'symbol' || OPERAND_SYMBOLS.has(following.key);
    case 'VALUES':
      return following.kind !== 'symbol' || following.key === '(' || following.key === '-';
    case 'FROM':
      return isName(following) || following.key === '(';
    case 'WITH':
    case 'TABLE':
      return isName(following);
    default:
      return false;
  }
}

/**
 * Whether a query starts at this place, just inside a parenthesis. `(SELECT 1) UNION …` is one and `(SELECT 1) + 1` is
 * not. `(SELECT 1)` alone could be both, and counts as one where `preferQuery` is set.
 */
export function startsSubquery(cursor: Cursor, ahead: number, preferQuery = false): boolean {
  let inner = ahead;
  for (; cursor.peek(inner).key === '('; inner++) {
    const past = cursor.pastBrackets(inner);
    const { key } = cursor.peek(past);
    const alone = key === ')' && (preferQuery || inner > ahead);
    if (!alone && key !== '|>' && !startsClause(cursor, past)) return false;
  }
  return startsQueryByWord(cursor, inner);
}

function commonTable(cursor: Cursor, recursive: boolean): CommonTable {
  const tableName = name(cursor);
  const columns = cursor.at('(') && !startsSubquery(cursor, 1, true) ? nameList(cursor) : undefined;
  const maxDepth = cursor.accept('MAX', 'RECURSION', 'LEVEL') ? integerValue(cursor) : undefined;
  if (maxDepth !== undefined && !recursive) {
    throw cursor.error('_LEGACY_ERROR_TEMP_0035', 'MAX RECURSION LEVEL needs WITH RECURSIVE.', cursor.peek(-4));
  }
  cursor.accept('AS');
  return { name: tableName, columns, maxDepth, plan: cursor.inParentheses(query) };
}

/** Takes a WITH clause, if one stands here. The result puts its tables above a plan. */
export function withClause(cursor: Cursor): (input: Plan) => Plan {
  const token = cursor.peek();
  if (!cursor.accept('WITH')) return (input) => input;
  const recursive = isName(cursor.peek(1)) && cursor.peek(1).key !== 'AS' && cursor.accept('RECURSIVE');
  const names = new Set<string>();
  const tables = cursor.list(() => {
    const start = cursor.peek();
    const table = commonTable(cursor, recursive);
    if (names.has(table.name)) throw cursor.error('DUPLICATED_CTE_NAMES', `WITH defines ${table.name} twice.`, start);
    names.add(table.name);
    return table;
  });
  return (input) => ({ kind: 'with', input, tables, recursive, origin: cursor.origin(token) });
}

/** `SELECT …` after a leading FROM clause, which began at the offset `scope`. */
export function selectAfterFrom(cursor: Cursor, from: Plan, scope: number): Plan {
  return resultClauses(cursor, selectBody(cursor, selectClause(cursor), from, scope), scope);
}

/** `FROM t`, with any number of SELECTs after it, whose rows are put together. */
function fromQuery(cursor: Cursor): Plan {
  const scope = cursor.peek().offset;
  const from = fromClause(cursor);
  let plan: Plan | undefined;
  while (cursor.at('SELECT')) {
    const right = selectAfterFrom(cursor, from, scope);
    plan = plan ? { kind: 'setOperation', operator: 'union', all: true, left: plan, right } : right;
  }
  return plan ?? from;
}

export function queryPrimary(cursor: Cursor): Plan {
  switch (cursor.peek().key) {
    case 'SELECT':
      return selectQuery(cursor);
    case 'FROM':
      return fromQuery(cursor);
    case 'VALUES':
      return inlineTable(cursor);
    case 'TABLE':
      return { kind: 'table', origin: cursor.origin(cursor.next()), name: qualifiedName(cursor) };
    case '(':
      return cursor.inParentheses(query);
    default:
      throw cursor.unexpected('a query');
  }
}

export function startsSetOperation(cursor: Cursor): boolean {
  return (SET_OPERATORS as readonly string[]).includes(cursor.peek().key);
}

export function setOperation(cursor: Cursor, left: Plan, operand: (cursor: Cursor) => Plan): Plan {
  const token = cursor.next();
  const operator = token.key === 'UNION' ? 'union' : token.key === 'INTERSECT' ? 'intersect' : 'except';
  const all = cursor.acceptOne('ALL', 'DISTINCT') === 'ALL';
  return { kind: 'setOperation', operator, all, left, right: operand(cursor), origin: cursor.origin(token) };
}

/** INTERSECT binds tighter than UNION and EXCEPT. */
function intersection(cursor: Cursor): Plan {
  let plan = queryPrimary(cursor);
  for (let steps = 1; cursor.at('INTERSECT'); steps++) {
    cursor.checkChain(steps);
    plan = setOperation(cursor, plan, queryPrimary);
  }
  return plan;
}

function queryTerm(cursor: Cursor): Plan {
  let plan = intersection(cursor);
  for (let steps = 0; ; ) {
    if (!cursor.at('UNION')) cursor.checkChain(steps++);
    if (cursor.accept('|>')) plan = pipeOperator(cursor, plan);
    else if (startsSetOperation(cursor)) plan = setOperation(cursor, plan, intersection);
    else return plan;
  }
}

function ordering(cursor: Cursor, input: Plan): Plan {
  const start = cursor.peek();
  const order = cursor.accept('ORDER', 'BY') ? cursor.list(sortItem) : undefined;
  const cluster = cursor.accept('CLUSTER', 'BY') ? cursor.list(expression) : undefined;
  const distribute = cursor.accept('DISTRIBUTE', 'BY') ? cursor.list(expression) : undefined;
  const sort = cursor.accept('SORT', 'BY') ? cursor.list(sortItem) : undefined;
  if ([order, cluster, distribute ?? sort].filter(Boolean).length > 1) {
    const message = 'Of ORDER BY, CLUSTER BY, DISTRIBUTE BY and SORT BY, only the last two go together.';
    throw cursor.error('UNSUPPORTED_FEATURE.COMBINATION_QUERY_RESULT_CLAUSES', message, start);
  }
  const origin = cursor.origin(start);
  const by = cluster ?? distribute;
  const spread: Plan = by ? { kind: 'repartition', input, by, shuffle: true, origin } : input;
  const keys = order ?? sort ?? cluster?.map((key) => sortOrder(key));
  return keys ? { kind: 'sort', input: spread, order: keys, global: order !== undefined, origin } : spread;
}

function slicing(cursor: Cursor, input: Plan): Plan {
  const origin = cursor.origin();
  const limit = cursor.accept('LIMIT') && !cursor.accept('ALL') ? expression(cursor) : undefined;
  const rest: Plan = cursor.accept('OFFSET') ? { kind: 'offset', input, count: expression(cursor), origin } : input;
  return limit ? { kind: 'limit', input: rest, count: limit, origin } : rest;
}

function resultClauses(cursor: Cursor, input: Plan, scope: number): Plan {
  const ordered = ordering(cursor, input);
  windowClause(cursor, scope);
  return slicing(cursor, ordered);
}

/** ORDER BY and its kin, or LIMIT and OFFSET, as one pipe operator. */
export function pipeResultClause(cursor: Cursor, input: Plan): Plan {
  const ordered = ordering(cursor, input);
  const next = cursor.peek();
  if (startsWindowClause(cursor)) {
    throw cursor.error('UNSUPPORTED_FEATURE.CLAUSE_WITH_PIPE_OPERATORS', 'A WINDOW clause belongs to |> SELECT.');
  }
  const plan = slicing(cursor, ordered);
  if (ordered === input || plan === ordered) return plan;
  throw cursor.error('MULTIPLE_QUERY_RESULT_CLAUSES_WITH_PIPE_OPERATORS', `Put |> before ${next.key}.`, next);
}

function wholeQuery(cursor: Cursor): Plan {
  const withTables = withClause(cursor);
  const scope = cursor.peek().offset;
  return withTables(resultClauses(cursor, queryTerm(cursor), scope));
}

export function query(cursor: Cursor): Plan {
  return cursor.nested(wholeQuery);
}
