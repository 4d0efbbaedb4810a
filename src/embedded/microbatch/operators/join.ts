/** A join of two streams. Each side keeps its rows for as long as the other may still bring a match. */
import { asColumns } from '../../../analyzer/build.ts';
import type { Join, Logical } from '../../../analyzer/logical.ts';
import { BIGINT, BOOLEAN, TIMESTAMP } from '../../../core/types.ts';
import { constant } from '../../../functions/constant.ts';
import { resolveFunction } from '../../../functions/resolve.ts';
import { fieldName, sqlLiteral } from '../../../functions/sql/dialect.ts';
import { type Attribute, attribute, type Typed } from '../../../functions/typed.ts';
import type { StateTable } from '../state/table.ts';
import { type Step, scanOf } from '../step.ts';
import { unsupported } from '../stream-relation.ts';
import { conjuncts, type Expiry, equalKeys, expiryOf, readsOnly, type Side } from './join-bounds.ts';
import {
  type Compilation,
  checkSettled,
  columnReachedBy,
  eventTimeAmong,
  fieldList,
  reachedBy,
  report,
  type Stream,
  slowest,
  watermarksOf,
} from './stream.ts';

/** One side's state: its columns, then the time by which a row expires, and whether it can match at all. */
class JoinSide {
  readonly columns: readonly Attribute[];
  readonly expiry?: Expiry;
  readonly id = attribute('id', BIGINT, false);
  readonly rowsOf: (step: Step) => StateTable;
  /** For an outer side, the ids of the rows that have found a match. */
  readonly matchedOf?: (step: Step) => StateTable;
  readonly #input: Stream;
  readonly #time: number;
  readonly #extras: readonly Typed[];

