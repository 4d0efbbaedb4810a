import type { DataFrame } from '../../api/dataframe/dataframe.ts';
import { DenseVector } from '../../core/values/vectors.ts';
import { scaled } from '../linalg/vectors.ts';
import { estimator, type Fit } from '../pipeline/estimator.ts';
import { ONE_COLUMN, whole } from '../pipeline/params.ts';
import { type Derivation, model } from '../pipeline/transformer.ts';
import { type Block, forEachStored } from '../training/block.ts';
import { mapVectors, withVectors } from './vector-stage.ts';

const PARAMS = { ...ONE_COLUMN, minDocFreq: whole(0) };

interface Learned {
  readonly numDocs: number;
  /** 0 for the terms below `minDocFreq`. */
  readonly docFreq: Float64Array;
  readonly idf: Float64Array;
}

/** A fitted `IDF`. */
export class IDFModel extends model(PARAMS)<Learned>() {
  get idf(): DenseVector {
    return new DenseVector([...this.learned.idf]);
  }

  get docFreq(): number[] {
    return [...this.learned.docFreq];
  }

  get numDocs(): number {
    return this.learned.numDocs;
  }

  /** @internal */
  derive(): Derivation[] {
    const { idf } = this.learned;
    return mapVectors(this, idf.length, (vector) => scaled(vector, idf));
  }
}

function countDocuments(blocks: Iterable<Block>, size: number): Float64Array {
  const counts = new Float64Array(size);
  const see = (term: number, value: number): void => {
    if (value > 0) counts[term]++;
  };
  for (const block of blocks) for (let row = 0; row < block.rows; row++) forEachStored(block, row, see);
  return counts;
}

/**
 * Weighs counts of terms down by the number of documents that have them.
 *
 * @example
 * new IDF({ inputCol: 'counts', outputCol: 'features' });
 */
export class IDF extends estimator(PARAMS)<IDFModel>() {
  train(dataset: DataFrame, fit: Fit): Promise<IDFModel> {
    const { minDocFreq } = this.params;
    return withVectors(this, dataset, fit, async ({ blocks, size, rows }) => {
      const counts = await blocks.sum(countDocuments, size);
      return new IDFModel(this.given, {
        numDocs: rows,
        docFreq: counts.map((count) => (count >= minDocFreq ? count : 0)),
        idf: counts.map((count) => (count >= minDocFreq ? Math.log((rows + 1) / (count + 1)) : 0)),
      });
    });
  }
}
