import type { Column } from '../../api/dataframe/column.ts';
import type { DataFrame } from '../../api/dataframe/dataframe.ts';
import { formatDouble, formatFloat } from '../../core/text/index.ts';
import { DOUBLE, STRING, type TypeKind } from '../../core/types.ts';
import { emptyInput, invalidValue } from '../errors.ts';
import { nominalMetadata } from '../pipeline/attributes.ts';
import { CATEGORIES, columnPairs, fieldOf, NUMBERS, numberIn, outputOf } from '../pipeline/columns.ts';
import { estimator, type Fit } from '../pipeline/estimator.ts';
import { columnNamed, double, refusal, sql } from '../pipeline/expressions.ts';
import { COLUMNS, choice, HANDLE_INVALID, listOf, ONE_COLUMN, optional, text } from '../pipeline/params.ts';
import { type Derivation, model, transformer } from '../pipeline/transformer.ts';

const PARAMS = {
  ...COLUMNS,
  ...HANDLE_INVALID,
  stringOrderType: choice('frequencyDesc', 'frequencyAsc', 'alphabetDesc', 'alphabetAsc'),
};

interface Indexed {
  readonly labels: readonly string[];
  /** The type of the column, which says whether the number 1 has the label `1` or `1.0`. */
  readonly kind: TypeKind;
}

const FIX = "Set handleInvalid to 'keep' to give such values an index of their own, or to 'skip' to drop their rows";
/** The expression searches the labels one by one. */
const MAX_EXPRESSION_LABELS = 200;

function unseen(shown: string): string {
  return `holds ${shown}, which is not among the labels that were fitted`;
}

function labelOf(value: unknown, kind: TypeKind): string {
  if (typeof value === 'number' && kind === 'double') return formatDouble(value);
  return typeof value === 'number' && kind === 'float' ? formatFloat(Math.fround(value)) : String(value);
}

/** A fitted `StringIndexer`. */
export class StringIndexerModel extends model(PARAMS)<readonly Indexed[]>() {
  /** The labels of the first column, by index. */
  get labels(): readonly string[] {
    return this.learned[0].labels;
  }

  get labelsArray(): (readonly string[])[] {
    return this.learned.map(({ labels }) => labels);
  }

  /** @internal */
  derive(): Derivation[] {
    const policy = this.params.handleInvalid;
    return columnPairs(this).map(([input, output], i) => {
      const { labels, kind } = this.learned[i];
      const indices = new Map(labels.map((label, index) => [label, index]));
      const otherwise = policy === 'keep' ? labels.length : null;
      const compute = (value: unknown): number | null => {
        const label = value === null ? undefined : labelOf(value, kind);
        const index = indices.get(label!);
        if (index === undefined && policy === 'error') throw invalidValue(input, unseen(label ?? 'a null'), FIX);
        return index ?? otherwise;
      };
      const expression = (): Column | undefined => {
        if (labels.length > MAX_EXPRESSION_LABELS) return undefined;
        const label = columnNamed(input).cast(STRING);
        const known = labels.flatMap((each, index) => [label.equalTo(each), double(index)]);
        return sql('when', ...known, policy === 'error' ? refusal(input, label, unseen, FIX) : double(otherwise));
      };
      const metadata = nominalMetadata(policy === 'keep' ? [...labels, '__unknown'] : labels);
      const column = { output, type: DOUBLE, inputs: [input], kind: CATEGORIES, dropsNulls: policy === 'skip' };
      return { ...column, compute, expression, metadata: () => metadata };
    });
  }
}

/**
 * Numbers the distinct values of a column, the most frequent first. Equally frequent ones go by the alphabet.
 *
 * @example
 * const model = await new StringIndexer({ inputCol: 'city', outputCol: 'cityIndex' }).fit(people);
 */
export class StringIndexer extends estimator(PARAMS)<StringIndexerModel>() {
  async train(dataset: DataFrame, { signal }: Fit): Promise<StringIndexerModel> {
    const { stringOrderType: order } = this.params;
    const schema = await dataset.schema({ signal });
    const byCount = order === 'frequencyAsc' ? 1 : order === 'frequencyDesc' ? -1 : 0;
    const byName = order === 'alphabetDesc' ? -1 : 1;
    const indexed = columnPairs(this).map(async ([input]): Promise<Indexed> => {
      const { kind } = fieldOf(schema, input, CATEGORIES).dataType;
      const labels: DataFrame = dataset.select(columnNamed(input).cast(STRING).alias('label'));
      const counts = await labels.where('label IS NOT NULL').groupBy('label').count().collect({ signal });
      if (counts.length === 0) throw emptyInput(input);
      counts.sort((a, b) => byCount * (a.count - b.count) || (a.label < b.label ? -byName : byName));
      return { labels: counts.map(({ label }) => label), kind };
    });
    return new StringIndexerModel(this.given, await Promise.all(indexed));
  }
}

/**
 * Turns indices, such as predictions, back into labels.
 *
 * @example
 * new IndexToString({ inputCol: 'prediction', outputCol: 'species', labels: indexer.labels });
 */
export class IndexToString extends transformer({ ...ONE_COLUMN, labels: optional(listOf(text())) }) {
  /** @internal */
  derive(): Derivation[] {
    const [input, labels] = [this.required('inputCol'), this.required('labels')];
    const compute = (value: unknown): string => {
      const label = labels[numberIn(input, value)];
      if (label !== undefined) return label;
      throw invalidValue(input, `holds ${value}`, `There are labels for the indices from 0 to ${labels.length - 1}`);
    };
    return [{ output: outputOf(this), type: STRING, inputs: [input], kind: NUMBERS, compute }];
  }
}
