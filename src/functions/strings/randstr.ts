import { randomBytes } from 'node:crypto';
import { SparkError } from '../../core/errors.ts';
import { INT, STRING } from '../../core/types.ts';
import { optional, type Scalar, scalar } from '../definition.ts';
import { SEED, seedOf } from '../math/random.ts';
import { XorShiftRandom } from '../math/random-source.ts';

const ALPHABET = '0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';

function draw(length: number, random: XorShiftRandom): string {
  let text = '';
  while (text.length < length) text += ALPHABET[Math.abs(random.nextInt() % ALPHABET.length)];
  return text;
}

export const randstr = scalar({
  name: 'randstr',
  doc: 'A random string of `length` letters and digits.',
  args: { length: INT, seed: optional(SEED) },
  resolve(args, call): Scalar {
    const length = BigInt((call.constant(args[0]) as number) ?? 0);
    const seed = args[1] && seedOf(args[1], call);
    if (length < 0)
      throw new SparkError('INVALID_PARAMETER_VALUE.LENGTH', `A string cannot have the length ${length}.`);
    return {
      returns: STRING,
      nullable: false,
      volatile: true,
      sql(_, emit) {
        const random = new XorShiftRandom(seed ?? randomBytes(8).readBigInt64LE());
        return emit.js([], STRING, () => draw(Number(length), random), { volatile: true });
      },
    };
  },
});
