/** A streaming aggregate: each batch's groups are merged with those that the state has under the same keys. */
import type { Aggregate } from '../../../analyzer/logical.ts';
import { fieldName, sqlField, sqlStruct } from '../../../functions/sql/dialect.ts';
import type { Attribute } from '../../../functions/typed.ts';
import { unsupported } from '../stream-relation.ts';
import { Groups } from './groups.ts';
import {
  type Compilation,
  checkSettled,
  columnReachedBy,
  delayOf,
  eventTimeAmong,
  fieldList,
  report,
  type Stream,
  sameKeys,
  watermarksOf,
  wrongMode,
} from './stream.ts';

/** Above the id of every row of state. */
const YOUNGEST = 2n ** 62n;

/** Gives each row the bounds of the whole session that its own window belongs to, and its start as its age. */
function joinSessions(rows: string, groups: Groups, session: number): string {
  const others = fieldList(groups.keys).filter((_, i) => i !== session);
  const [start, end] = [0, 1].map((side) => sqlField(fieldName(session), side));
  const inOrder = `PARTITION BY ${others.join(', ')} ORDER BY ${start}`;
  const reach = `max(${end}) OVER (${inOrder} ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)`;
  const opened = `SELECT *, CASE WHEN ${reach} >= ${start} THEN NULL ELSE ${start} END AS opened FROM ${rows}`;
  const started = `SELECT *, max(opened) OVER (${inOrder}) AS started FROM (${opened})`;
  const bounds = sqlStruct(['started', `max(${end}) OVER (PARTITION BY ${others.join(', ')}, started)`]);
  const columns = fieldList(groups.columns).map((name, i) => (i === session ? `${bounds} AS ${name}` : name));
  return `(SELECT ${columns.join(', ')}, epoch_us(${start}) AS ${fieldName(columns.length)} FROM (${started}))`;
}

function check(node: Aggregate, time: number, isSession: boolean, { mode }: Compilation): void {
  if (node.calls.some(({ value }) => value.distinct))
    throw unsupported('A stream cannot have a DISTINCT aggregate. Use approx_count_distinct, or dropDuplicates first.');
  if (mode === 'append' && time < 0)
    throw wrongMode(mode, 'gives a group once it is final, so an aggregate must group by a time that has a watermark.');
  if (isSession && mode === 'update')
    throw wrongMode(mode, 'cannot tell of sessions, which merge. Use append or complete.');
  if (isSession && node.keys.length === 1) throw unsupported('A stream needs a grouping key beside session_window.');
}

/** `sessions` are the columns that hold each row's own session window. */
export function aggregate(
  node: Aggregate,
  input: Stream,
  sessions: ReadonlySet<number>,
  compilation: Compilation,
): Stream {
  const { mode, describe } = compilation;
  const needed = new Set(compilation.columnsOf(node).map(({ id }) => id));
  const calls = node.calls.filter((call) => needed.has(call.attribute.id));
  const groups = new Groups(node, calls, compilation.env);
  const eventTimes = new Map(
    node.keys.flatMap(({ attribute, value }) => {
      const delay = delayOf(value, input.eventTimes);
      return delay === undefined ? [] : [[attribute.id, delay] as const];
    }),
  );
  const time = eventTimeAmong(groups.keys, eventTimes);
  const session = groups.keys.findIndex(({ id }: Attribute) => sessions.has(id));
  checkSettled(input, compilation);
  check(node, time, session >= 0, compilation);
  if (mode !== 'complete') compilation.expiresState();
  const [keyTexts, callTexts] = [node.keys, calls].map((bindings) => bindings.map(({ value }) => describe(value)));
  const stateOf = compilation.state(
    `aggregate [${callTexts.join(', ')}] by [${keyTexts.join(', ')}]${node.grouping ? JSON.stringify(node.grouping.sets) : ''}`,
    groups.columns.map(({ type }) => type),
  );
  const matches = sameKeys(groups.keys.flatMap((_, i) => (i === session ? [] : [[i, i] as const])));

  return {
    eventTimes,
    aggregated: true,
    watermark: input.watermark,
    async run(step) {
      const arrived = await step.store(groups.of(await input.run(step)));
      const state = stateOf(step);
      const progress = report(step, session < 0 ? 'stateStoreSave' : 'sessionWindowStateStoreSaveExec');
      const { late, eviction } = watermarksOf(input, step);
      if (arrived.count > 0) {
        const isLate = columnReachedBy(late, groups.keys, mode === 'complete' && session < 0 ? -1 : time);
        const fresh = `(SELECT * FROM ${arrived.table} WHERE NOT ${isLate})`;
        const known = `SELECT s.* FROM ${state.name} s SEMI JOIN ${fresh} n ON ${matches}`;
        const both = `(${known} UNION ALL SELECT *, ${YOUNGEST} FROM ${fresh})`;
        const merged = groups.merged(session < 0 ? both : joinSessions(both, groups, session));
        progress.numRowsUpdated = await state.add(await step.execution.sql(merged));
        const taken = session < 0 ? progress.numRowsUpdated : await step.count(`SELECT count(*) FROM ${fresh}`);
        progress.numRowsDroppedByWatermark = arrived.count - taken;
        await state.remove(`s.${state.id} < ${state.firstNew} AND EXISTS (FROM ${fresh} n WHERE ${matches})`);
      }
      const isFinal = columnReachedBy(eviction, groups.keys, time);
      step.evictions.push(async () => {
        if (mode !== 'complete' && time >= 0) progress.numRowsRemoved = await state.remove(isFinal);
        progress.numRowsTotal = state.size;
      });
      return groups.results({ append: state.where(isFinal), update: state.newRows, complete: state.name }[mode]);
    },
  };
}
