import assert from 'node:assert/strict';
import { test } from 'node:test';
import { mutations, SAMPLES, survives } from './mutations.ts';

test('the samples that are mutated are valid', () => {
  for (const sample of SAMPLES) assert.ok(survives(sample), sample);
});

test('damaged statements give a result or a SparkError', () => {
  let [tried, valid] = [0, 0];
  for (const text of mutations(1)) {
    if (survives(text)) valid++;
    if (++tried === 3000) break;
  }
  assert.ok(valid > 100 && valid < 2900, `${valid} of ${tried} were valid`);
});
