import type { Datum } from '../../core/datum.ts';
import { ANY_ARRAY, exactly } from '../coercion/type-class.ts';
import { optional, type Scalar, scalar } from '../definition.ts';
import { SEED, seedOf } from '../math/random.ts';
import { MersenneTwister } from '../session/mersenne-twister.ts';
import { mapList, once } from '../sql/lambda.ts';

function shuffled(elements: readonly Datum[], random: MersenneTwister): Datum[] {
  const result: Datum[] = [];
  for (const [i, element] of elements.entries()) {
    const j = random.below(i + 1);
    result[i] = result[j];
    result[j] = element;
  }
  return result;
}

export const shuffle = scalar({
  name: 'shuffle',
  doc: 'The elements in a random order.',
  args: { col: exactly(ANY_ARRAY), seed: optional(SEED) },
  resolve([array, seed], call): Scalar {
    const start = seed && seedOf(seed, call);
    return {
      returns: array.type,
      text: call.text([array]),
      operands: [array],
      volatile: true,
      sql([elements], emit) {
        if (!seed)
          return once(
            emit,
            elements,
            (list) => `list_select(${list}, list_grade_up(${mapList(emit, list, () => 'random()')}))`,
          );
        const random = new MersenneTwister(start);
        return emit.js([elements], array.type, (values) => shuffled(values, random), { volatile: true });
      },
    };
  },
});
