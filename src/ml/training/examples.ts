/** The rows that an estimator learns from, as blocks. */
import type { DataFrame } from '../../api/dataframe/dataframe.ts';
import { rddOfBatches } from '../../api/rdd/from-frame.ts';
import { isVectorType, type StructField } from '../../core/types.ts';
import type { RunOptions } from '../../engine/engine.ts';
import { emptyInput, FIX_SIZE, invalidValue } from '../errors.ts';
import { categoryCount } from '../pipeline/attributes.ts';
import { fieldOf, NUMBERS, VECTORS } from '../pipeline/columns.ts';
import { columnNamed, doubleColumn } from '../pipeline/expressions.ts';
import { type Block, weightAt } from './block.ts';
import { Blocks } from './blocks.ts';
import { type Packing, packBatch } from './pack.ts';

/** The frames that VectorAssembler gave. Their features are packed straight from its inputs, with no vector made. */
export const assembledFrames = new WeakMap<
  DataFrame,
  { readonly output: string; readonly inputs: readonly string[] }
>();

export interface ExampleColumns {
  readonly featuresCol: string;
  readonly labelCol?: string;
  readonly weightCol?: string;
  readonly lenient?: boolean;
}

interface Census {
  rows: number;
  weight: number;
  /** The distinct sizes of the vectors. */
  sizes: number[];
  largestLabel: number;
  /** A label that cannot be a class. */
  oddLabel: number | undefined;
}

export interface Examples extends Readonly<Census> {
  readonly blocks: Blocks<Block>;
  readonly size: number;
  readonly featuresField: StructField;
  readonly labelField: StructField | undefined;
}

function takeCensus(blocks: Iterable<Block>): Census {
  const census: Census = { rows: 0, weight: 0, sizes: [], largestLabel: 0, oddLabel: undefined };
  for (const block of blocks) {
    census.rows += block.rows;
    if (!census.sizes.includes(block.size)) census.sizes.push(block.size);
    for (let row = 0; row < block.rows; row++) census.weight += weightAt(block, row);
    for (const label of block.labels) {
      if (label > census.largestLabel) census.largestLabel = label;
      if (label < 0 || !Number.isInteger(label)) census.oddLabel = label;
    }
  }
  return census;
}

function mergeCensus(a: Census, b: Census): Census {
  return {
    rows: a.rows + b.rows,
    weight: a.weight + b.weight,
    sizes: [...new Set([...a.sizes, ...b.sizes])],
    largestLabel: Math.max(a.largestLabel, b.largestLabel),
    oddLabel: a.oddLabel ?? b.oddLabel,
  };
}

function packedBlocks(dataset: DataFrame, packing: Packing, run: RunOptions): Blocks<Block> {
  const { label, weight, features, assemble } = packing;
  const numbers = [label, weight].filter((name) => name !== undefined).map(doubleColumn);
  const columns = [...numbers, ...features.map(assemble ? doubleColumn : columnNamed)];
  const selected = dataset.select(...columns.map((column, i) => column.alias(`c${i}`)));
  const blocks = rddOfBatches(selected, (batch) => (batch.length > 0 ? packBatch(batch, packing) : null));
  return new Blocks(blocks.filter((block) => block !== null) as never, run);
}

/** Reads and checks the examples once, and keeps them on the executors while `work` runs. */
export async function withExamples<R>(
  dataset: DataFrame,
  { featuresCol, labelCol, weightCol, lenient }: ExampleColumns,
  run: RunOptions,
  work: (examples: Examples) => Promise<R>,
): Promise<R> {
  const schema = await dataset.schema(run);
  const featuresField = fieldOf(schema, featuresCol, VECTORS);
  const labelField = labelCol === undefined ? undefined : fieldOf(schema, labelCol, NUMBERS);
  const weight = weightCol ? fieldOf(schema, weightCol, NUMBERS).name : undefined;
  const { output, inputs = [] } = assembledFrames.get(dataset) ?? {};
  const isScalar = (name: string): boolean =>
    schema.fields.some((field) => field.name === name && !isVectorType(field.dataType));
  const assemble = output === featuresCol && !lenient && inputs.every(isScalar);
  const features = assemble ? inputs : [featuresField.name];
  const packing = { label: labelField?.name, weight, features, assemble, lenient };

  return packedBlocks(dataset, packing, run).cached(async (blocks) => {
    const census = await blocks.reduce(takeCensus, undefined, mergeCensus);
    const [size, other] = census.sizes;
    if (census.rows === 0) throw emptyInput(featuresCol);
    if (other !== undefined) throw invalidValue(featuresCol, `holds vectors of sizes ${size} and ${other}`, FIX_SIZE);
    if (census.weight === 0) throw invalidValue(weight!, 'holds only zeros', 'Give some rows a positive weight');
    return work({ ...census, blocks, size, featuresField, labelField });
  });
}

/** More classes than this are taken for a mistake, such as a column of prices or ids. */
const MAX_CLASSES = 10_000;

/** The number of classes, which labels count from 0. `most` is how many the algorithm can tell apart. */
export function countClasses({ labelField, largestLabel, oddLabel }: Examples, most = MAX_CLASSES): number {
  const declared = categoryCount(labelField!);
  const limit = Math.min(most, declared ?? most);
  const bad = oddLabel ?? (largestLabel >= limit ? largestLabel : undefined);
  if (bad === undefined) return Math.min(most, declared ?? largestLabel + 1);
  const fix = `Labels must be whole numbers from 0 to ${limit - 1}: number them with StringIndexer, or use another model`;
  throw invalidValue(labelField!.name, `holds the label ${bad}`, fix);
}
