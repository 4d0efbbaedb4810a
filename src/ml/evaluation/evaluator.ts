import type { Column } from '../../api/dataframe/column.ts';
import type { DataFrame } from '../../api/dataframe/dataframe.ts';
import type { StructType } from '../../core/types.ts';
import type { RunOptions } from '../../engine/engine.ts';
import { fieldOf, NUMBERS } from '../pipeline/columns.ts';
import { double, doubleColumn, isMissing, refusal, sql } from '../pipeline/expressions.ts';
import type { Specs, ValuesOf } from '../pipeline/params.ts';
import { Stage, type StageClass, withParams } from '../pipeline/stage.ts';

/** Measures predictions with one number. */
export abstract class Evaluator<P extends object = object> extends Stage<P> {
  /** The metric of a frame that a model has transformed: `await evaluator.evaluate(model.transform(test))`. */
  abstract evaluate(dataset: DataFrame, options?: RunOptions): Promise<number>;

  isLargerBetter(): boolean {
    return true;
  }
}

export function evaluator<S extends Specs>(specs: S): StageClass<S, Evaluator<ValuesOf<S>>> {
  return withParams(Evaluator, specs);
}

const FIX = "Drop such rows with na.drop. For the predictions of ALS, set coldStartStrategy to 'drop'";

/** A column of numbers, in which a null or NaN fails the query. */
export function presentNumbers(schema: StructType, name: string): Column {
  const value = doubleColumn(fieldOf(schema, name, NUMBERS).name);
  return sql(
    'if',
    isMissing(value),
    refusal(name, value, (shown) => `holds ${shown}`, FIX),
    value,
  );
}

export function weightsIn(schema: StructType, name: string | undefined): Column {
  if (!name) return double(1);
  const weight = presentNumbers(schema, name);
  const negative = refusal(name, weight, (shown) => `holds the weight ${shown}`, 'Weights must be 0 or more');
  return sql('if', weight.lt(0), negative, weight);
}

/** A frame of these columns alone. */
export function selected(dataset: DataFrame, columns: Readonly<Record<string, Column>>): DataFrame {
  return dataset.select(...Object.entries(columns).map(([name, column]) => column.alias(name)));
}
