import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { settle } from '../../../src/api/session/settle.ts';
import type { Plan } from '../../../src/plan/plan.ts';

const leaf: Plan = { kind: 'oneRow' };
const above = (input: Plan): Plan => ({ kind: 'distinct', input });

test('a plan with nothing deferred is itself', async () => {
  const plan = above(above(leaf));
  assert.equal(await settle(plan), plan);
});

test('each deferred node loads once, and each node always settles to one object', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(fc.boolean(), fc.nat(), fc.nat()), { minLength: 1 }), async (steps) => {
      const plans: Plan[] = [leaf];
      let loads = 0;
      for (const [deferred, a, b] of steps) {
        const step: Plan = {
          kind: 'join',
          type: 'cross',
          left: plans[a % plans.length],
          right: plans[b % plans.length],
        };
        plans.push(deferred ? { kind: 'deferred', load: async () => (++loads ? step : leaf) } : step);
      }
      const [first, second] = await Promise.all(
        [plans, plans.toReversed()].map((all) => Promise.all(all.map((plan) => settle(plan)))),
      );
      assert.equal(loads, steps.filter(([deferred]) => deferred).length);
      assert.ok(first.every((plan, index) => plan === second.at(-1 - index)));
      assert.ok(
        first.slice(1).every((plan) => plan.kind === 'join' && first.includes(plan.left) && first.includes(plan.right)),
      );
    }),
    { seed: 1 },
  );
});

test('a chain of twenty thousand steps, each of which needs the one before, settles', async () => {
  let plan = leaf;
  for (let step = 0; step < 20_000; step++) {
    const input = plan;
    plan = step % 2 ? above(input) : { kind: 'deferred', load: async () => above(await settle(input)) };
  }
  let depth = 0;
  for (let node = await settle(plan); node.kind === 'distinct'; node = node.input) depth++;
  assert.equal(depth, 20_000);
});

test('a load that failed is tried again', async () => {
  let tries = 0;
  const plan: Plan = {
    kind: 'deferred',
    load: async () => (++tries === 1 ? Promise.reject(new Error('not yet')) : leaf),
  };
  await assert.rejects(settle(plan), /not yet/);
  assert.equal(await settle(plan), leaf);
});
