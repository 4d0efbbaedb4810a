/** The recent RDDs of a stream, computed once and kept packed. Lengths count batches. */
import type { Partitioner } from '../../api/rdd/partitioner.ts';
import type { RDD } from '../../api/rdd/rdd.ts';
import type { SparkContext } from '../../api/rdd/spark-context.ts';
import type { Pair, Tupled } from '../../api/rdd/typing.ts';
import type { Generated, Keeper, Saved, StreamBatch } from '../node.ts';
import { type Packed, pack, packedOfRecord, recordOfPacked, unpack } from '../packed.ts';

export interface WindowSize {
  readonly length: number;
  readonly slide: number;
}

type Merge = (a: unknown, b: unknown) => unknown;
type Pairs = RDD<Pair<unknown, unknown>>;

/** How a window of reduced pairs follows from the one before. */
export interface Inversion {
  readonly reduce: Merge;
  readonly invert: Merge;
  readonly keep: ((pair: [unknown, unknown]) => unknown) | undefined;
  readonly partitioner: Partitioner;
}

/** The blocks of each partition, counted: first those of the batch's own RDD, and then those of any running result. */
interface Entry {
  readonly counts: number[];
  readonly ownPartitions: number;
  readonly hasResult: boolean;
}

function slid(previous: Pairs, left: Pairs, entered: Pairs, { reduce, invert, keep, partitioner }: Inversion): Pairs {
  const [before, gone, come] = [previous, left, entered].map((pairs) => pairs.partitionBy(partitioner));
  const result = before
    .cogroup(gone, come)
    .filter(([, [old, , added]]) => old.length + added.length > 0)
    .mapValues(([old, removed, added]) => {
      const rest = old.map((value) => removed.reduce((a, b) => invert(a, b), value));
      return rest.concat(added).reduce((a, b) => reduce(a, b)) as Tupled;
    });
  return keep ? result.filter(keep) : result;
}

export class Window implements Keeper {
  readonly shape: string;
  readonly #sc: SparkContext;
  readonly #size: WindowSize;
  readonly #inversion: Inversion | undefined;
  readonly #slices = new Map<number, RDD<unknown>>();
  #result: RDD<unknown>;

  constructor(shape: string, sc: SparkContext, size: WindowSize, inversion?: Inversion) {
    this.shape = shape;
    this.#sc = sc;
    this.#size = size;
    this.#inversion = inversion;
    this.#result = sc.emptyRDD();
  }

  restore(entries: readonly Saved[]): void {
    for (const { number, value, blobs } of entries as Saved<Entry>[]) {
      const packed = packedOfRecord({ value: value.counts, blobs });
      this.#slices.set(number, unpack(this.#sc, packed.slice(0, value.ownPartitions)));
      if (value.hasResult) this.#result = unpack(this.#sc, packed.slice(value.ownPartitions));
    }
  }

  /** Takes in the parent's RDD, and gives the window where one ends with this batch. */
  async step(batch: StreamBatch, rdd: RDD<unknown>): Promise<Generated> {
    const { number } = batch;
    const { length, slide } = this.#size;
    const inversion = this.#inversion;
    const own = await pack(rdd);
    this.#slices.set(number, unpack(this.#sc, own, rdd.partitioner));
    const isDue = number % slide === 0;
    const result = isDue && inversion ? await this.#slide(number, inversion) : undefined;
    // The next result needs the last one, and all that was in it.
    const keepFrom = (inversion ? number - (number % slide) : number) - length + 1;
    for (const old of this.#slices.keys()) if (old < keepFrom) this.#slices.delete(old);
    const entry = () => {
      const { value: counts, blobs } = recordOfPacked(own.concat(result ?? []));
      return { value: { counts, ownPartitions: own.length, hasResult: result !== undefined } satisfies Entry, blobs };
    };
    await batch.save(this, entry, keepFrom);
    if (!isDue) return undefined;
    // A transformation of its own, so that what the user does to it leaves the next window alone.
    return inversion ? this.#sc.union([this.#result]) : this.#between(number - length, number);
  }

  async #slide(end: number, inversion: Inversion): Promise<Packed> {
    const { length, slide } = this.#size;
    const left = this.#between(end - slide - length, Math.min(end - length, end - slide));
    const entered = this.#between(Math.max(end - length, end - slide), end);
    const packed = await pack(slid(this.#result as Pairs, left as Pairs, entered as Pairs, inversion));
    this.#result = unpack(this.#sc, packed, inversion.partitioner);
    return packed;
  }

  #between(after: number, last: number): RDD<unknown> {
    return this.#sc.union(
      [...this.#slices].filter(([number]) => number > after && number <= last).map(([, rdd]) => rdd),
    );
  }
}
