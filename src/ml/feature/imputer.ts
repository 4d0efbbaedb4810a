import type { Column } from '../../api/dataframe/column.ts';
import type { DataFrame } from '../../api/dataframe/dataframe.ts';
import { isIntegral } from '../../core/type-traits.ts';
import { DOUBLE } from '../../core/types.ts';
import { invalidValue } from '../errors.ts';
import { columnPairs, fieldOf, NUMBERS, numberIn } from '../pipeline/columns.ts';
import { estimator, type Fit } from '../pipeline/estimator.ts';
import { columnNamed, double, doubleColumn, sql } from '../pipeline/expressions.ts';
import { COLUMNS, choice, real, spec } from '../pipeline/params.ts';
import { type Derivation, model } from '../pipeline/transformer.ts';

const PARAMS = {
  ...COLUMNS,
  strategy: choice('mean', 'median', 'mode'),
  missingValue: spec(NaN, 'a number', (value) => typeof value === 'number'),
  relativeError: real(0.001, 0, 1),
};

interface Surrogate {
  readonly value: number;
  /** The output has the type of the input, so that a column of integers cuts off the fraction. */
  readonly isWhole: boolean;
}

/** A fitted `Imputer`. */
export class ImputerModel extends model(PARAMS)<readonly Surrogate[]>() {
  /** The value that fills each input column. */
  get surrogates(): Record<string, number> {
    return Object.fromEntries(columnPairs(this).map(([input], i) => [input, this.learned[i].value]));
  }

  /** @internal */
  derive(): Derivation[] {
    const { missingValue } = this.params;
    return columnPairs(this).map(([input, output], i) => {
      const { value: surrogate, isWhole } = this.learned[i];
      const isAbsent = doubleColumn(input)
        .isNull()
        .or(doubleColumn(input).equalTo(double(missingValue)));
      return {
        output,
        type: DOUBLE,
        inputs: [input],
        kind: NUMBERS,
        replaces: true,
        compute(given) {
          const value = numberIn(input, given);
          if (given !== null && value !== missingValue && !Object.is(value, missingValue)) return given;
          return isWhole ? Math.trunc(surrogate) : surrogate;
        },
        expression: ([{ dataType }]) => sql('if', isAbsent, double(surrogate).cast(dataType), columnNamed(input)),
      };
    });
  }
}

/**
 * Fills nulls, and NaN or another `missingValue`, with the mean, median or mode of their column.
 *
 * @example
 * new Imputer({ inputCols: ['age'], outputCols: ['ageFilled'], strategy: 'median' });
 */
export class Imputer extends estimator(PARAMS)<ImputerModel>() {
  async train(dataset: DataFrame, { signal }: Fit): Promise<ImputerModel> {
    const schema = await dataset.schema({ signal });
    const fields = columnPairs(this).map(([input]) => fieldOf(schema, input, NUMBERS));
    const statistics = fields.map(({ name }, i) => this.#statistic(doubleColumn(name)).alias(`s${i}`));
    const [row] = await (dataset.select(...statistics) as DataFrame).collect({ signal });
    const surrogates = fields.map(({ name, dataType }, i) => {
      if (row[`s${i}`] !== null) return { value: row[`s${i}`], isWhole: isIntegral(dataType) };
      throw invalidValue(name, 'has no value to fill the missing ones from', 'Drop it, or fill it with na.fill');
    });
    return new ImputerModel(this.given, surrogates);
  }

  #statistic(column: Column): Column {
    const { strategy, missingValue, relativeError } = this.params;
    const present = sql('if', column.isNaN().or(column.equalTo(double(missingValue))), null, column);
    if (strategy === 'mean') return sql('avg', present);
    if (strategy === 'mode') return sql('mode', present, true);
    return sql('percentile_approx', present, double(0.5), Math.min(2 ** 31 - 1, Math.ceil(1 / relativeError)));
  }
}
