/** The evaluators of rows whose label and prediction are each a list. */
import type { DataFrame } from '../../api/dataframe/dataframe.ts';
import { isNumeric } from '../../core/type-traits.ts';
import { ArrayType, DOUBLE } from '../../core/types.ts';
import type { RunOptions } from '../../engine/engine.ts';
import { emptyInput, FIX_MISSING, invalidValue } from '../errors.ts';
import { range, sum } from '../linalg/arrays.ts';
import { type ColumnKind, fieldOf } from '../pipeline/columns.ts';
import { columnNamed } from '../pipeline/expressions.ts';
import { choice, real, text, type ValuesOf, whole } from '../pipeline/params.ts';
import { frameArgument } from '../pipeline/transformer.ts';
import { evaluator, selected } from './evaluator.ts';

const COLUMNS = { labelCol: text('label'), predictionCol: text('prediction') };
const LISTS: ColumnKind = {
  name: 'arrays of numbers',
  fix: 'Gather them with collect_list',
  accepts: (type) => type.kind === 'array' && isNumeric(type.elementType),
};

/** A row's part of the numerator and of the denominator of a metric. */
type Part = (truth: ReadonlySet<number>, predicted: readonly number[]) => [number, number];

async function listsOf(dataset: DataFrame, names: ValuesOf<typeof COLUMNS>, options?: RunOptions): Promise<DataFrame> {
  const schema = await frameArgument(dataset).schema(options);
  const [truth, predicted] = [names.labelCol, names.predictionCol].map((name) =>
    columnNamed(fieldOf(schema, name, LISTS).name).cast(new ArrayType(DOUBLE)),
  );
  return selected(dataset, { truth, predicted });
}

async function ratio(
  lists: DataFrame,
  names: ValuesOf<typeof COLUMNS>,
  part: Part,
  options?: RunOptions,
): Promise<number> {
  const { labelCol, predictionCol } = names;
  const parts = lists.rdd.map(({ truth, predicted }): number[] => {
    if (!truth || !predicted) throw invalidValue(truth ? predictionCol : labelCol, 'holds a null', FIX_MISSING);
    return [...part(new Set(truth), predicted), 1];
  });
  const [above, below, rows] = await parts.fold([0, 0, 0], (a, b) => a.map((value, i) => value + b[i]), options);
  if (rows === 0) throw emptyInput(labelCol);
  return above / below || 0;
}

/** The positions, from 0, of the right ones among the first `k` predictions. */
function hitsOf(truth: ReadonlySet<number>, predicted: readonly number[], k = Infinity): number[] {
  return range(Math.min(k, predicted.length)).filter((position) => truth.has(predicted[position]));
}

function precisions(hits: readonly number[]): number {
  return sum(hits.map((position, before) => (before + 1) / (position + 1)));
}

function discounted(positions: readonly number[]): number {
  return sum(positions.map((position) => 1 / Math.log(position + 2)));
}

const RANKING = {
  ...COLUMNS,
  metricName: choice('meanAveragePrecision', 'meanAveragePrecisionAtK', 'precisionAtK', 'ndcgAtK', 'recallAtK'),
  k: whole(10, 1),
};

function rankingScore({ metricName, k }: ValuesOf<typeof RANKING>, ...[truth, predicted]: Parameters<Part>): number {
  if (truth.size === 0) return 0;
  if (metricName === 'meanAveragePrecision') return precisions(hitsOf(truth, predicted)) / truth.size;
  const hits = hitsOf(truth, predicted, k);
  const possible = Math.min(truth.size, k);
  if (metricName === 'meanAveragePrecisionAtK') return precisions(hits) / possible;
  if (metricName === 'ndcgAtK') return discounted(hits) / discounted(range(possible));
  return hits.length / (metricName === 'precisionAtK' ? k : truth.size);
}

/** How well ranked lists put the relevant items first: `new RankingEvaluator({ metricName: 'ndcgAtK', k: 5 })`. */
export class RankingEvaluator extends evaluator(RANKING) {
  async evaluate(dataset: DataFrame, options?: RunOptions): Promise<number> {
    const params = { ...this.params };
    const part: Part = (truth, predicted) => [rankingScore(params, truth, predicted), 1];
    return ratio(await listsOf(dataset, params, options), params, part, options);
  }
}

const MULTILABEL = {
  ...COLUMNS,
  metricName: choice(
    ...(['f1Measure', 'subsetAccuracy', 'accuracy', 'hammingLoss', 'precision', 'recall'] as const),
    ...(['precisionByLabel', 'recallByLabel', 'f1MeasureByLabel'] as const),
    ...(['microPrecision', 'microRecall', 'microF1Measure'] as const),
  ),
  metricLabel: real(0),
};

/** The metrics over all rows, or of one label, pool their counts. The others are means of each row's own ratio. */
function multilabelPart(params: ValuesOf<typeof MULTILABEL>, ...[truth, all]: Parameters<Part>): [number, number] {
  const { metricName: name, metricLabel } = params;
  const isByLabel = name.endsWith('ByLabel');
  const predicted = isByLabel ? all.filter((label) => label === metricLabel) : all;
  const actual = isByLabel ? Number(truth.has(metricLabel)) : truth.size;
  const hits = hitsOf(truth, predicted).length;
  const both = actual + predicted.length;
  if (name === 'hammingLoss') return [both - 2 * hits, 1];
  if (name === 'subsetAccuracy') return [Number(both === 2 * hits), 1];
  if (name === 'accuracy') return [hits / (both - hits) || 0, 1];
  const base = /precision/i.test(name) ? predicted.length : /recall/i.test(name) ? actual : both / 2;
  return isByLabel || name.startsWith('micro') ? [hits, base] : [hits / base || 0, 1];
}

/** How well predicted sets of labels match: `new MultilabelClassificationEvaluator({ metricName: 'accuracy' })`. */
export class MultilabelClassificationEvaluator extends evaluator(MULTILABEL) {
  override isLargerBetter(): boolean {
    return this.params.metricName !== 'hammingLoss';
  }

  async evaluate(dataset: DataFrame, options?: RunOptions): Promise<number> {
    const params = { ...this.params };
    const lists = await listsOf(dataset, params, options);
    const value = await ratio(lists, params, (truth, predicted) => multilabelPart(params, truth, predicted), options);
    if (params.metricName !== 'hammingLoss') return value;
    return value / (await lists.selectExpr('explode(truth)').distinct().count(options));
  }
}
