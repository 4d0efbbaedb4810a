/** HyperLogLog++ over Spark's own hash, so that the estimate is Spark's too. */
import { SparkError } from '../../core/errors.ts';
import { ArrayType, BIGINT, DOUBLE, INT } from '../../core/types.ts';
import type { Call } from '../call.ts';
import { ANY } from '../coercion/type-class.ts';
import { type Aggregate, aggregate, type Definition, optional } from '../definition.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { once } from '../sql/lambda.ts';
import type { Typed } from '../typed.ts';

const DEFAULT_DEVIATION = 0.05;
const LEAST_BITS = 4;
/** A register's number and its rank share an INT. */
const MOST_BITS = 25;
const RANKS = 64;

function registerBits(deviation: Typed | undefined, call: Call): number {
  if (deviation && (deviation.kind !== 'constant' || !['double', 'decimal'].includes(deviation.type.kind))) {
    throw new SparkError(
      '_LEGACY_ERROR_TEMP_1103',
      `The second argument of \`${call.name}\` must be a literal fraction.`,
    );
  }
  const wanted = deviation ? (call.constant(call.cast(deviation, DOUBLE)) as number) : DEFAULT_DEVIATION;
  const bits = Math.ceil(2 * Math.log2(1.106 / wanted));
  if (bits >= LEAST_BITS) return Math.min(bits, MOST_BITS);
  throw call.mismatch('VALUE_OUT_OF_RANGE', 'the relative standard deviation must be positive and at most 0.39');
}

/** The hash's first bits pick a register. The rank is the place of the first one among the others. */
function observationSql(hash: Operand, bits: number, emit: Emitter): string {
  const rest = 64 - bits;
  return once(emit, hash, (h) => {
    const tail = `(${h} & ${2n ** BigInt(rest) - 1n})`;
    // Only the leading 40 bits go into the logarithm, which a double then gets right.
    const dropped = Math.max(rest - 40, 0);
    const width = `CASE WHEN ${tail} = 0 THEN 0 WHEN ${tail} >> ${dropped} = 0 THEN floor(log2(${tail})) + 1 ELSE floor(log2(${tail} >> ${dropped})) + ${dropped + 1} END`;
    return `CAST(((${h} >> ${rest}) & ${2 ** bits - 1}) * ${RANKS} + ${rest + 1} - ${width} AS INTEGER)`;
  });
}

function estimate(observations: readonly number[], bits: number): bigint {
  const size = 2 ** bits;
  const ranks = new Map<number, number>();
  for (const observation of observations) {
    const register = Math.floor(observation / RANKS);
    ranks.set(register, Math.max(ranks.get(register) ?? 0, observation % RANKS));
  }
  const empty = size - ranks.size;
  const alpha = [0.673, 0.697, 0.709][bits - LEAST_BITS] ?? 0.7213 / (1 + 1.079 / size);
  const raw = (alpha * size * size) / [...ranks.values()].reduce((sum, rank) => sum + 2 ** -rank, empty);
  return BigInt(Math.round(empty > 0 && raw <= 2.5 * size ? size * Math.log(size / empty) : raw));
}

export const distinctEstimates: readonly Definition[] = [
  aggregate({
    name: 'approx_count_distinct',
    doc: 'An estimate of the number of distinct values, whose relative standard deviation is at most `rsd`.',
    args: { col: ANY, rsd: optional(ANY) },
    resolve: ([col, deviation], call): Aggregate => {
      const bits = registerBits(deviation, call);
      return {
        returns: BIGINT,
        nullable: false,
        operands: [col],
        variant: String(bits),
        text: call.text([col]),
        sql: ([value], emit) => {
          const observation = observationSql(emit.call('xxhash64', value), bits, emit);
          const list = emit.aggregate('list', [observation], { distinct: true, filter: `(${value} IS NOT NULL)` });
          const observations = emit.operand(list, new ArrayType(INT));
          return `coalesce(${emit.js([observations], BIGINT, (all) => estimate(all, bits))}, 0)`;
        },
      };
    },
  }),
];
