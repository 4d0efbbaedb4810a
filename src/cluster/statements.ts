/** SQL statements that are not queries, and what the session must learn again after them. */
import { internalError } from '../core/errors.ts';
import { tokenize } from '../parser/lexer.ts';
import type { Plan, Sql } from '../plan/plan.ts';
import { relation } from '../protocol/messages.ts';
import { commandExecution, execution } from './client/execution.ts';
import type { RemoteSession } from './client/remote-session.ts';
import { outcomeOf, rowsOf } from './client/results.ts';
import { type Encoding, ServerRows } from './encoding.ts';
import { GLOBAL_DATABASE, HIDDEN_PREFIX, type Views } from './views.ts';

/** Scripts and EXECUTE IMMEDIATE may hold any statement. */
const CHANGES_VIEWS = /^(CREATE( OR REPLACE)?( GLOBAL)? TEMP|DROP|ALTER|CACHE|BEGIN|EXECUTE)/;
const CHANGES_SETTINGS = /^(SET|RESET|BEGIN|EXECUTE)\b/;
const LISTED_NAMES: Readonly<Record<string, string>> = { TABLES: 'tableName', TABLE: 'tableName', VIEWS: 'viewName' };

async function refreshViews(session: RemoteSession, views: Views): Promise<void> {
  // This lists the session's own temp views too, with no database.
  const listing = relation({ case: 'sql', value: { query: `SHOW VIEWS IN spark_catalog.${GLOBAL_DATABASE}` } });
  const rows = (await rowsOf(execution(session, { case: 'root', value: listing }, { isQuiet: true }))) as string[][];
  const visible = rows.filter(([, name]) => !name.startsWith(HIDDEN_PREFIX));
  views.reset(visible.map(([database, name]) => (database ? [database, name] : [name])));
}

async function refreshSettings(session: RemoteSession, text: string): Promise<void> {
  const { settings } = session;
  const pairs = await session.config({ case: 'getAll', value: {} });
  const remote = new Map(pairs.map(({ key, value }) => [key, value!]));
  for (const [key, value] of remote) if (settings.has(key) || text.includes(key)) settings.set(key, value);
  for (const [key] of settings.entries()) {
    if (!remote.has(key) && /^spark\.(sql|faisca)\./.test(key)) settings.unset(key);
  }
}

/** Runs the statement once, and gives the plan of its rows. */
export async function runStatement(
  statement: Sql,
  session: RemoteSession,
  views: Views,
  encoding: Encoding,
): Promise<Plan> {
  const words = tokenize(statement.text).map(({ key }) => key);
  const opening = words.slice(0, 6).join(' ');
  const input = await encoding.relation(statement);
  if (CHANGES_VIEWS.test(opening)) await views.retire(statement.text);
  const outcome = await outcomeOf(
    commandExecution(session, { case: 'sqlCommand', value: { input } }, encoding.options),
  );
  if (outcome?.case !== 'sqlCommandResult') throw internalError('Spark gave no result for a statement.');
  if (CHANGES_VIEWS.test(opening)) await refreshViews(session, views);
  if (CHANGES_SETTINGS.test(opening)) await refreshSettings(session, statement.text);
  const rows = new ServerRows(outcome.value.relation!).plan();
  const listed = words[0] === 'SHOW' && LISTED_NAMES[words[1]];
  if (!listed) return rows;
  return {
    kind: 'filter',
    input: rows,
    condition: { kind: 'sqlExpression', text: `!startswith(${listed}, '${HIDDEN_PREFIX}')` },
  };
}
