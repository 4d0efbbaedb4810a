/** The counterparts of PySpark's `applyInPandas`. */
import { callSite, notImplemented, SparkError } from '../../core/errors.ts';
import type { UserFunction } from '../../executor/operators/call.ts';
import type { PartitionResult } from '../../executor/partition.ts';
import type { DataFrame } from '../dataframe/dataframe.ts';
import type { GroupedData } from '../dataframe/grouped-data.ts';
import type { RowOf, Untyped } from '../dataframe/typing/columns.ts';
import type { RowOfSchema } from '../dataframe/typing/schemas.ts';
import type { SchemaLike } from '../session/schemas.ts';
import { mapPlan } from './map-plan.ts';

/** The grouping columns of a group, by name. As in PySpark, they can also be read by position. */
export type GroupKey<Keys> = RowOf<Keys> & Iterable<Untyped> & { readonly [position: number]: Untyped };

type Grouped = Pick<GroupedData, 'frame' | 'grouping'>;

export function applyToGroups<Result>(
  groups: readonly Grouped[],
  f: UserFunction,
  schema: SchemaLike,
): DataFrame<Result> {
  if (groups.some(({ grouping }) => grouping.kind !== 'keys'))
    throw notImplemented('applyInGroups after rollup or cube', callSite());
  const inputs = groups.map(({ frame, grouping }) => ({ plan: frame.plan, keys: grouping.keys }));
  if (inputs.some(({ keys }) => keys.length !== inputs[0].keys.length)) {
    const message = 'Both sides of a cogroup need the same number of grouping columns.';
    throw new SparkError('COGROUP_KEYS_MISMATCH', message, { origin: callSite() });
  }
  return groups[0].frame.derive(mapPlan({ kind: 'groups' }, f, inputs, schema));
}

/** Two grouped frames side by side: `orders.groupBy('id').cogroup(refunds.groupBy('id'))`. */
export class CogroupedData<Left = Untyped, Right = Untyped, Keys = Untyped> {
  readonly #sides: readonly Grouped[];

  /** @internal */
  constructor(left: Grouped, right: Grouped) {
    this.#sides = [left, right];
  }

  /**
   * Calls a function for each key of either side, with that key's rows in both. It gives rows of `schema`.
   *
   * @example
   * cogrouped.applyInGroups((left, right, { id }) => [{ id, open: left.length - right.length }], 'id bigint, open int');
   */
  applyInGroups<const S extends SchemaLike>(
    f: (left: RowOf<Left>[], right: RowOf<Right>[], key: GroupKey<Keys>) => PartitionResult<unknown>,
    schema: S,
  ): DataFrame<RowOfSchema<S>> {
    return applyToGroups(this.#sides, f, schema);
  }
}
