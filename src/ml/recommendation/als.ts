import type { DataFrame } from '../../api/dataframe/dataframe.ts';
import { seededRandom } from '../../executor/random.ts';
import { emptyInput } from '../errors.ts';
import { norm } from '../linalg/arrays.ts';
import { fieldOf, NUMBERS } from '../pipeline/columns.ts';
import { estimator, type Fit } from '../pipeline/estimator.ts';
import type { Blocks } from '../training/blocks.ts';
import { ALS_PARAMS, ALSModel, fittingSessions } from './als-model.ts';
import { type Grouped, groupedBy, ratingsOf, sortedIds } from './ratings.ts';
import { gramOf, solveFactors } from './solve.ts';

/**
 * Recommends by alternating least squares, from explicit ratings or implicit feedback.
 *
 * @example
 * const model = await new ALS({ rank: 10, coldStartStrategy: 'drop' }).fit(ratings);
 * await model.recommendForAllUsers(3).show();
 */
export class ALS extends estimator(ALS_PARAMS)<ALSModel>() {
  async train(dataset: DataFrame, fit: Fit): Promise<ALSModel> {
    const { userCol, itemCol, ratingCol, rank, maxIter } = this.params;
    const schema = await dataset.schema(fit);
    const names = [userCol, itemCol, ratingCol].map((name) => name && fieldOf(schema, name, NUMBERS).name);
    const ratings = ratingsOf(dataset, names, fit);
    const ids = await Promise.all([sortedIds(ratings, 0), sortedIds(ratings, 1)]);
    if (ids[0].length === 0) throw emptyInput(ratingCol || userCol);
    const factors = ids.map(({ length }, side) => this.#randomFactors(length, side));
    await groupedBy(0, ratings, ids, fit).cached((byUser) =>
      groupedBy(1, ratings, ids, fit).cached(async (byItem) => {
        for (let iteration = 1; iteration <= maxIter; iteration++) {
          await this.#solve(byItem, factors[0], factors[1]);
          await this.#solve(byUser, factors[1], factors[0]);
          fit.report(iteration, maxIter);
        }
      }),
    );
    const learned = { rank, ids, factors };
    fittingSessions.set(learned, dataset.sparkSession);
    return new ALSModel(this.given, learned);
  }

  /** Each of length 1, in a random direction. */
  #randomFactors(count: number, side: number): Float32Array {
    const { rank, seed, nonnegative } = this.params;
    const random = seededRandom(seed, side);
    const gaussian = (): number => Math.sqrt(-2 * Math.log1p(-random())) * Math.cos(2 * Math.PI * random());
    const factors = new Float32Array(count * rank);
    const one = new Float64Array(rank);
    for (let at = 0; at < factors.length; at += rank) {
      for (let i = 0; i < rank; i++) one[i] = nonnegative ? Math.abs(gaussian()) : gaussian();
      const length = norm(one);
      for (let i = 0; i < rank; i++) factors[at + i] = one[i] / length;
    }
    return factors;
  }

  async #solve(grouped: Blocks<Grouped>, known: Float32Array, solved: Float32Array): Promise<void> {
    const { rank, regParam, nonnegative, implicitPrefs, alpha } = this.params;
    const implicit = implicitPrefs ? { alpha, gram: gramOf(known, rank) } : undefined;
    const fixed = grouped.rdd.context.broadcast(known);
    const parts = await grouped.collect(solveFactors, { fixed, rank, regParam, nonnegative, implicit });
    fixed.destroy();
    for (const [part, factors] of parts.entries()) {
      for (let owner = 0; owner * rank < factors.length; owner++) {
        const start = (owner * parts.length + part) * rank;
        for (let i = 0; i < rank; i++) solved[start + i] = factors[owner * rank + i];
      }
    }
  }
}
