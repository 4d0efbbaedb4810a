/** Random numbers. With a seed they are those of Spark's first partition. */
import { SparkError } from '../../core/errors.ts';
import { isFloating, isIntegral } from '../../core/type-traits.ts';
import { BIGINT, type DataType, DOUBLE, INT } from '../../core/types.ts';
import type { Call } from '../call.ts';
import { canUpCast } from '../cast/index.ts';
import { exactly, NUMERIC } from '../coercion/type-class.ts';
import { type Definition, optional, type Scalar, scalar } from '../definition.ts';
import { via } from '../resolve.ts';
import { isFoldable, type Typed } from '../typed.ts';
import { type RandomSource, XorShiftRandom } from './random-source.ts';

export const SEED = exactly([INT, BIGINT]);

const GOLDEN_GAMMA = 0x9e3779b97f4a7c15n;

/** The value of a seed argument. Null counts as zero. Each batch of a stream has another, or all would draw alike. */
export function seedOf(seed: Typed, call: Call): bigint {
  const shift = BigInt(call.env.batchId ?? 0) * GOLDEN_GAMMA;
  if (isFoldable(seed)) return BigInt.asIntN(64, BigInt((call.constant(seed) ?? 0) as number | bigint) + shift);
  throw new SparkError('SEED_EXPRESSION_IS_UNFOLDABLE', `The seed of \`${call.name}\` must be a constant.`);
}

function random(name: string, aliases: string[], doc: string, sql: string, draw: (source: RandomSource) => number) {
  return scalar({
    name,
    aliases,
    doc,
    args: { seed: optional(SEED) },
    resolve: (args, call): Scalar => {
      const seed = args[0] && seedOf(args[0], call);
      return {
        returns: DOUBLE,
        nullable: false,
        volatile: true,
        text: call.text(args, name),
        sql: (_, emit) => {
          if (seed === undefined) return sql;
          const source = new XorShiftRandom(seed);
          return emit.js([], DOUBLE, () => draw(source), { volatile: true });
        },
      };
    },
  });
}

function uniformType(a: DataType, b: DataType): DataType {
  if (isIntegral(a) && isIntegral(b)) return canUpCast(a, b) ? b : a;
  if (isFloating(a) || isFloating(b)) return a.kind === 'double' || !isFloating(b) ? a : b;
  return b.kind === 'decimal' && !(a.kind === 'decimal' && canUpCast(b, a)) ? b : a;
}

export const randomNumbers: readonly Definition[] = [
  random('rand', ['random'], 'A random number from 0 up to but not including 1.', 'random()', (source) =>
    source.nextDouble(),
  ),
  random(
    'randn',
    [],
    'A random number from the standard normal distribution.',
    '(sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random()))',
    (source) => source.nextGaussian(),
  ),
  scalar({
    name: 'uniform',
    doc: 'A random number between the two, which is whole where both are.',
    args: { min: exactly(NUMERIC), max: exactly(NUMERIC), seed: optional(SEED) },
    resolve: (args, call): Scalar => {
      const [min, max, ...seed] = args;
      for (const arg of args) call.constant(arg);
      const [low, high] = [min, max].map((end) => call.cast(end, DOUBLE));
      const drawn = call.fn('+', low, call.fn('*', call.fn('-', high, low), call.fn('rand', ...seed)));
      return { ...via(call.cast(drawn, uniformType(min.type, max.type))), nullable: false };
    },
  }),
];
