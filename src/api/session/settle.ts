/** Replaces the `deferred` nodes of a plan by what they load, so that no engine meets one. */
import { SparkError } from '../../core/errors.ts';
import type { Deferred, Plan } from '../../plan/plan.ts';
import { partsOf, withParts } from './plan-parts.ts';

/** Engines cache by node identity, so a node settles to one and the same object, and to itself if nothing changes. */
const settled = new WeakMap<object, object>();
const loads = new WeakMap<Deferred, { readonly plan: Promise<Plan>; readonly signal?: AbortSignal }>();

function isDeferred(node: object): node is Deferred {
  // A record of options or metadata may have any key.
  return (node as Plan).kind === 'deferred' && typeof (node as Deferred).load === 'function';
}

/** The loaded plan takes the deferred node's place as a frame's root, without hiding a frame that it already is. */
function inPlaceOf({ planId, origin }: Deferred, plan: Plan): Plan {
  if (planId === undefined) return plan;
  if (plan.planId === undefined) return { origin, ...plan, planId };
  return { kind: 'project', input: plan, select: [{ kind: 'star' }], planId, origin };
}

async function load(node: Deferred, signal: AbortSignal | undefined): Promise<Plan> {
  const start: (signal?: AbortSignal) => Promise<Plan> = node.load;
  // A load settles its own input. Yielding first keeps a long chain of them off the call stack.
  await undefined;
  try {
    return inPlaceOf(node, await start(signal));
  } catch (error) {
    loads.delete(node);
    throw error instanceof SparkError ? error.at(node.origin) : error;
  }
}

/** Actions share a load. It runs under the signal of the first, so another starts it again if that one is canceled. */
async function loadOnce(node: Deferred, signal: AbortSignal | undefined): Promise<Plan> {
  const shared = loads.get(node) ?? { plan: load(node, signal), signal };
  loads.set(node, shared);
  try {
    return await shared.plan;
  } catch (error) {
    if (shared.signal?.aborted && !signal?.aborted) return loadOnce(node, signal);
    throw error;
  }
}

/** The plan with no deferred node in it. Each node is visited once in its life, and without recursion. */
export async function settle(plan: Plan, signal?: AbortSignal): Promise<Plan> {
  const pending: object[] = [plan];
  while (pending.length > 0) {
    const node = pending.at(-1)!;
    const parts = settled.has(node) ? [] : isDeferred(node) ? [await loadOnce(node, signal)] : partsOf(node);
    const depth = pending.length;
    for (let index = parts.length - 1; index >= 0; index--) if (!settled.has(parts[index])) pending.push(parts[index]);
    if (pending.length > depth) continue;
    pending.pop();
    if (settled.has(node)) continue;
    const results = parts.map((part) => settled.get(part)!);
    const changed = results.some((result, index) => result !== parts[index]);
    const result = isDeferred(node) ? results[0] : changed ? withParts(node, (part) => settled.get(part)!) : node;
    settled.set(node, result).set(result, result);
  }
  return settled.get(plan) as Plan;
}

/** A step whose plan is on its way. Like any fault of a transformation, a failure is reported by the first action. */
export function stepOf(promised: Promise<Plan | undefined>): Deferred {
  promised.catch(() => {});
  return { kind: 'deferred', load: () => promised as Promise<Plan> };
}
