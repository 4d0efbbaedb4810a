/** The operators of the pipe syntax, `query |> operator`. */
import { call } from '../plan/build.ts';
import type { Expression } from '../plan/expression.ts';
import type { Plan } from '../plan/plan.ts';
import type { Cursor } from './cursor.ts';
import { expression, namedExpression } from './expressions.ts';
import { grouping } from './grouping.ts';
import type { Token } from './lexer.ts';
import { name } from './names.ts';
import { withoutAlias } from './primaries.ts';
import { pipeResultClause, queryPrimary, setOperation, startsSetOperation } from './queries.ts';
import { join, sample, startsJoin } from './relations.ts';
import { reshape, startsReshape } from './reshape.ts';
import { finishSelect, selectClause, whereClause } from './select.ts';
import { checkWindowsDefined, startsWindowClause, windowClause } from './windows.ts';

/** Only the analyzer knows which functions aggregate. It checks and unwraps these calls. */
function checked(check: 'pipe_scalar' | 'pipe_aggregate', item: Expression): Expression {
  if (item.kind === 'alias') return { ...item, child: checked(check, item.child) };
  if (check === 'pipe_scalar' && (item.kind === 'column' || item.kind === 'star')) return item;
  return { ...call(check, item), origin: item.origin };
}

function select(cursor: Cursor, input: Plan): Plan {
  const scope = cursor.peek().offset;
  const clause = selectClause(cursor);
  windowClause(cursor, scope);
  checkWindowsDefined(cursor, scope);
  const items = clause.select.map((item) => checked('pipe_scalar', item));
  return finishSelect(clause, { kind: 'project', input, select: items, origin: clause.origin });
}

/** Each assignment sees the ones before it. */
function assignments(cursor: Cursor, input: Plan): Plan {
  let plan = input;
  let steps = 0;
  do {
    cursor.checkChain(++steps);
    const origin = cursor.origin();
    const target = name(cursor);
    if (cursor.at('.')) throw cursor.error('_LEGACY_ERROR_TEMP_0035', '|> SET assigns whole columns, not fields.');
    cursor.expect('=');
    const columns = [{ name: target, value: checked('pipe_scalar', expression(cursor)) }];
    plan = { kind: 'withColumns', input: plan, columns, mustExist: true, origin };
  } while (cursor.accept(','));
  return plan;
}

function unsupportedInAggregate(cursor: Cursor, feature: string, token: Token): Error {
  const condition = 'UNSUPPORTED_FEATURE.PIPE_OPERATOR_AGGREGATE_UNSUPPORTED_CASE';
  return cursor.error(condition, `|> AGGREGATE cannot use ${feature}.`, token);
}

function rejectWindowsAndGrouping(cursor: Cursor, start: number): void {
  for (let index = start; index < cursor.position; index++) {
    const [before, token, after] = cursor.tokens.slice(index - 1, index + 2);
    if (token.key === '(' && after.key === 'SELECT') index = token.link;
    else if (token.key === 'OVER' && before.key === ')' && after.key === '(') {
      throw unsupportedInAggregate(cursor, 'a window function', token);
    } else if ((token.key === 'GROUPING' || token.key === 'GROUPING_ID') && after.key === '(') {
      throw unsupportedInAggregate(cursor, token.key, token);
    }
  }
}

/** An integer after GROUP BY counts the columns of the input here, which the analyzer looks up. */
function groupingColumn(key: Expression): Expression {
  return key.kind === 'literal' && key.type.kind === 'int' ? call('pipe_ordinal', key) : key;
}

function aggregate(cursor: Cursor, input: Plan, token: Token): Plan {
  const start = cursor.position;
  if (cursor.closes()) throw cursor.error('_LEGACY_ERROR_TEMP_0035', '|> AGGREGATE needs aggregates or GROUP BY.');
  const items = cursor.at('GROUP', 'BY') && !cursor.closes(2) ? [] : cursor.list(namedExpression);
  let columns: Expression[] = [];
  if (cursor.accept('GROUP', 'BY')) {
    const groups = grouping(cursor, pipeKey);
    if (groups.kind !== 'keys') {
      throw unsupportedInAggregate(cursor, groups.kind === 'all' ? 'GROUP BY ALL' : 'grouping sets', token);
    }
    rejectWindowsAndGrouping(cursor, start);
    columns = groups.keys.map(groupingColumn);
  }
  // A key that is an aliased integer is a constant. Its position in the select list says so.
  const keys = columns.map((column, index) => {
    const key = withoutAlias(column);
    return key.kind === 'literal' && key.type.kind === 'int' ? { ...key, value: index + 1 } : key;
  });
  const select = [...columns, ...items.map((item) => checked('pipe_aggregate', item))];
  return { kind: 'aggregate', input, grouping: { kind: 'keys', keys }, select, origin: cursor.origin(token) };
}

function pipeKey(cursor: Cursor): Expression {
  const { key } = cursor.peek(1);
  return key === 'GROUPING' || key === 'WITH' ? expression(cursor) : namedExpression(cursor);
}

/** What follows sees only the columns that the plan gives, unlike the clauses of one SELECT. */
function sealed(plan: Plan): Plan {
  return { ...plan, sealed: true };
}

function where(cursor: Cursor, input: Plan): Plan {
  const plan = whereClause(cursor, sealed(input));
  if (!startsWindowClause(cursor)) return plan;
  throw cursor.error('NOT_ALLOWED_IN_PIPE_OPERATOR_WHERE.WINDOW_CLAUSE', '|> WHERE cannot have a WINDOW clause.');
}

export function pipeOperator(cursor: Cursor, input: Plan): Plan {
  const token = cursor.peek();
  const origin = cursor.origin();
  if (cursor.at('SELECT')) return select(cursor, input);
  if (cursor.at('WHERE')) return where(cursor, input);
  if (cursor.at('TABLESAMPLE')) return sample(cursor)(input);
  if (cursor.accept('SET')) return assignments(cursor, input);
  if (cursor.accept('AGGREGATE')) return aggregate(cursor, input, token);
  if (cursor.accept('AS')) return { kind: 'subqueryAlias', input, name: name(cursor), origin };
  if (cursor.accept('EXTEND')) {
    const added = cursor.list(namedExpression).map((item) => checked('pipe_scalar', item));
    if (added.some(({ kind }) => kind === 'star')) {
      throw cursor.error('INVALID_USAGE_OF_STAR_OR_REGEX', '|> EXTEND keeps all columns, and takes no star.', token);
    }
    return { kind: 'project', input, select: [{ kind: 'star' }, ...added], origin };
  }
  if (cursor.accept('DROP')) {
    const except = cursor.list(() => [name(cursor)]);
    return { kind: 'project', input, select: [{ kind: 'star', except, origin }], origin };
  }
  if (startsReshape(cursor)) {
    const plan = reshape(cursor, input);
    if (!startsReshape(cursor) || cursor.at(token.key)) return plan;
    throw cursor.error('NOT_ALLOWED_IN_FROM.UNPIVOT_WITH_PIVOT', 'Put |> between PIVOT and UNPIVOT.');
  }
  if (startsJoin(cursor)) return join(cursor, input);
  return startsSetOperation(cursor)
    ? setOperation(cursor, input, queryPrimary)
    : pipeResultClause(cursor, sealed(input));
}
