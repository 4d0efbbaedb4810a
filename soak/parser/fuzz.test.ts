import assert from 'node:assert/strict';
import { test } from 'node:test';
import { mutations, survives } from '../../test/parser/mutations.ts';

const SECONDS = Number(process.env.SOAK_SECONDS ?? 600);
const SEED = Number(process.env.SOAK_SEED ?? 2);

test('the parser neither crashes nor stalls on damaged statements', (context) => {
  const end = Date.now() + SECONDS * 1000;
  let tried = 0;
  for (const text of mutations(SEED)) {
    const before = process.cpuUsage();
    survives(text);
    assert.ok(process.cpuUsage(before).user < 5e6, `Stalled on ${JSON.stringify(text.slice(0, 2000))}`);
    tried++;
    if (Date.now() > end) break;
  }
  context.diagnostic(`${tried} statements from the seed ${SEED}`);
});