  constructor(node: Join, input: Stream, [own, other]: readonly Side[], isOuter: boolean, compilation: Compilation) {
    checkSettled(input, compilation);
    this.columns = own.columns;
    this.expiry = expiryOf(node.condition, own, other);
    this.#input = input;
    this.#time = eventTimeAmong(own.columns, own.eventTimes);
    const canMatch = conjuncts(node.condition)
      .filter((part) => readsOnly(part, own))
      .reduce((a, b) => resolveFunction('and', [a, b], compilation.env), constant(true, BOOLEAN));
    this.#extras = [this.expiry?.time ?? constant(null, TIMESTAMP), canMatch];
    this.rowsOf = compilation.state(
      `${node.type} join of [${own.columns.map(compilation.describe).join(', ')}]`,
      [...own.columns, ...this.#extras].map(({ type }) => type),
    );
    if (isOuter) this.matchedOf = compilation.state('matches', [BIGINT]);
  }

  /** Adds the batch's rows to the state, and gives how many were late. */
  async receive(step: Step, rows: Logical, lateMs: number): Promise<number> {
    const { table, count } = await step.store(asColumns(rows, [...this.columns, ...this.#extras]));
    const isLate = columnReachedBy(lateMs, this.columns, this.#time);
    return count - (await this.rowsOf(step).add(`SELECT * FROM ${table} WHERE NOT ${isLate}`));
  }

  run(step: Step): Promise<Logical> {
    return this.#input.run(step);
  }

  scan(from: string): Logical {
    return scanOf(from, [...this.columns, ...this.#extras.map(({ type }) => attribute('', type, true)), this.id]);
  }

  /** SQL for whether a row of state can find no further match. */
  isSpent(evictionMs: number): string {
    const [time, canMatch] = [0, 1].map((i) => fieldName(this.columns.length + i));
    const expired = this.expiry ? reachedBy(evictionMs + this.expiry.shiftMs, time, this.expiry.time.type) : 'false';
    return `(${expired} OR ${canMatch} IS NOT TRUE)`;
  }

  /** Notes the matches, and gives a FROM clause of the spent rows that never had one. */
  async unmatched(step: Step, matchedIds: string, evictionMs: number): Promise<string> {
    const [rows, matched] = [this.rowsOf(step), this.matchedOf!(step)];
    await matched.add(`${matchedIds} EXCEPT SELECT f0 FROM ${matched.name}`);
    return `${rows.where(this.isSpent(evictionMs))} s ANTI JOIN ${matched.name} m ON m.f0 = s.${rows.id}`;
  }

  async evict(step: Step, condition: string): Promise<number> {
    const rows = this.rowsOf(step);
    const removed = await rows.remove(condition);
    if (removed > 0) await this.matchedOf?.(step).remove(`s.f0 NOT IN (SELECT ${rows.id} FROM ${rows.name})`);
    return removed;
  }
}

function check(node: Join, [left, right]: readonly Side[], { mode }: Compilation): void {
  if (mode !== 'append') throw unsupported(`Two streams can be joined in append mode only, not in ${mode} mode.`);
  if (node.type === 'anti') throw unsupported('An anti join cannot have a stream on its right.');
  if (node.lateral || equalKeys(node.condition, left, right).length === 0)
    throw unsupported('A join of two streams needs an equality between their columns.');
  const [leftExpires, rightExpires] = [expiryOf(node.condition, left, right), expiryOf(node.condition, right, left)];
  const bounded = { left: leftExpires, semi: leftExpires, right: rightExpires, full: leftExpires ?? rightExpires };
  if (node.type === 'inner' || node.type === 'cross' || bounded[node.type]) return;
  throw unsupported(
    `A ${node.type} join of two streams must know when a row can no longer match. Join on a time that has a watermark, or give both sides one and bound the range between their times.`,
  );
}

export function joinStreams(node: Join, inputs: readonly Stream[], compilation: Compilation): Stream {
  const described = [node.left, node.right].map((plan, i) => ({
    columns: compilation.columnsOf(plan),
    eventTimes: inputs[i].eventTimes,
  }));
  check(node, described, compilation);
  const left = new JoinSide(node, inputs[0], described, ['left', 'full'].includes(node.type), compilation);
  const right = new JoinSide(
    node,
    inputs[1],
    described.toReversed(),
    ['right', 'full'].includes(node.type),
    compilation,
  );
  const sides = [left, right];
  if (left.expiry || right.expiry) compilation.expiresState();
  const incoming = slowest(inputs);
  const lagMs = Math.min(0, ...sides.map(({ expiry }) => expiry?.shiftMs ?? 0));
  const columns = [...left.columns, ...right.columns];
  const [leftId, rightId] = [0, 1].map((i) => fieldName(columns.length + i));

  /** The columns and both ids of each pair that has a new row in it. */
  async function newPairs(step: Step): Promise<string> {
    const pairs = (from: string, to: string): Promise<string> =>
      step.execution.sql({
        plan: { ...node, type: 'inner', left: left.scan(from), right: right.scan(to) },
        output: [...columns, left.id, right.id],
      });
    const [lefts, rights] = sides.map((side) => side.rowsOf(step));
    const terms = [await pairs(lefts.newRows, rights.name), await pairs(lefts.oldRows, rights.newRows)];
    return (await step.store(`(${terms.join(') UNION ALL (')})`)).table;
  }

  async function withUnmatched(step: Step, pairs: string, evictionMs: number): Promise<string> {
    const terms = [`SELECT ${fieldList(columns).join(', ')} FROM ${pairs}`];
    for (const side of sides.filter(({ matchedOf }) => matchedOf)) {
      const from = await side.unmatched(step, `SELECT ${side === left ? leftId : rightId} FROM ${pairs}`, evictionMs);
      const values = sides.flatMap((one) =>
        one === side ? fieldList(one.columns, 's') : one.columns.map(({ type }) => sqlLiteral(null, type)),
      );
      terms.push(`SELECT ${values.join(', ')} FROM ${from}`);
    }
    return `(${terms.join(' UNION ALL ')})`;
  }

  return {
    eventTimes: new Map(inputs.flatMap(({ eventTimes }) => [...eventTimes])),
    aggregated: inputs.some(({ aggregated }) => aggregated),
    watermark(global) {
      const mark = incoming(global);
      return mark === undefined ? undefined : mark + lagMs;
    },
    async run(step) {
      const arrived = [await left.run(step), await right.run(step)];
      const progress = report(step, 'symmetricHashJoin');
      const { late, eviction } = watermarksOf({ watermark: incoming }, step);
      const size = (): number => left.rowsOf(step).size + right.rowsOf(step).size;
      const before = size();
      for (const [i, side] of sides.entries())
        progress.numRowsDroppedByWatermark += await side.receive(step, arrived[i], late);
      progress.numRowsUpdated = size() - before;
      const pairs = await newPairs(step);
      // A semi join gives a left row at its first match, and is then done with it.
      const isGiven =
        node.type === 'semi' ? `${left.rowsOf(step).id} IN (SELECT p.${leftId} FROM ${pairs} p)` : 'false';
      step.evictions.push(async () => {
        progress.numRowsRemoved += await left.evict(step, `${left.isSpent(eviction)} OR ${isGiven}`);
        progress.numRowsRemoved += await right.evict(step, right.isSpent(eviction));
        progress.numRowsTotal = size();
      });
      if (node.type === 'semi') return scanOf(left.rowsOf(step).where(isGiven), left.columns);
      const nullable = columns.map((column) => ({ ...column, nullable: true }));
      return scanOf(await withUnmatched(step, pairs, eviction), nullable);
    },
  };
}
