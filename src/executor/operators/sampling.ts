import { SparkError } from '../../core/errors.ts';
import { discardAccumulatorUpdates } from '../accumulator.ts';
import { chunksOf, consume, type Flow, flowOf, pushPairs, withStep } from '../flow.ts';
import { KeyTable } from '../keys/table.ts';
import { checkedPair, preview } from '../pairs.ts';
import { poisson, seededRandom } from '../random.ts';
import type { Call } from './call.ts';

export interface Draw {
  readonly seed: number;
  readonly withReplacement: boolean;
}

function drawn(call: Call<unknown, Draw>, fractionOf: (record: unknown) => number, lower = 0): Flow {
  const random = seededRandom(call.options.seed, call.partition);
  if (call.options.withReplacement) {
    const copies = (record: unknown): unknown[] => new Array(poisson(fractionOf(record), random)).fill(record);
    return withStep(call.inputs[0], { kind: 'flatMap', fn: copies });
  }
  const isKept = (record: unknown): boolean => {
    const draw = random();
    return draw >= lower && draw < fractionOf(record);
  };
  return withStep(call.inputs[0], { kind: 'filter', fn: isKept });
}

/** Keeps the records whose random number falls from `lower` up to `upper`. */
export function sample(call: Call<undefined, Draw & { lower: number; upper: number }>): Flow {
  return drawn(call, () => call.options.upper, call.options.lower);
}

export function sampleByKey(call: Call<readonly (readonly [unknown, number])[], Draw>): Flow {
  const table = new KeyTable();
  const fractions: number[] = [];
  for (const [key, fraction] of call.code) fractions[table.positionOf(key, true)] = fraction;
  return drawn(call, (record) => {
    const [key] = checkedPair(record);
    const position = table.positionOf(key, false);
    if (position >= 0) return fractions[position];
    throw new SparkError('INVALID_PARAMETER_VALUE', `sampleByKey has no fraction for the key ${preview(key)}.`);
  });
}

/** Leaves `[number of records, some of their keys]`, from which the bounds of a range partitioner are chosen. */
export async function sampleKeys({
  inputs: [input],
  partition,
  options: size,
}: Call<undefined, number>): Promise<Flow> {
  // Sampling commutes with functions that give one record for one, so the last of them run on the sample alone.
  const steps = input.steps ?? [];
  const cut = steps.findLastIndex(({ kind }) => kind === 'filter' || kind.startsWith('flatMap')) + 1;
  const random = seededRandom(0, partition);
  const reservoir: unknown[] = [];
  let seen = 0;
  // Li's algorithm L draws the gap to the next record that enters the reservoir.
  let weight = 1;
  let next = 0;
  await consume(chunksOf({ chunks: input.chunks, steps: steps.slice(0, cut) }), (chunk) => {
    while (next < seen + chunk.length) {
      reservoir[reservoir.length < size ? reservoir.length : Math.floor(random() * size)] = chunk[next++ - seen];
      if (reservoir.length < size) continue;
      weight *= (1 - random()) ** (1 / size);
      next += Math.floor(Math.log(1 - random()) / Math.log(1 - weight));
    }
    seen += chunk.length;
  });
  const keys: unknown[] = [];
  await pushPairs({ chunks: [reservoir], steps: steps.slice(cut) }, { add: (key) => keys.push(key) });
  // The sort computes these records again, and only that run counts.
  discardAccumulatorUpdates();
  return flowOf([seen, keys]);
}
