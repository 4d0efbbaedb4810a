/** Types that let plain array literals be pairs. */
import type { Partitioner } from './partitioner.ts';

/** As a constraint, it admits every type, and makes `[word, 1]` a tuple, at any depth, with no `as const`. */
// biome-ignore lint/complexity/noBannedTypes: with null and undefined, `{}` is every value
// biome-ignore lint/suspicious/noConfusingVoidType: a function that returns nothing is a valid argument
export type Tupled = [Tupled, ...Tupled[]] | {} | null | undefined | void;

/** A record of an RDD with keys. */
export type Pair<K, V> = readonly [K, V];

export interface ShuffleOptions {
  readonly numPartitions?: number;
  readonly partitioner?: Partitioner;
  /** Gives any integer for a key, which is then taken modulo the number of partitions. */
  readonly partitionFunc?: (key: never) => number;
}

/** How the result of a shuffle is partitioned: a count, a partitioner, or either by name. */
export type Partitioning = number | Partitioner | ShuffleOptions;

/** No value has this type. In a union with a type parameter, it makes tuples of literals where a constraint cannot. */
export type TupleHint = [TupleHint, ...TupleHint[]];

/** What the function of a `flatMap` gives. */
export type Many<U> = Iterable<U> | readonly TupleHint[];
