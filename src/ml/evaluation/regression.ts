import type { DataFrame } from '../../api/dataframe/dataframe.ts';
import type { RunOptions } from '../../engine/engine.ts';
import { emptyInput } from '../errors.ts';
import { choice, flag, text, WEIGHT } from '../pipeline/params.ts';
import { frameArgument } from '../pipeline/transformer.ts';
import { evaluator, presentNumbers, selected, weightsIn } from './evaluator.ts';

const PARAMS = {
  ...WEIGHT,
  labelCol: text('label'),
  predictionCol: text('prediction'),
  metricName: choice('rmse', 'mse', 'r2', 'mae', 'var'),
  throughOrigin: flag(false),
};

/** The error of predicted numbers: `new RegressionEvaluator({ metricName: 'mae' })`. */
export class RegressionEvaluator extends evaluator(PARAMS) {
  override isLargerBetter(): boolean {
    return this.params.metricName === 'r2' || this.params.metricName === 'var';
  }

  async evaluate(dataset: DataFrame, options?: RunOptions): Promise<number> {
    const { labelCol, predictionCol, weightCol, metricName, throughOrigin } = this.params;
    const schema = await frameArgument(dataset).schema(options);
    const [y, p] = [labelCol, predictionCol].map((name) => presentNumbers(schema, name));
    const pairs = selected(dataset, { y, p, w: weightsIn(schema, weightCol) });
    const mean = async (value: string): Promise<number> => {
      const [{ total, weight }] = await pairs
        .selectExpr(`sum(w * ${value}) AS total`, 'sum(w) AS weight')
        .collect(options);
      if (!weight) throw emptyInput(labelCol);
      return total / weight;
    };
    const spread = async (column: string): Promise<number> => mean(`pow(${column} - double('${await mean('y')}'), 2)`);
    if (metricName === 'mae') return mean('abs(y - p)');
    if (metricName === 'var') return spread('p');
    const squared = await mean('(y - p) * (y - p)');
    if (metricName === 'r2') return 1 - squared / (await (throughOrigin ? mean('y * y') : spread('y')));
    return metricName === 'mse' ? squared : Math.sqrt(squared);
  }
}
