import { integerArgument } from '../../api/dataframe/arguments.ts';
import type { DataFrame } from '../../api/dataframe/dataframe.ts';
import { udf } from '../../api/rdd/udf.ts';
import { SparkSession } from '../../api/session/spark-session.ts';
import { ArrayType, FLOAT, INT, StructType } from '../../core/types.ts';
import { lowerBound } from '../linalg/vectors.ts';
import { NUMBERS, numberIn } from '../pipeline/columns.ts';
import { columnNamed } from '../pipeline/expressions.ts';
import { choice, flag, real, SEED, text, whole } from '../pipeline/params.ts';
import { type Derivation, frameArgument, model } from '../pipeline/transformer.ts';
import { checkedId, type Side } from './ratings.ts';

export const ALS_PARAMS = {
  ...SEED,
  userCol: text('user'),
  itemCol: text('item'),
  ratingCol: text('rating'),
  predictionCol: text('prediction'),
  rank: whole(10, 1, 4096),
  maxIter: whole(10),
  regParam: real(0.1),
  implicitPrefs: flag(false),
  alpha: real(1),
  nonnegative: flag(false),
  coldStartStrategy: choice('nan', 'drop'),
  /** Spark's tuning of its own execution. They are accepted, and change nothing. */
  numUserBlocks: whole(10, 1),
  numItemBlocks: whole(10, 1),
  blockSize: whole(4096, 1),
  checkpointInterval: whole(10, -1),
};

/** Each pair has the users and then the items. The ids are sorted, and each has `rank` factors. */
export interface Factorization {
  readonly rank: number;
  readonly ids: readonly Int32Array[];
  readonly factors: readonly Float32Array[];
}

function positionOf(ids: Int32Array, id: number): number | undefined {
  const position = lowerBound(ids, id);
  return ids[position] === id ? position : undefined;
}

function affinity({ rank, factors }: Factorization, user: number, item: number): number {
  const users = factors[0];
  const items = factors[1];
  let total = 0;
  for (let i = 0; i < rank; i++) total += users[user * rank + i] * items[item * rank + i];
  return Math.fround(total);
}

function predict(learned: Factorization, userId: number, itemId: number): number | undefined {
  const user = positionOf(learned.ids[0], userId);
  const item = positionOf(learned.ids[1], itemId);
  return user === undefined || item === undefined ? undefined : affinity(learned, user, item);
}

type Recommendation = [id: number, rating: number];

/** The best of the other side for one user or item, the best first. Null for an id that had no ratings. */
function recommend(learned: Factorization, side: Side, id: number, count: number): Recommendation[] | null {
  const own = positionOf(learned.ids[side], id);
  if (own === undefined) return null;
  const others = learned.ids[1 - side];
  const best: Recommendation[] = [];
  for (let other = 0; other < others.length; other++) {
    const rating = side === 0 ? affinity(learned, own, other) : affinity(learned, other, own);
    if (best.length === count && rating <= best[count - 1][1]) continue;
    best.splice(best.findLastIndex((kept) => kept[1] >= rating) + 1, 0, [others[other], rating]);
    if (best.length > count) best.pop();
  }
  return best;
}

/** The session that each factorization was fitted in. Copies of a model share it. */
export const fittingSessions = new WeakMap<Factorization, SparkSession>();

/** A fitted `ALS`. A user or an item that had no ratings is predicted as NaN, or dropped. */
export class ALSModel extends model(ALS_PARAMS)<Factorization>() {
  /** The columns `id` and `features`. */
  get userFactors(): DataFrame {
    return this.#factorsOf(0);
  }

  get itemFactors(): DataFrame {
    return this.#factorsOf(1);
  }

  /** Each user, with `recommendations`: the best items and their predicted ratings. */
  recommendForAllUsers(numItems: number): DataFrame {
    return this.#recommend(0, this.#idsOf(0), numItems);
  }

  recommendForAllItems(numUsers: number): DataFrame {
    return this.#recommend(1, this.#idsOf(1), numUsers);
  }

  /** The same for the users in a frame. */
  recommendForUserSubset(dataset: DataFrame, numItems: number): DataFrame {
    return this.#recommend(0, frameArgument(dataset), numItems);
  }

  recommendForItemSubset(dataset: DataFrame, numUsers: number): DataFrame {
    return this.#recommend(1, frameArgument(dataset), numUsers);
  }

  /** @internal */
  derive(): Derivation[] {
    const { learned } = this;
    const { userCol, itemCol, predictionCol: output, coldStartStrategy } = this.params;
    const dropsNulls = coldStartStrategy === 'drop';
    const compute = (user: unknown, item: unknown): number | null =>
      predict(learned, checkedId(userCol, numberIn(userCol, user)), checkedId(itemCol, numberIn(itemCol, item))) ??
      (dropsNulls ? null : NaN);
    return [{ output, type: FLOAT, inputs: [userCol, itemCol], kind: NUMBERS, compute, dropsNulls }];
  }

  get #session(): SparkSession {
    const fitting = fittingSessions.get(this.learned);
    return fitting && !fitting.runtime.isStopped ? fitting : SparkSession.active();
  }

  #columnOf(side: number): string {
    return side === 0 ? this.params.userCol : this.params.itemCol;
  }

  #idsOf(side: Side): DataFrame {
    const rows = Array.from(this.learned.ids[side], (id) => [id]);
    return this.#session.createDataFrame(rows, new StructType().add(this.#columnOf(side), INT, false));
  }

  #factorsOf(side: Side): DataFrame {
    const { rank, ids, factors } = this.learned;
    const rows = Array.from(ids[side], (id, at) => [id, [...factors[side].subarray(at * rank, (at + 1) * rank)]]);
    return this.#session.createDataFrame(rows, 'id int, features array<float>');
  }

  #recommend(side: Side, dataset: DataFrame, wanted: number): DataFrame {
    const { learned } = this;
    const count = integerArgument(side === 0 ? 'numItems' : 'numUsers', wanted, 1);
    const name = this.#columnOf(side);
    const type = new ArrayType(new StructType().add(this.#columnOf(1 - side), INT).add('rating', FLOAT));
    const best = udf((id) => recommend(learned, side, checkedId(name, numberIn(name, id)), count), type);
    const recommended: DataFrame = dataset
      .select(columnNamed(name))
      .distinct()
      .select(columnNamed(name).cast(INT), best(columnNamed(name)).alias('recommendations'));
    return recommended.where('recommendations IS NOT NULL');
  }
}
