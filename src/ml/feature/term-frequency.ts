/** From arrays of words to vectors of counts. */
import type { DataFrame } from '../../api/dataframe/dataframe.ts';
import { VECTOR } from '../../core/types.ts';
import { showValue } from '../../core/values/to-datum.ts';
import { SparseVector } from '../../core/values/vectors.ts';
import { publishedMurmur3 } from '../../functions/hash/murmur3.ts';
import { emptyInput, FIX_MISSING, invalidValue } from '../errors.ts';
import { vectorMetadata } from '../pipeline/attributes.ts';
import { fieldOf, outputOf, WORDS, wrongKind } from '../pipeline/columns.ts';
import { estimator, type Fit } from '../pipeline/estimator.ts';
import { columnNamed, double, sql } from '../pipeline/expressions.ts';
import { flag, ONE_COLUMN, real, type ValuesOf, whole } from '../pipeline/params.ts';
import type { Stage } from '../pipeline/stage.ts';
import { type Derivation, model, transformer } from '../pipeline/transformer.ts';

const COUNTING = { ...ONE_COLUMN, binary: flag(false) };

type Indexer = (word: string | null) => number | undefined;

/** A threshold below 1 is a share of the total. */
function asCount(threshold: number, total: number): number {
  return threshold >= 1 ? threshold : threshold * total;
}

function countWords(column: string, words: unknown, indexOf: Indexer, minTF: number): [number, number][] {
  if (words === null) throw invalidValue(column, 'holds a null', FIX_MISSING);
  if (!Array.isArray(words)) throw wrongKind(column, showValue(words), WORDS);
  const counts = new Map<number, number>();
  for (const word of words) {
    const index = indexOf(word);
    if (index !== undefined) counts.set(index, (counts.get(index) ?? 0) + 1);
  }
  return [...counts].filter(([, count]) => count >= asCount(minTF, words.length)).sort((a, b) => a[0] - b[0]);
}

function countVectors(
  stage: Stage<ValuesOf<typeof COUNTING>>,
  size: number,
  indexOf: Indexer,
  minTF = 1,
): Derivation[] {
  const input = stage.required('inputCol');
  const { binary } = stage.params;
  const compute = (words: unknown): SparseVector => {
    const counts = countWords(input, words, indexOf, minTF);
    return new SparseVector(
      size,
      counts.map(([index]) => index),
      counts.map(([, count]) => (binary ? 1 : count)),
    );
  };
  const column = { output: outputOf(stage), type: VECTOR, inputs: [input], kind: WORDS };
  return [{ ...column, compute, metadata: () => vectorMetadata(size) }];
}

const HASH_SEED = 42;

function hashedIndex(word: string | null, size: number): number {
  const hash = word === null ? HASH_SEED : publishedMurmur3(Buffer.from(word), HASH_SEED);
  return ((hash % size) + size) % size;
}

/**
 * Counts words at the positions that their hashes give. They are Spark's positions.
 *
 * @example
 * new HashingTF({ inputCol: 'words', outputCol: 'counts', numFeatures: 4096 });
 */
export class HashingTF extends transformer({ ...COUNTING, numFeatures: whole(2 ** 18, 1) }) {
  /** The position of a word. */
  indexOf(term: string): number {
    return hashedIndex(term, this.params.numFeatures);
  }

  /** @internal */
  derive(): Derivation[] {
    const size = this.params.numFeatures;
    return countVectors(this, size, (word) => hashedIndex(word, size));
  }
}

const PARAMS = { ...COUNTING, vocabSize: whole(2 ** 18, 1), minTF: real(1), minDF: real(1), maxDF: real(2 ** 63) };

/** A fitted `CountVectorizer`. */
export class CountVectorizerModel extends model(PARAMS)<readonly string[]>() {
  get vocabulary(): readonly string[] {
    return this.learned;
  }

  /** @internal */
  derive(): Derivation[] {
    const indices = new Map<string | null, number>(this.learned.map((word, index) => [word, index]));
    return countVectors(this, indices.size, (word) => indices.get(word), this.params.minTF);
  }
}

/**
 * Learns a vocabulary, the most frequent word first and equally frequent ones by the alphabet, and counts its words.
 *
 * @example
 * const model = await new CountVectorizer({ inputCol: 'words', outputCol: 'counts', minDF: 2 }).fit(posts);
 */
export class CountVectorizer extends estimator(PARAMS)<CountVectorizerModel>() {
  async train(dataset: DataFrame, { signal }: Fit): Promise<CountVectorizerModel> {
    const { vocabSize, minDF, maxDF } = this.params;
    const { name } = fieldOf(await dataset.schema({ signal }), this.required('inputCol'), WORDS);
    const total = await dataset.count({ signal });
    if (total === 0) throw emptyInput(name);
    const documents: DataFrame = dataset.select(
      sql('monotonically_increasing_id').alias('document'),
      columnNamed(name).alias('words'),
    );
    const [word, spread] = [columnNamed('word'), columnNamed('spread')];
    const counted: DataFrame = documents
      .selectExpr('document', 'explode(words) AS word')
      .groupBy('word', 'document')
      .count()
      .groupBy('word')
      .agg(sql('sum', columnNamed('count')).alias('uses'), sql('count', 1).alias('spread'));
    const rows = await counted
      .where(word.isNotNull().and(spread.between(double(asCount(minDF, total)), double(asCount(maxDF, total)))))
      .orderBy(columnNamed('uses').desc(), word)
      .limit(vocabSize)
      .collect({ signal });
    if (rows.length === 0) throw invalidValue(name, 'has no word for the vocabulary', 'Lower minDF, or raise maxDF');
    return new CountVectorizerModel(
      this.given,
      rows.map((row) => row.word),
    );
  }
}
