import type { Column } from '../../api/dataframe/column.ts';
import type { DataFrame } from '../../api/dataframe/dataframe.ts';
import { udf } from '../../api/rdd/udf.ts';
import { isNumeric } from '../../core/type-traits.ts';
import { DOUBLE, isVectorType, type StructType } from '../../core/types.ts';
import type { RunOptions } from '../../engine/engine.ts';
import { emptyInput, FIX_SIZE, invalidValue } from '../errors.ts';
import { sum } from '../linalg/arrays.ts';
import { elementOf } from '../linalg/vectors.ts';
import { type ColumnKind, fieldOf, VECTORS, vectorIn } from '../pipeline/columns.ts';
import { columnNamed, double, sql } from '../pipeline/expressions.ts';
import { choice, real, text, WEIGHT, whole } from '../pipeline/params.ts';
import { frameArgument } from '../pipeline/transformer.ts';
import { evaluator, presentNumbers, selected, weightsIn } from './evaluator.ts';

/** The element for one class, in a column with a vector of them. */
function scoreOfClass(name: string, label: Column): Column {
  const score = udf((value: unknown, index: number) => {
    const scores = vectorIn(name, value);
    if (Number.isInteger(index) && index >= 0 && index < scores.size) return elementOf(scores, index);
    throw invalidValue(name, `has no element for the class ${index}`, FIX_SIZE);
  }, DOUBLE);
  return score(columnNamed(name), label);
}

const SCORES: ColumnKind = {
  name: 'vectors or numbers',
  fix: 'Name the rawPrediction or probability column of a classifier',
  accepts: (type) => isVectorType(type) || isNumeric(type),
};

const BINARY = {
  ...WEIGHT,
  labelCol: text('label'),
  rawPredictionCol: text('rawPrediction'),
  metricName: choice('areaUnderROC', 'areaUnderPR'),
  /** Spark thins the curve to about this many points. Here it is always whole. */
  numBins: whole(1000),
};

const DOWN = 'OVER (ORDER BY score DESC ROWS UNBOUNDED PRECEDING)';
/** The trapezium of each distinct score. The precision starts level, as Spark's does. */
const AREAS = {
  areaUnderROC: 'misses * (found - hits / 2)',
  areaUnderPR: `hits * (found / seen + coalesce(try_divide(found - hits, if(place = 1, 0, seen - hits - misses)), found / seen)) / 2`,
};

/** The area under the ROC or the precision-recall curve: `new BinaryClassificationEvaluator()`. */
export class BinaryClassificationEvaluator extends evaluator(BINARY) {
  async evaluate(dataset: DataFrame, options?: RunOptions): Promise<number> {
    const { labelCol, rawPredictionCol, weightCol, metricName } = this.params;
    const schema = await frameArgument(dataset).schema(options);
    const { name, dataType } = fieldOf(schema, rawPredictionCol, SCORES);
    const score = isVectorType(dataType) ? scoreOfClass(name, double(1)) : presentNumbers(schema, name);
    const [label, weight] = [presentNumbers(schema, labelCol), weightsIn(schema, weightCol)];
    const [hit, miss] = [sql('if', label.gt(0.5), weight, 0), sql('if', label.gt(0.5), 0, weight)];
    const [{ area, positives, negatives }] = await selected(dataset, { score, hit, miss })
      .where('hit + miss > 0')
      .groupBy('score')
      .agg(sql('sum', columnNamed('hit')).alias('hits'), sql('sum', columnNamed('miss')).alias('misses'))
      .selectExpr('*', `sum(hits) ${DOWN} AS found`, `sum(hits + misses) ${DOWN} AS seen`, `count(1) ${DOWN} AS place`)
      .selectExpr(`sum(${AREAS[metricName]}) AS area`, 'sum(hits) AS positives', 'sum(misses) AS negatives')
      .collect(options);
    if (area === null) throw emptyInput(labelCol);
    if (positives === 0) return 0;
    if (metricName === 'areaUnderPR') return area / positives;
    return negatives === 0 ? 1 : area / positives / negatives;
  }
}

/** The weight of the rows that have a label, of those predicted as it, and of those that are both. */
interface Tally {
  readonly actual: number;
  readonly predicted: number;
  readonly hits: number;
}

