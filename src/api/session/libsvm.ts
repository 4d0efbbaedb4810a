/** The LIBSVM format, `label index:value …` with indices from 1, as a step over lines of text. */
import { SparkError } from '../../core/errors.ts';
import { DOUBLE, INT, StructType, VECTOR } from '../../core/types.ts';
import { DenseVector, SparseVector, type Vector } from '../../core/values/vectors.ts';
import { call, column } from '../../plan/build.ts';
import type { Options } from '../../plan/plan.ts';
import { choiceArgument, integerArgument } from '../dataframe/arguments.ts';
import type { DataFrame } from '../dataframe/dataframe.ts';
import { aggregate, collectDatums } from '../dataframe/rewrites/probe.ts';

const ENTRY = /^(\d+):(.+)$/;
const MAX_FEATURES = 2 ** 31 - 1;

function malformed(line: string, problem: string): never {
  throw new SparkError('MALFORMED_RECORD_IN_PARSING', `The LIBSVM line "${line.slice(0, 80)}" ${problem}.`);
}

function parseLine(line: string, size: number): { label: number; indices: number[]; values: number[] } {
  const numberOf = (text: string): number =>
    Number.isNaN(Number(text)) && text !== 'NaN' ? malformed(line, `has "${text}" for a number`) : Number(text);
  const [label, ...entries] = line.split(/\s+/);
  const indices: number[] = [];
  const values: number[] = [];
  for (const entry of entries) {
    const [, position, value] = ENTRY.exec(entry) ?? malformed(line, `has "${entry}" for an index:value pair`);
    const index = Number(position) - 1;
    if (index <= (indices.at(-1) ?? -1)) malformed(line, 'has indices that do not rise from 1');
    if (index >= size) malformed(line, `has the index ${position}, and numFeatures is ${size}`);
    indices.push(index);
    values.push(numberOf(value));
  }
  return { label: numberOf(label), indices, values };
}

function* examplesOf(rows: Iterable<{ value: string }>, size: number): Iterable<ReturnType<typeof parseLine>> {
  for (const { value } of rows) {
    const line = value.trim();
    if (line !== '' && !line.startsWith('#')) yield parseLine(line, size);
  }
}

function* widths(rows: Iterable<{ value: string }>): Iterable<[number]> {
  for (const { indices } of examplesOf(rows, MAX_FEATURES)) yield [(indices.at(-1) ?? 0) + 1];
}

function* labeledVectors(rows: Iterable<{ value: string }>, size: number, dense: boolean): Iterable<[number, Vector]> {
  for (const { label, indices, values } of examplesOf(rows, size)) {
    const vector = new SparseVector(size, indices, values);
    yield [label, dense ? new DenseVector(vector.toArray()) : vector];
  }
}

/** Without the option `numFeatures`, a first pass finds the largest index. */
export function libsvmFrame(lines: DataFrame<{ value: string }>, options: Options): DataFrame {
  const option = (name: string): string | undefined =>
    Object.entries(options).find(([key]) => key.toLowerCase() === name.toLowerCase())?.[1];
  return lines.rewrite(async (probe) => {
    const dense = choiceArgument('vectorType', option('vectorType') ?? 'sparse', ['sparse', 'dense']) === 'dense';
    let size = integerArgument('numFeatures', Number(option('numFeatures') ?? 0));
    if (size <= 0) {
      const { plan } = lines.mapPartitions(widths, new StructType().add('width', INT));
      const { rows } = await collectDatums(probe, aggregate(plan, [], [call('max', column('width'))]));
      size = (rows[0][0] as number | null) ?? 1;
    }
    const schema = new StructType()
      .add('label', DOUBLE)
      .add('features', VECTOR, true, { numFeatures: size, ml_attr: { num_attrs: size } });
    return lines.mapPartitions((rows) => labeledVectors(rows, size, dense), schema).plan;
  });
}
