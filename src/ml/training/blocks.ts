import type { RDD } from '../../api/rdd/rdd.ts';
import type { RunOptions } from '../../engine/engine.ts';
import { addInto } from '../linalg/arrays.ts';

/** Works through one partition. It is a top-level function, so that executors keep its compiled code between passes. */
export type Kernel<B, Args, Result> = (blocks: Iterable<B>, args: Args, partition: number) => Result;

function addArrays(a: Float64Array, b: Float64Array): Float64Array {
  return addInto(a, b);
}

/**
 * Packed records that stay on the executors while a model is fitted. Every pass starts from them, with its state as an
 * argument, so that no lineage grows from one iteration to the next.
 */
export class Blocks<B> {
  readonly rdd: RDD<B>;
  readonly #run: RunOptions;

  constructor(rdd: RDD<B>, { signal }: RunOptions) {
    this.rdd = rdd;
    this.#run = { signal };
  }

  /** Keeps the blocks while `work` runs. */
  async cached<R>(work: (blocks: this) => Promise<R>): Promise<R> {
    this.rdd.cacheReadOnly();
    try {
      return await work(this);
    } finally {
      this.rdd.unpersist();
    }
  }

  /** The result for each partition. */
  collect<Args, R>(kernel: Kernel<B, Args, R>, args: Args): Promise<R[]> {
    return this.#results(kernel, args).collect(this.#run);
  }

  reduce<Args, R>(kernel: Kernel<B, Args, R>, args: Args, merge: (a: R, b: R) => R): Promise<R> {
    return this.#results(kernel, args).treeReduce(merge, this.#run);
  }

  sum<Args>(kernel: Kernel<B, Args, Float64Array>, args: Args): Promise<Float64Array> {
    return this.reduce(kernel, args, addArrays);
  }

  /** Other blocks, made from these. */
  map<Args, C>(kernel: Kernel<B, Args, Iterable<C>>, args: Args): Blocks<C> {
    const made = this.rdd.mapPartitionsWithIndex((partition, blocks) => kernel(blocks, args, partition) as never);
    return new Blocks(made as RDD<C>, this.#run);
  }

  #results<Args, R>(kernel: Kernel<B, Args, R>, args: Args): RDD<R> {
    return this.rdd.mapPartitionsWithIndex((partition, blocks) => [kernel(blocks, args, partition)] as never) as RDD<R>;
  }
}
