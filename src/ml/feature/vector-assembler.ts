import type { Column } from '../../api/dataframe/column.ts';
import type { DataFrame } from '../../api/dataframe/dataframe.ts';
import { expr } from '../../api/dataframe/functions/columns.ts';
import { udf } from '../../api/rdd/udf.ts';
import { isNumeric } from '../../core/type-traits.ts';
import { isVectorType, type Metadata, quoteName, type StructField, VECTOR } from '../../core/types.ts';
import { isVector, SparseVector, type Vector } from '../../core/values/vectors.ts';
import { invalidParameter, invalidValue } from '../errors.ts';
import { compressed, sparseIsSmaller } from '../linalg/vectors.ts';
import { type Categorical, categoricalFeatures, featureCount, vectorMetadata } from '../pipeline/attributes.ts';
import { type ColumnKind, NUMBERS, numberIn, outputOf, vectorIn } from '../pipeline/columns.ts';
import { columnNamed, double, doubleColumn, isMissing, refusal, sql, vectorColumn } from '../pipeline/expressions.ts';
import { HANDLE_INVALID, listOf, optional, text } from '../pipeline/params.ts';
import { type Derivation, transformer } from '../pipeline/transformer.ts';
import { assembledFrames } from '../training/examples.ts';

const PARAMS = { inputCols: optional(listOf(text())), outputCol: optional(text()), ...HANDLE_INVALID };
type Policy = typeof PARAMS.handleInvalid.fallback;

const PARTS: ColumnKind = {
  name: 'numbers, booleans or vectors',
  fix: NUMBERS.fix,
  accepts: (type) => isNumeric(type) || type.kind === 'boolean' || isVectorType(type),
};
const FIX = "Fill it with Imputer or na.fill, or set handleInvalid to 'skip' or 'keep'";
/** The expression names each column several times, so that beyond this many it takes longer to plan than it saves. */
const MAX_EXPRESSION_COLUMNS = 100;

function assemble(names: readonly string[], policy: Policy, parts: readonly unknown[]): Vector | null {
  const indices: number[] = [];
  const values: number[] = [];
  let size = 0;
  const add = (index: number, value: number): void => {
    if (value === 0) return;
    indices.push(size + index);
    values.push(value);
  };
  for (const [i, part] of parts.entries()) {
    if (isVector(part) || Array.isArray(part)) {
      const vector = vectorIn(names[i], part);
      vector.forEachActive(add);
      size += vector.size;
      continue;
    }
    const value = typeof part === 'boolean' ? Number(part) : numberIn(names[i], part);
    if (Number.isNaN(value) && policy === 'skip') return null;
    if (Number.isNaN(value) && policy === 'error') throw invalidValue(names[i], `holds ${part ?? 'a null'}`, FIX);
    add(0, value);
    size++;
  }
  return compressed(new SparseVector(size, indices, values));
}

function assembleScalars(names: readonly string[], policy: Policy): Column {
  const columns = names.map(doubleColumn);
  const all = sql('array', ...columns.map((value) => sql('coalesce', value, double(NaN))));
  const list = `array(${names.map((name) => `coalesce(double(${quoteName(name)}), double('NaN'))`)})`;
  const nonzero = expr(`filter(${list}, x -> x != 0)`);
  const positions = expr(`filter(transform(${list}, (x, i) -> if(x != 0, i, -1)), i -> i >= 0)`);
  const mostSparse = names.findLastIndex((_, nonzeros) => sparseIsSmaller(nonzeros, names.length));
  const isSparse = sql('size', nonzero).leq(mostSparse);
  const vector = vectorColumn(isSparse, names.length, positions, sql('if', isSparse, nonzero, all));
  if (policy === 'keep') return vector;
  const faults = columns.flatMap((value, i) => [
    isMissing(value),
    policy === 'skip' ? null : refusal(names[i], value, (shown) => `holds ${shown}`, FIX),
  ]);
  return sql('when', ...faults, vector);
}

function absentPart(name: string, size: number | undefined): number[] {
  if (size !== undefined) return new Array<number>(size).fill(NaN);
  throw invalidValue(name, 'holds a null in place of a vector of unknown size', "Set handleInvalid to 'skip'");
}

/** A null vector becomes as many NaN as the column's vectors have elements, which only its field tells. */
function assembleKeepingNulls(fields: readonly StructField[]): Column {
  const names = fields.map(({ name }) => name);
  const sizes = fields.map(featureCount);
  const filled = (parts: unknown[]): unknown[] => parts.map((part, i) => part ?? absentPart(names[i], sizes[i]));
  return udf((...parts) => assemble(names, 'keep', filled(parts)), VECTOR)(...names.map(columnNamed));
}

/** Where the size of one part is not known, neither are the positions after it. */
function assembledMetadata(fields: readonly StructField[]): Metadata {
  const categorical: Categorical[] = [];
  let size = 0;
  for (const field of fields) {
    for (const [index, count] of categoricalFeatures(field)) categorical.push([size + index, count]);
    const width = featureCount(field);
    if (width === undefined) return vectorMetadata(undefined, categorical);
    size += width;
  }
  return vectorMetadata(size, categorical);
}

/**
 * Joins columns of numbers and vectors into one vector.
 *
 * @example
 * new VectorAssembler({ inputCols: ['age', 'income'], outputCol: 'features' }).transform(people);
 */
export class VectorAssembler extends transformer(PARAMS) {
  override transform(dataset: DataFrame): DataFrame {
    const result = super.transform(dataset);
    if (this.params.handleInvalid !== 'keep') {
      assembledFrames.set(result, { output: outputOf(this), inputs: this.required('inputCols') });
    }
    return result;
  }

  /** @internal */
  derive(): Derivation[] {
    const inputs = this.required('inputCols');
    const policy = this.params.handleInvalid;
    if (inputs.length === 0) throw invalidParameter('`inputCols` of VectorAssembler names no column.');
    const expression = (fields: readonly StructField[]): Column | undefined => {
      const hasVectors = fields.some(({ dataType }) => isVectorType(dataType));
      if (hasVectors) return policy === 'keep' ? assembleKeepingNulls(fields) : undefined;
      return inputs.length > MAX_EXPRESSION_COLUMNS ? undefined : assembleScalars(inputs, policy);
    };
    return [
      {
        output: outputOf(this),
        type: VECTOR,
        inputs,
        kind: PARTS,
        compute: (...parts) => assemble(inputs, policy, parts),
        expression,
        metadata: assembledMetadata,
        dropsNulls: policy === 'skip',
      },
    ];
  }
}
