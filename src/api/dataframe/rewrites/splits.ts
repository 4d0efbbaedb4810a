import { isOrderable } from '../../../core/type-traits.ts';
import { sortOrder } from '../../../plan/build.ts';
import type { Plan } from '../../../plan/plan.ts';
import { byPosition, type Probe } from './probe.ts';

/** Each split draws the same random numbers, so the splits are disjoint only if the rows come in the same order. */
export async function inStableOrder(probe: Probe, input: Plan): Promise<Plan> {
  const { plan, fields, columns, restore } = await byPosition(probe, input);
  const order = columns.filter((_, index) => isOrderable(fields[index].dataType)).map((key) => sortOrder(key));
  return order.length > 0 ? restore({ kind: 'sort', input: plan, order, global: false }) : input;
}

/** Samples whose ranges tile the interval from 0 to 1 in proportion to the weights. */
export function splitsOf(ordered: Plan, weights: readonly number[], seed: bigint): Plan[] {
  const bounds = [0];
  for (const weight of weights) bounds.push(bounds.at(-1)! + weight);
  const total = bounds.at(-1)!;
  return weights.map((_, index) => ({
    kind: 'sample',
    input: ordered,
    lower: bounds[index] / total,
    upper: bounds[index + 1] / total,
    withReplacement: false,
    seed,
  }));
}