type Measure = (tally: Tally, total: number, beta: number) => number;

const precision: Measure = ({ hits, predicted }) => hits / predicted || 0;
const recall: Measure = ({ hits, actual }) => hits / actual || 0;
const falseAlarms: Measure = ({ hits, predicted, actual }, total) => (predicted - hits) / (total - actual);
const fMeasure: Measure = ({ hits, predicted, actual }, _, beta) =>
  ((1 + beta ** 2) * hits) / (beta ** 2 * actual + predicted) || 0;

/** Those that end in `ByLabel` are of one label. The others are means over the labels, by their weight. */
const MEASURES = {
  f1: (tally, total) => fMeasure(tally, total, 1),
  accuracy: recall,
  hammingLoss: (...args) => 1 - recall(...args),
  weightedPrecision: precision,
  weightedRecall: recall,
  weightedTruePositiveRate: recall,
  weightedFalsePositiveRate: falseAlarms,
  weightedFMeasure: fMeasure,
  precisionByLabel: precision,
  recallByLabel: recall,
  truePositiveRateByLabel: recall,
  falsePositiveRateByLabel: falseAlarms,
  fMeasureByLabel: fMeasure,
} satisfies Record<string, Measure>;

const MULTICLASS = {
  ...WEIGHT,
  labelCol: text('label'),
  predictionCol: text('prediction'),
  probabilityCol: text('probability'),
  metricName: choice(...(Object.keys(MEASURES) as (keyof typeof MEASURES)[]), 'logLoss'),
  metricLabel: real(0),
  beta: real(1),
  eps: real(1e-15, 0, 0.5),
};

/** F1, accuracy and their kin: `new MulticlassClassificationEvaluator({ metricName: 'accuracy' })`. */
export class MulticlassClassificationEvaluator extends evaluator(MULTICLASS) {
  override isLargerBetter(): boolean {
    return !/Loss|falsePositive/i.test(this.params.metricName);
  }

  async evaluate(dataset: DataFrame, options?: RunOptions): Promise<number> {
    const { labelCol, predictionCol, weightCol, metricName, metricLabel, beta } = this.params;
    const schema = await frameArgument(dataset).schema(options);
    if (metricName === 'logLoss') return this.#logLoss(dataset, schema, options);
    const [label, prediction] = [labelCol, predictionCol].map((name) => presentNumbers(schema, name));
    const cells = await selected(dataset, { label, prediction, w: weightsIn(schema, weightCol) })
      .groupBy('label', 'prediction')
      .agg(sql('sum', columnNamed('w')).alias('weight'))
      .collect(options);
    const weightWhere = (test: (cell: (typeof cells)[number]) => boolean): number =>
      sum(cells.filter(test).map(({ weight }) => weight));
    const total = weightWhere(() => true);
    if (total === 0) throw emptyInput(labelCol);
    const tallyOf = (value: number): Tally => ({
      actual: weightWhere((cell) => cell.label === value),
      predicted: weightWhere((cell) => cell.prediction === value),
      hits: weightWhere((cell) => cell.label === value && cell.prediction === value),
    });
    const measure: Measure = MEASURES[metricName];
    const labels = new Set(cells.map((cell) => cell.label));
    if (!metricName.endsWith('ByLabel')) {
      return sum([...labels].map(tallyOf).map((tally) => measure(tally, total, beta) * tally.actual)) / total;
    }
    if (labels.has(metricLabel)) return measure(tallyOf(metricLabel), total, beta);
    throw invalidValue(labelCol, `never holds ${metricLabel}`, 'Set metricLabel to one of its labels');
  }

  async #logLoss(dataset: DataFrame, schema: StructType, options?: RunOptions): Promise<number> {
    const { labelCol, probabilityCol, weightCol, eps } = this.params;
    const chance = scoreOfClass(fieldOf(schema, probabilityCol, VECTORS).name, presentNumbers(schema, labelCol));
    const clipped = sql('least', sql('greatest', chance, double(eps)), double(1 - eps));
    const [{ loss }] = await selected(dataset, { p: clipped, w: weightsIn(schema, weightCol) })
      .selectExpr('try_divide(-sum(w * ln(p)), sum(w)) AS loss')
      .collect(options);
    if (loss === null) throw emptyInput(labelCol);
    return loss;
  }
}
