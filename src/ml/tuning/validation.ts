/** Choosing parameters by how their models do on rows that were held out. */
import type { Column } from '../../api/dataframe/column.ts';
import type { DataFrame } from '../../api/dataframe/dataframe.ts';
import type { Row } from '../../api/dataframe/typing/columns.ts';
import { invalidParameter } from '../errors.ts';
import { Evaluator } from '../evaluation/evaluator.ts';
import { argmax, range, sum } from '../linalg/arrays.ts';
import { fieldOf, NUMBERS } from '../pipeline/columns.ts';
import { Estimator, estimator, type Fit } from '../pipeline/estimator.ts';
import { columnNamed, double, refusal, sql } from '../pipeline/expressions.ts';
import { fraction, instanceOf, listOf, SEED, type Specs, text, type ValuesOf, whole } from '../pipeline/params.ts';
import { type ParamMap, Stage, type StageClass, withParams } from '../pipeline/stage.ts';
import { Transformer } from '../pipeline/transformer.ts';

const VALIDATOR = {
  ...SEED,
  estimator: instanceOf<Estimator>(Estimator, 'an estimator'),
  evaluator: instanceOf<Evaluator>(Evaluator, 'an evaluator'),
  estimatorParamMaps: listOf(instanceOf<ParamMap>(Map, "a map from ParamGridBuilder's build()"), [new Map()]),
  /** How many models are fitted at a time. */
  parallelism: whole(1, 1),
};
const CROSS = { ...VALIDATOR, numFolds: whole(3, 2), foldCol: text() };
const SPLIT = { ...VALIDATOR, trainRatio: fraction(0.75) };

interface Chosen {
  readonly bestModel: Transformer;
  /** For each combination, its metric in each fold. */
  readonly metrics: readonly (readonly number[])[];
}

/** Transforms as the best model does. */
export abstract class ValidatedModel<P extends object> extends Transformer<P> {
  readonly #chosen: Chosen;

  constructor(params: Partial<P>, chosen: Chosen) {
    super(params);
    this.#chosen = chosen;
  }

  /** The model of the best combination, fitted on all the rows. */
  get bestModel(): Transformer {
    return this.#chosen.bestModel;
  }

  transform(dataset: DataFrame): DataFrame {
    return this.bestModel.transform(dataset);
  }

  transformRow(row: object): Row | null {
    return this.bestModel.transformRow(row);
  }

  /** @internal */
  override get learned(): Chosen {
    return this.#chosen;
  }
}

function validatedModel<S extends Specs>(specs: S): StageClass<S, ValidatedModel<ValuesOf<S>>, [Chosen]> {
  return withParams(ValidatedModel, specs);
}

function mean(values: readonly number[]): number {
  return sum(values) / values.length;
}

function uidsIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(uidsIn);
  return value instanceof Stage ? [value.uid, ...uidsIn(Object.values(value.params))] : [];
}

const PLACE = 'faisca_validation_place';

/** `place` gives each row a number, once, and each fold holds out the rows whose number is in its range. */
async function choose(
  validator: Stage<ValuesOf<typeof VALIDATOR>>,
  dataset: DataFrame,
  folds: { readonly place: Column; readonly ranges: readonly (readonly [number, number])[] },
  { signal, onProgress, report }: Fit,
): Promise<Chosen> {
  const [learner, evaluator] = [validator.required('estimator'), validator.required('evaluator')];
  const { estimatorParamMaps: grid, parallelism } = validator.params;
  if (grid.length === 0) throw invalidParameter('`estimatorParamMaps` holds no combination to try.');
  const uids = uidsIn(learner);
  const stray = grid.flatMap((map) => [...map.keys()]).find(({ parent }) => !uids.includes(parent));
  if (stray)
    throw invalidParameter(`The grid sets \`${stray.name}\` of ${stray.parent}, which is not in the estimator.`);

  const placed: DataFrame = dataset.withColumn(PLACE, folds.place).cache();
  const metrics = grid.map((): number[] => []);
  const trials = folds.ranges.flatMap((bounds, fold) => grid.map((params, at) => ({ bounds, fold, params, at })));
  const queue = trials.values();
  let done = 0;
  const work = async (): Promise<void> => {
    for (const { bounds, fold, params, at } of queue) {
      const isHeldOut = columnNamed(PLACE)
        .geq(double(bounds[0]))
        .and(columnNamed(PLACE).lt(double(bounds[1])));
      const model = await learner.fit(placed.where(isHeldOut.not()).drop(PLACE), { params, signal });
      metrics[at][fold] = await evaluator.evaluate(model.transform(placed.where(isHeldOut).drop(PLACE)), { signal });
      report(++done, trials.length);
    }
  };
  const outcomes = await Promise.allSettled(range(Math.min(parallelism, trials.length)).map(work));
  placed.unpersist();
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  const merits = metrics.map((each) => (evaluator.isLargerBetter() ? mean(each) : -mean(each)));
  const best = argmax(merits.map((merit) => (Number.isNaN(merit) ? -Infinity : merit)));
  return { bestModel: await learner.fit(dataset, { params: grid[best], signal, onProgress }), metrics };
}

/** A fitted `CrossValidator`. */
export class CrossValidatorModel extends validatedModel(CROSS) {
  /** The mean metric of each combination, in the order of the grid. */
  get avgMetrics(): number[] {
    return this.learned.metrics.map(mean);
  }

  get stdMetrics(): number[] {
    return this.learned.metrics.map((folds) => Math.sqrt(mean(folds.map((value) => (value - mean(folds)) ** 2))));
  }
}

/**
 * Tries each combination of a grid on `numFolds` folds, and fits the best on all the rows.
 *
 * @example
 * const model = await new CrossValidator({ estimator, estimatorParamMaps: grid, evaluator }).fit(training);
 */
export class CrossValidator extends estimator(CROSS)<CrossValidatorModel>() {
  async train(dataset: DataFrame, fit: Fit): Promise<CrossValidatorModel> {
    const { numFolds, foldCol, seed } = this.params;
    let place: Column = sql('rand', seed).multiply(numFolds);
    if (foldCol) {
      const fold = columnNamed(fieldOf(await dataset.schema(fit), foldCol, NUMBERS).name);
      const wrong = refusal(foldCol, fold, (shown) => `holds ${shown}`, `Folds run from 0 to ${numFolds - 1}`);
      place = sql('if', fold.between(0, numFolds - 1), fold, wrong);
    }
    const ranges = range(numFolds).map((fold) => [fold, fold + 1] as const);
    return new CrossValidatorModel(this.given, await choose(this, dataset, { place, ranges }, fit));
  }
}

/** A fitted `TrainValidationSplit`. */
export class TrainValidationSplitModel extends validatedModel(SPLIT) {
  /** The metric of each combination, in the order of the grid. */
  get validationMetrics(): number[] {
    return this.learned.metrics.map(mean);
  }
}

/** As `CrossValidator`, with one split: `new TrainValidationSplit({ estimator, evaluator, trainRatio: 0.8 })`. */
export class TrainValidationSplit extends estimator(SPLIT)<TrainValidationSplitModel>() {
  async train(dataset: DataFrame, fit: Fit): Promise<TrainValidationSplitModel> {
    const folds = { place: sql('rand', this.params.seed), ranges: [[this.params.trainRatio, 1] as const] };
    return new TrainValidationSplitModel(this.given, await choose(this, dataset, folds, fit));
  }
}
