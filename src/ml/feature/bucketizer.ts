import type { Column } from '../../api/dataframe/column.ts';
import { DOUBLE } from '../../core/types.ts';
import { invalidParameter, invalidValue } from '../errors.ts';
import { lowerBound } from '../linalg/vectors.ts';
import { nominalMetadata } from '../pipeline/attributes.ts';
import { columnPairs, NUMBERS, numberIn } from '../pipeline/columns.ts';
import { double, doubleColumn, refusal, sql } from '../pipeline/expressions.ts';
import { COLUMNS, HANDLE_INVALID, listOf, optional, spec } from '../pipeline/params.ts';
import { type Derivation, transformer } from '../pipeline/transformer.ts';

const SPLITS = spec<readonly number[]>(
  [],
  'three or more rising numbers',
  (value) =>
    Array.isArray(value) &&
    value.length >= 3 &&
    value.every((split, i) => typeof split === 'number' && (i === 0 || split > value[i - 1])),
);
const PARAMS = { ...COLUMNS, ...HANDLE_INVALID, splits: optional(SPLITS), splitsArray: optional(listOf(SPLITS)) };
const FIX = "Widen the splits with -Infinity and Infinity. For NaN, set handleInvalid to 'keep' or 'skip'";

function outside(shown: string): string {
  return `holds ${shown}, which is in no bucket`;
}

/**
 * Numbers the ranges between `splits`. A range holds its lower end, and the last one also its upper.
 *
 * @example
 * new Bucketizer({ inputCol: 'age', outputCol: 'ageGroup', splits: [0, 18, 65, Infinity] });
 */
export class Bucketizer extends transformer(PARAMS) {
  /** @internal */
  derive(): Derivation[] {
    const policy = this.params.handleInvalid;
    const pairs = columnPairs(this);
    const all = this.params.inputCols ? this.required('splitsArray') : [this.required('splits')];
    if (all.length !== pairs.length) throw invalidParameter('`splitsArray` needs one array for each of `inputCols`.');
    return pairs.map(([input, output], i) => {
      const splits = all[i];
      const buckets = splits.length - 1;
      const forNaN = policy === 'keep' ? buckets : null;
      const compute = (given: unknown): number | null => {
        const value = numberIn(input, given);
        if (given === null) return null;
        if (Number.isNaN(value) && policy !== 'error') return forNaN;
        if (!(value >= splits[0] && value <= splits[buckets])) throw invalidValue(input, outside(String(value)), FIX);
        const below = lowerBound(splits, value);
        return Math.min(splits[below] === value ? below : below - 1, buckets - 1);
      };
      const expression = (): Column => {
        const value = doubleColumn(input);
        const wrong = refusal(input, value, outside, FIX);
        const cases = [
          [value.isNull(), double(null)],
          [value.isNaN(), policy === 'error' ? wrong : double(forNaN)],
          [value.lt(double(splits[0])).or(value.gt(double(splits[buckets]))), wrong],
          ...splits.slice(1, -1).map((split, bucket) => [value.lt(double(split)), double(bucket)]),
        ];
        return sql('when', ...cases.flat(), double(buckets - 1));
      };
      const column = { output, type: DOUBLE, inputs: [input], kind: NUMBERS, dropsNulls: policy === 'skip' };
      return { ...column, compute, expression, metadata: () => nominalMetadata(buckets + Number(policy === 'keep')) };
    });
  }
}
