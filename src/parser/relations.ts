/** The FROM clause: tables, subqueries, table functions, joins and LATERAL VIEW. */
import { notImplemented } from '../core/errors.ts';
import type { Join, JoinType, Options, Plan } from '../plan/plan.ts';
import { generatorCall } from './calls.ts';
import type { Cursor } from './cursor.ts';
import { expression, rowFields, valueExpression } from './expressions.ts';
import type { Token } from './lexer.ts';
import { integerValue, startsString, stringValue } from './literals.ts';
import { name, nameList, qualifiedName, relationAlias, startsAlias } from './names.ts';
import { options } from './properties.ts';
import { query, startsSubquery } from './queries.ts';
import { reshape, startsReshape } from './reshape.ts';

type Step = (input: Plan) => Plan;

function tableAlias(cursor: Cursor): { alias?: string; names?: string[] } {
  if (cursor.at('WATERMARK') && !cursor.closes(1) && cursor.peek(2).key === 'DELAY') {
    throw notImplemented('The WATERMARK clause', cursor.origin());
  }
  const alias = relationAlias(cursor);
  return { alias, names: alias !== undefined && cursor.at('(') ? nameList(cursor) : undefined };
}

function named(input: Plan, alias: string | undefined): Plan {
  return alias === undefined ? input : { kind: 'subqueryAlias', input, name: alias, origin: input.origin };
}

function aliased(cursor: Cursor, input: Plan, fallback?: string): Plan {
  const origin = cursor.origin();
  const { alias, names } = tableAlias(cursor);
  return named(names ? { kind: 'nameColumns', input, names, origin } : input, alias ?? fallback);
}

export function inlineTable(cursor: Cursor): Plan {
  const origin = cursor.origin(cursor.next());
  const rows = cursor.list(() => rowFields(cursor, expression(cursor)));
  const { alias, names } = tableAlias(cursor);
  return named({ kind: 'values', rows, names, origin }, alias);
}

function sampleFraction(cursor: Cursor): number {
  if (cursor.accept('BUCKET')) {
    const bucket = integerValue(cursor);
    cursor.expect('OUT', 'OF');
    const buckets = integerValue(cursor);
    if (cursor.at('ON')) throw cursor.error('_LEGACY_ERROR_TEMP_0015', 'TABLESAMPLE cannot bucket ON an expression.');
    return bucket / buckets;
  }
  const sign = cursor.accept('-') ? -1 : 1;
  const percent = cursor.peek().kind === 'number' ? Number(cursor.next().text) : integerValue(cursor);
  cursor.expect('PERCENT');
  return (sign * percent) / 100;
}

/** Takes a TABLESAMPLE clause, if one stands here. */
export function sample(cursor: Cursor): Step {
  const token = cursor.peek();
  if (!cursor.accept('TABLESAMPLE')) return (input) => input;
  const origin = cursor.origin(token);
  const byRows = cursor.at('(') && cursor.peek(cursor.pastBrackets() - 2).key === 'ROWS';
  cursor.expect('(');
  const amount = byRows ? expression(cursor) : sampleFraction(cursor);
  if (byRows) cursor.expect('ROWS');
  cursor.expect(')');
  const seed = cursor.accept('REPEATABLE')
    ? BigInt(Math.min(cursor.inParentheses(integerValue), Number.MAX_SAFE_INTEGER))
    : undefined;
  if (typeof amount !== 'number') return (input) => ({ kind: 'limit', input, count: amount, origin });
  if (!(amount >= 0 && amount <= 1)) {
    throw cursor.error('_LEGACY_ERROR_TEMP_0064', 'A sample takes from 0 to 100 percent of the rows.', token);
  }
  return (input) => ({ kind: 'sample', input, lower: 0, upper: amount, withReplacement: false, seed, origin });
}

function timeTravel(cursor: Cursor): Options | undefined {
  const ahead = cursor.at('FOR') ? 1 : 0;
  if (cursor.peek(ahead + 1).key !== 'AS' || cursor.peek(ahead + 2).key !== 'OF') return undefined;
  cursor.position += ahead;
  const kind = cursor.expectOne('VERSION', 'SYSTEM_VERSION', 'TIMESTAMP', 'SYSTEM_TIME');
  cursor.expect('AS', 'OF');
  if (kind.endsWith('VERSION')) {
    return { versionasof: cursor.peek().kind === 'string' ? stringValue(cursor) : String(integerValue(cursor)) };
  }
  if (startsString(cursor)) return { timestampasof: stringValue(cursor) };
  const moment = valueExpression(cursor);
  if (moment.kind === 'datetimeLiteral') return { timestampasof: moment.text };
  throw notImplemented('TIMESTAMP AS OF with anything but a literal', moment.origin);
}

function tableFunction(cursor: Cursor, token: Token, parts: readonly string[]): Plan {
  if (parts.length > 1) {
    const message = `The table function ${parts.join('.')} should be named without a database.`;
    throw cursor.error('INVALID_SQL_SYNTAX.INVALID_TABLE_VALUED_FUNC_NAME', message, token);
  }
  const call = generatorCall(cursor, token, parts[0]);
  const { alias, names } = tableAlias(cursor);
  return named({ kind: 'tableFunction', call, names, origin: call.origin }, alias);
}

function tableOrFunction(cursor: Cursor): Plan {
  const token = cursor.peek();
  if (cursor.at('STREAM', '(')) throw notImplemented('STREAM in a FROM clause', cursor.origin());
  const parts = qualifiedName(cursor);
  if (cursor.at('(')) return tableFunction(cursor, token, parts);
  const version = timeTravel(cursor);
  const given = cursor.at('WITH', '(') && cursor.accept('WITH') ? { ...options(cursor), ...version } : version;
  return sample(cursor)(aliased(cursor, { kind: 'table', name: parts, options: given, origin: cursor.origin(token) }));
}

