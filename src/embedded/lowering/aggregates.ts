/** GROUP BY and window functions. DuckDB's own aggregates go in one SELECT, and what Spark makes of them in the next. */
import type { Aggregate, Binding, GroupingSets, Window } from '../../analyzer/logical.ts';
import { isDatetime, isFloating } from '../../core/type-traits.ts';
import { direction } from '../../functions/aggregates/within-group.ts';
import type { SortKey } from '../../functions/call.ts';
import { sqlField, sqlLiteral } from '../../functions/sql/dialect.ts';
import { type AggregateEmitter, type Emitter, Operand } from '../../functions/sql/emitter.ts';
import { orderKey } from '../../functions/sql/ordering.ts';
import type { AggregateCall, Typed, WindowCall } from '../../functions/typed.ts';
import type { FrameBound } from '../../plan/expression.ts';
import { columnName, Select } from './select.ts';
import type { Writer } from './writer.ts';

/** The calls of DuckDB's aggregates in one SELECT, each once. */
class Calls {
  readonly #names = new Map<string, string>();
  readonly #writer: Writer;

  constructor(writer: Writer) {
    this.#writer = writer;
  }

  get items(): string[] {
    return [...this.#names].map(([sql, name]) => `${sql} AS ${name}`);
  }

  /** The SQL that finishes `call`, for the SELECT above. */
  add(call: AggregateCall, args: readonly Typed[], around: Emitter, over = ''): Operand {
    const emit = around.at(call);
    const operands = args.map((arg) => emit.lower(arg));
    const userFilter = call.filtered ? operands.pop() : undefined;
    const aggregate: AggregateEmitter['aggregate'] = (
      name,
      values,
      { filter, orderBy, distinct = call.distinct, ignoreNulls } = {},
    ) => {
      const inside = [
        distinct && values.length > 0 && 'DISTINCT',
        values.join(', '),
        orderBy && `ORDER BY ${orderBy}`,
        ignoreNulls && 'IGNORE NULLS',
      ];
      const conditions = [userFilter, filter && `(${filter})`].filter(Boolean).join(' AND ');
      const sql = `${name}(${inside.filter(Boolean).join(' ')})${conditions && ` FILTER (WHERE ${conditions})`}${over}`;
      if (!this.#names.has(sql)) this.#names.set(sql, this.#writer.name('a'));
      return this.#names.get(sql)!;
    };
    const tools: AggregateEmitter = Object.assign(Object.create(emit), { aggregate, windowed: over !== '' });
    return new Operand(call.sql(operands, tools), call.type, { nullable: call.nullable });
  }
}

/** Adding zero turns -0.0 into 0.0, which is how Spark shows the group that has both. */
function keySql({ value }: Binding, emit: Emitter): string {
  const key = emit.lower(value);
  return isFloating(value.type) ? `(${key} + ${emit.literal(0, value.type)})` : key.sql;
}

/** GROUP BY may list a key that no set has. It is null in every row. */
function isGrouped({ sets }: GroupingSets, key: number): boolean {
  return sets.some((set) => set.includes(key));
}

function groupingClause({ keys, grouping }: Aggregate): string {
  if (!grouping) return keys.length > 0 ? `GROUP BY ${keys.map((_, i) => i + 1).join(', ')}` : '';
  const sets = grouping.sets.map((set) => `(${set.map((i) => `k${i}`).join(', ')})`);
  // With no rows, Spark gives no row even for the empty set.
  return `GROUP BY GROUPING SETS (${sets.join(', ')}) HAVING count(*) > 0`;
}

export function lowerAggregate(node: Aggregate, input: Select, writer: Writer): Select {
  const { usage } = writer;
  const needed = node.calls.filter(({ attribute }) => usage.isNeededAbove(node, attribute.id));
  // DuckDB would give an aggregate of an outer column to the outer query, so that column must become the subquery's own.
  let rows = writer.readyFor(
    input.orderBy || writer.correlated ? writer.nest(input, node) : input,
    node,
    [...node.keys, ...needed].map(({ value }) => value),
  );
  let keys = node.keys.map((key) => keySql(key, writer.emitter(rows)));
  const { grouping } = node;
  if (grouping) {
    rows = rows.nest(
      (id) => usage.isNeededAt(node, id),
      keys.map((key, i) => `${key} AS k${i}`),
    );
    keys = node.keys.map(({ value }, i) => (isGrouped(grouping, i) ? `k${i}` : sqlLiteral(null, value.type)));
  }
  const calls = new Calls(writer);
  const results = needed.map(({ value }) => calls.add(value, value.args, writer.emitter(rows)));
  const items = [...keys.map((key, i) => `${key} AS ${columnName(node.keys[i].attribute)}`), ...calls.items];
  const columns = node.keys.map(({ attribute }) => attribute);
  if (grouping && usage.isNeededAbove(node, grouping.id.id)) {
    const bits = keys.map(
      (key, i) => `${isGrouped(grouping, i) ? `GROUPING(${key})` : 1} * ${2n ** BigInt(keys.length - 1 - i)}`,
    );
    items.push(`CAST(${bits.join(' + ') || 0} AS BIGINT) AS ${columnName(grouping.id)}`);
    columns.push(grouping.id);
  }
  const groups = new Select(`(${rows.text(items.length > 0 ? items : ['count(*)'], groupingClause(node))})`, columns);
  for (const [i, { attribute }] of needed.entries()) groups.columns.set(attribute.id, results[i]);
  return groups;
}

export function sortSql(key: Operand, order: Omit<SortKey, 'value'>, emit: Emitter): string {
  return `${orderKey(key.sql, key.type, emit)} ${direction(order)}`;
}

function offsetSql(offset: Operand, key: Operand): string {
  if (offset.type.kind === 'interval') {
    const [months, days, micros] = [0, 1, 2].map((i) => sqlField(offset.sql, i));
    return `(to_months(${months}) + to_days(${days}) + to_microseconds(${micros}))`;
  }
  if (key.type.kind === 'date' && offset.type.kind !== 'dayTime')
    return `${offset.type.kind === 'yearMonth' ? 'to_months' : 'to_days'}(CAST(${offset} AS INTEGER))`;
  if (!isDatetime(key.type)) return offset.sql;
  return `${offset.type.kind === 'yearMonth' ? 'to_months' : 'to_microseconds'}(${offset})`;
}

const BOUNDS: Readonly<Record<FrameBound['kind'], string>> = {
  unboundedPreceding: 'UNBOUNDED PRECEDING',
  preceding: 'PRECEDING',
  currentRow: 'CURRENT ROW',
  following: 'FOLLOWING',
  unboundedFollowing: 'UNBOUNDED FOLLOWING',
};

function overClause(node: WindowCall, emit: Emitter): string {
  const operands = node.args.slice(node.call.args.length).map((arg) => emit.lower(arg));
  const partition = operands.splice(0, node.partitionKeys);
  const keys = operands.splice(0, node.order.length);
  const { frame } = node;
  const ranged = frame?.unit === 'range' && operands.length > 0;
  // A key near the end of its type must not overflow when the offset is added.
  const widened = (key: Operand): Operand =>
    ranged && /int$/.test(key.type.kind) ? new Operand(`CAST(${key} AS HUGEINT)`, key.type) : key;
  const bound = (side: FrameBound): string => {
    const offset = 'offset' in side ? operands.shift()! : undefined;
    return `${offset ? `${ranged ? offsetSql(offset, keys[0]) : offset} ` : ''}${BOUNDS[side.kind]}`;
  };
  const whole = frame?.lower.kind === 'unboundedPreceding' && frame.upper.kind === 'unboundedFollowing';
  const clauses = [
    partition.length > 0 && `PARTITION BY ${partition.join(', ')}`,
    keys.length > 0 && `ORDER BY ${keys.map((key, i) => sortSql(widened(key), node.order[i], emit)).join(', ')}`,
    frame && `${whole ? 'ROWS' : frame.unit.toUpperCase()} BETWEEN ${bound(frame.lower)} AND ${bound(frame.upper)}`,
  ];
  return ` OVER (${clauses.filter(Boolean).join(' ')})`;
}

export function lowerWindow(node: Window, input: Select, writer: Writer): Select {
  const needed = node.bindings.filter(({ attribute }) => writer.usage.isNeededAbove(node, attribute.id));
  if (needed.length === 0) return input;
  const rows = writer.nest(input, node);
  const emit = writer.emitter(rows);
  const calls = new Calls(writer);
  const results = needed.map(({ value }) =>
    calls.add(value.call, value.args.slice(0, value.call.args.length), emit.at(value), overClause(value, emit)),
  );
  const windowed = rows.nest((id) => writer.usage.isNeededAbove(node, id), calls.items);
  for (const [i, { attribute }] of needed.entries()) windowed.columns.set(attribute.id, results[i]);
  return windowed;
}
