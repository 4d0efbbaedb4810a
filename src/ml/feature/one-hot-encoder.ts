import type { Column } from '../../api/dataframe/column.ts';
import type { DataFrame } from '../../api/dataframe/dataframe.ts';
import { INT, VECTOR } from '../../core/types.ts';
import { SparseVector } from '../../core/values/vectors.ts';
import { emptyInput, invalidValue } from '../errors.ts';
import { categoryCount, vectorMetadata } from '../pipeline/attributes.ts';
import { columnPairs, fieldOf, NUMBERS, numberIn } from '../pipeline/columns.ts';
import { estimator, type Fit } from '../pipeline/estimator.ts';
import { double, doubleColumn, refusal, sql, vectorColumn } from '../pipeline/expressions.ts';
import { COLUMNS, choice, flag } from '../pipeline/params.ts';
import { type Derivation, model } from '../pipeline/transformer.ts';

const PARAMS = { ...COLUMNS, handleInvalid: choice('error', 'keep'), dropLast: flag(true) };
const MAX_CATEGORIES = 2 ** 31 - 2;
const FIX_UNSEEN = "Set handleInvalid to 'keep' to give such values a category of their own";

function noIndex(shown: string): string {
  return `holds ${shown}, which is not the index of a known category`;
}

function isIndex(value: Column, categories: number): Column {
  return value
    .geq(0)
    .and(value.lt(categories))
    .and(value.equalTo(sql('rint', value)));
}

/** A fitted `OneHotEncoder`. */
export class OneHotEncoderModel extends model(PARAMS)<readonly number[]>() {
  /** The number of categories in each input column. */
  get categorySizes(): readonly number[] {
    return this.learned;
  }

  /** @internal */
  derive(): Derivation[] {
    const keeps = this.params.handleInvalid === 'keep';
    return columnPairs(this).map(([input, output], i) => {
      const categories = this.learned[i];
      const size = categories + Number(keeps) - Number(this.params.dropLast);
      const compute = (given: unknown): SparseVector => {
        const value = numberIn(input, given);
        const isKnown = Number.isInteger(value) && value >= 0 && value < categories;
        if (!isKnown && !keeps) throw invalidValue(input, noIndex(String(given ?? 'a null')), FIX_UNSEEN);
        const index = isKnown ? value : categories;
        return index < size ? new SparseVector(size, [index], [1]) : new SparseVector(size, [], []);
      };
      const expression = (): Column => {
        const value = doubleColumn(input);
        const otherwise = keeps ? categories : refusal(input, value, noIndex, FIX_UNSEEN);
        const index = sql('if', isIndex(value, categories), value.cast(INT), otherwise);
        const list = (element: Column): Column => sql('if', index.lt(size), sql('array', element), sql('array'));
        return vectorColumn(true, size, list(index), list(double(1)));
      };
      const column = { output, type: VECTOR, inputs: [input], kind: NUMBERS };
      return { ...column, compute, expression, metadata: () => vectorMetadata(size) };
    });
  }
}

/**
 * Turns the index of a category into a vector with a 1 at that place. The last category is all zeros.
 *
 * @example
 * new OneHotEncoder({ inputCols: ['cityIndex'], outputCols: ['cityVector'] });
 */
export class OneHotEncoder extends estimator(PARAMS)<OneHotEncoderModel>() {
  async train(dataset: DataFrame, { signal }: Fit): Promise<OneHotEncoderModel> {
    const schema = await dataset.schema({ signal });
    const sizes = columnPairs(this).map(async ([input]) => {
      const declared = categoryCount(fieldOf(schema, input, NUMBERS));
      if (declared !== undefined) return declared;
      const value = doubleColumn(input);
      const wrong = refusal(input, value, (shown) => `holds ${shown}`, 'Number the categories with StringIndexer');
      const checked = dataset.select(sql('if', isIndex(value, MAX_CATEGORIES), value, wrong).alias('index'));
      const [{ index }] = await checked.selectExpr('max(index) AS index').collect({ signal });
      if (index === null) throw emptyInput(input);
      return index + 1;
    });
    return new OneHotEncoderModel(this.given, await Promise.all(sizes));
  }
}
