/** Sampling, written as a filter on a random number. */
import { SparkError } from '../../core/errors.ts';
import { BIGINT, DOUBLE, INT } from '../../core/types.ts';
import { constant } from '../../functions/constant.ts';
import { resolveFunction } from '../../functions/resolve.ts';
import type { GeneratorCall, Typed } from '../../functions/typed.ts';
import type { Sample } from '../../plan/plan.ts';
import { asColumns, filter } from '../build.ts';
import type { Context } from '../context.ts';
import { type Frame, withRows } from '../frame.ts';
import { generate, generatedColumns } from './generate.ts';

const ROUNDING = 1e-6;

/** The Poisson distribution's cumulative probabilities, as far as a double tells them from 1. */
function poissonSteps(mean: number): number[] {
  const steps: number[] = [];
  let logChance = -mean;
  for (let total = 0, count = 1; count <= mean || Math.exp(logChance) > Number.EPSILON; count++) {
    total += Math.exp(logChance);
    steps.push(total);
    logChance += Math.log(mean / count);
  }
  return steps;
}

export function resolveSample({ lower, upper, withReplacement, seed }: Sample, input: Frame, { env }: Context): Frame {
  const fraction = upper - lower;
  if (!(fraction >= -ROUNDING) || (!withReplacement && fraction > 1 + ROUNDING)) {
    const range = withReplacement ? 'at least 0' : 'between 0 and 1';
    throw new SparkError('INVALID_PARAMETER_VALUE', `The fraction of a sample must be ${range}, but is ${fraction}.`);
  }
  const fn = (name: string, ...args: Typed[]): Typed => resolveFunction(name, args, env);
  const { plan, output } = asColumns(input.plan, [fn('rand', ...(seed === undefined ? [] : [constant(seed, BIGINT)]))]);
  const below = (bound: number): Typed => fn('<', output[0], constant(bound, DOUBLE));
  if (!withReplacement) return withRows(input, filter(plan, fn('and', fn('not', below(lower)), below(upper))));
  const steps = poissonSteps(fraction);
  const copies = fn(
    'when',
    ...steps.flatMap((step, count) => [below(step), constant(count, INT)]),
    constant(steps.length, INT),
  );
  const generator = fn('explode', fn('array_repeat', constant(0, INT), copies)) as GeneratorCall;
  return withRows(input, generate(plan, generator, generatedColumns(generator, [])));
}
