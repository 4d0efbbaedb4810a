/**
 * pandas' `merge_asof`. The rows of both sides are put into one sequence, ordered by time within each key, and a window
 * carries the latest right row along. That is one sort, where a join on an inequality would be quadratic.
 */
import { asNullable } from '../../../core/type-traits.ts';
import { BIGINT, BOOLEAN, type StructField } from '../../../core/types.ts';
import { alias, call, column, literal, sortOrder } from '../../../plan/build.ts';
import type { Expression } from '../../../plan/expression.ts';
import type { Plan } from '../../../plan/plan.ts';
import { named } from '../column.ts';
import { fieldsOf, filter, type Probe, project, STAR, sameName, text } from './probe.ts';

export interface AsOfSide {
  readonly plan: Plan;
  readonly on: string;
  readonly by: readonly string[];
  /** Ends the name of a column that the other side has too. */
  readonly suffix: string;
}

export interface AsOf {
  readonly direction: 'backward' | 'forward' | 'nearest';
  readonly tolerance?: Expression;
  readonly allowExactMatches: boolean;
  readonly how: 'left' | 'inner';
}

const TIME = column('time');
const IS_LEFT = column('is_left');
const MATCH = column('match');

function field(row: Expression, name: string): Expression {
  return { kind: 'extract', child: row, key: text(name) };
}

function numbered(prefix: string, items: readonly unknown[]): string[] {
  return items.map((_, index) => `${prefix}${index}`);
}

function withColumn(input: Plan, name: string, value: Expression): Plan {
  return { kind: 'withColumns', input, columns: [{ name, value }] };
}

/** The side's time, its keys, and then its own columns under names that are free of clashes. */
function spread(side: AsOfSide, own: readonly string[]): Plan {
  const input = project(side.plan, [named(side.on), ...side.by.map((name) => named(name)), STAR]);
  return { kind: 'nameColumns', input, names: ['time', ...numbered('key', side.by), ...own] };
}

/** Of right rows with one time, pandas takes the last when it looks back and the first when it looks forward. */
function nearestBefore(keys: readonly Expression[], backward: boolean, exact: boolean): Expression {
  const orderBy = [sortOrder(TIME, !backward), sortOrder(IS_LEFT, !exact), sortOrder(column('position'), !backward)];
  const frame = { unit: 'rows', lower: { kind: 'unboundedPreceding' }, upper: { kind: 'currentRow' } } as const;
  return {
    kind: 'over',
    child: call('last', column('row'), literal(true, BOOLEAN)),
    spec: { partitionBy: keys, orderBy, frame },
  };
}

function bestMatch({ direction, tolerance }: AsOf): Expression {
  const candidate = (name: string, test: string, shift: string): Expression => {
    const near = tolerance
      ? call(test, field(column(name), 'time'), call(shift, TIME, tolerance))
      : call('isnotnull', TIME);
    return call('when', near, column(name));
  };
  const [before, after] = [candidate('backward', '>=', '-'), candidate('forward', '<=', '+')];
  if (direction !== 'nearest') return direction === 'backward' ? before : after;
  const afterIsCloser = call('<', call('-', field(after, 'time'), TIME), call('-', TIME, field(before, 'time')));
  return call('when', afterIsCloser, after, call('coalesce', before, after));
}

/** The left columns, then the right ones but for the keys and the time where they repeat a left name. */
function outputOf(
  probe: Probe,
  left: AsOfSide,
  right: AsOfSide,
  fields: readonly (readonly StructField[])[],
): Expression[] {
  const [leftNames, rightNames] = fields.map((side) => side.map(({ name }) => name));
  const has = (names: readonly string[], name: string): boolean => names.some((other) => sameName(probe, name, other));
  const leftKeys = [left.on, ...left.by];
  const shared = [right.on, ...right.by].filter((name, index) => sameName(probe, name, leftKeys[index]));
  const kept = rightNames.filter((name) => !has(shared, name));
  return [
    ...leftNames.map((name, at) => alias(column(`left${at}`), has(kept, name) ? name + left.suffix : name)),
    ...rightNames.flatMap((name, at) =>
      has(kept, name) ? alias(field(MATCH, `right${at}`), has(leftNames, name) ? name + right.suffix : name) : [],
    ),
  ];
}

export async function asOfJoin(probe: Probe, left: AsOfSide, right: AsOfSide, asOf: AsOf): Promise<Plan> {
  const fields = [(await probe.analyze(left.plan)).fields, (await probe.analyze(right.plan)).fields];
  const keys = numbered('key', left.by).map((name) => column(name));
  const [leftNames, rightNames] = [numbered('left', fields[0]), numbered('right', fields[1])];

  const matchable = [TIME, ...keys].map((key) => call('isnotnull', key)).reduce((all, next) => call('and', all, next));
  const rightRows = filter(spread(right, rightNames), matchable);
  const row = call('struct', TIME, ...rightNames.map((name) => column(name)));
  const [{ dataType: rowType }] = await fieldsOf(probe, rightRows, [row]);
  const sequence: Plan = {
    kind: 'setOperation',
    operator: 'union',
    all: true,
    left: project(spread(left, leftNames), [
      STAR,
      alias(literal(true, BOOLEAN), 'is_left'),
      alias(literal(0n, BIGINT), 'position'),
      alias(literal(null, asNullable(rowType)), 'row'),
    ]),
    right: project(rightRows, [
      TIME,
      ...keys,
      ...fields[0].map(({ dataType }) => literal(null, dataType)),
      literal(false, BOOLEAN),
      call('monotonically_increasing_id'),
      row,
    ]),
  };

  const directions = asOf.direction === 'nearest' ? ['backward', 'forward'] : [asOf.direction];
  const candidates = directions.map((name) =>
    alias(nearestBefore(keys, name === 'backward', asOf.allowExactMatches), name),
  );
  const matched = withColumn(filter(project(sequence, [STAR, ...candidates]), IS_LEFT), 'match', bestMatch(asOf));
  const rows = asOf.how === 'inner' ? filter(matched, call('isnotnull', MATCH)) : matched;
  return project(rows, outputOf(probe, left, right, fields));
}