function relationPrimary(cursor: Cursor): Plan {
  if (cursor.at('VALUES') && !cursor.closes(1) && cursor.peek(1).key !== '.') return inlineTable(cursor);
  if (!cursor.at('(')) return tableOrFunction(cursor);
  const isQuery = startsSubquery(cursor, 1, true);
  const inner = cursor.inParentheses(() => (isQuery ? query(cursor) : cursor.nested(relation)));
  return aliased(cursor, sample(cursor)(inner), isQuery ? '__auto_generated_subquery_name' : undefined);
}

/** The right side of a join, or an item after a comma. */
function joinOperand(cursor: Cursor): Pick<Join, 'right' | 'lateral'> {
  const token = cursor.peek();
  if (cursor.closes(1) || !cursor.accept('LATERAL')) return { right: relationPrimary(cursor) };
  const allowed = cursor.at('(') ? startsSubquery(cursor, 1, true) : cursor.peek(1).key === '(' && !cursor.at('VALUES');
  const right = relationPrimary(cursor);
  if (allowed) return { right, lateral: true };
  const condition = 'INVALID_SQL_SYNTAX.LATERAL_WITHOUT_SUBQUERY_OR_TABLE_VALUED_FUNC';
  throw cursor.error(condition, 'LATERAL goes before a subquery or a table function.', token);
}

const JOIN_WORDS = new Set(['JOIN', 'INNER', 'CROSS', 'LEFT', 'RIGHT', 'FULL', 'SEMI', 'ANTI', 'NATURAL']);

export function startsJoin(cursor: Cursor): boolean {
  return JOIN_WORDS.has(cursor.peek().key);
}

function joinType(cursor: Cursor): JoinType {
  let key: string = cursor.acceptOne('INNER', 'CROSS', 'LEFT', 'RIGHT', 'FULL', 'SEMI', 'ANTI') ?? 'INNER';
  if (key === 'LEFT') key = cursor.acceptOne('SEMI', 'ANTI') ?? key;
  if (key === 'LEFT' || key === 'RIGHT' || key === 'FULL') cursor.accept('OUTER');
  cursor.expect('JOIN');
  return key.toLowerCase() as JoinType;
}

function checkJoin(cursor: Cursor, { type, using, lateral }: Join, token: Token): void {
  if (using === 'natural' && (lateral || type === 'cross')) {
    throw cursor.error(
      'INCOMPATIBLE_JOIN_TYPES',
      `A join cannot be both NATURAL and ${lateral ? 'LATERAL' : 'CROSS'}.`,
      token,
    );
  }
  if (lateral && using) {
    throw cursor.error('UNSUPPORTED_FEATURE.LATERAL_JOIN_USING', 'A LATERAL join cannot have USING.', token);
  }
  if (lateral && type !== 'inner' && type !== 'cross' && type !== 'left') {
    throw cursor.error('INVALID_LATERAL_JOIN_TYPE', 'A LATERAL join is INNER, CROSS or LEFT.', token);
  }
}

export function join(cursor: Cursor, left: Plan): Plan {
  const token = cursor.peek();
  const natural = cursor.accept('NATURAL');
  const type = joinType(cursor);
  const operand = joinOperand(cursor);
  const condition = !natural && cursor.accept('ON') ? expression(cursor) : undefined;
  const using = natural ? 'natural' : !condition && cursor.accept('USING') ? nameList(cursor) : undefined;
  const plan: Join = { kind: 'join', left, ...operand, type, condition, using, origin: cursor.origin(token) };
  checkJoin(cursor, plan, token);
  return plan;
}

/** Joins and pivots apply from left to right. With `commas`, a comma is a join that binds as tightly as the others. */
function relation(cursor: Cursor, commas = false): Plan {
  cursor.accept('LATERAL');
  let plan = relationPrimary(cursor);
  for (let steps = 0; ; steps++) {
    cursor.checkChain(steps);
    const origin = cursor.origin();
    if (startsJoin(cursor)) plan = join(cursor, plan);
    else if (startsReshape(cursor)) plan = reshape(cursor, plan);
    else if (commas && cursor.accept(','))
      plan = { kind: 'join', left: plan, ...joinOperand(cursor), type: 'inner', origin };
    else return plan;
  }
}

export function lateralViews(cursor: Cursor, from: Plan): Plan {
  let input = from;
  for (let steps = 1; cursor.accept('LATERAL', 'VIEW'); steps++) {
    cursor.checkChain(steps);
    const outer = cursor.peek(1).key !== '(' && cursor.accept('OUTER');
    const token = cursor.peek();
    const generator = generatorCall(cursor, token, qualifiedName(cursor).join('.'));
    // Spark's grammar demands a table alias, so in `explode(a) AS x` it takes the word AS for one.
    const alias = name(cursor).toLowerCase();
    const names = cursor.accept('AS') || (startsAlias(cursor) && !startsReshape(cursor)) ? cursor.list(name) : [];
    input = { kind: 'lateralView', input, generator, outer, alias, names, origin: generator.origin };
  }
  return input;
}

export function fromClause(cursor: Cursor): Plan {
  cursor.expect('FROM');
  const plan = lateralViews(cursor, relation(cursor, true));
  if (!startsReshape(cursor)) return plan;
  const { key } = cursor.peek();
  throw cursor.error(`NOT_ALLOWED_IN_FROM.LATERAL_WITH_${key}`, `${key} cannot follow LATERAL VIEW.`);
}
