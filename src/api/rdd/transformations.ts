import { SparkError } from '../../core/errors.ts';
import type { Definition } from '../../engine/job.ts';
import { type AsyncOptions, asyncLanes, computed, SAME_PARTITION } from '../../engine/job-datasets.ts';
import type { StepKind } from '../../executor/fusion.ts';
import type { UserFunction } from '../../executor/operators/call.ts';
import { operator } from '../../executor/operators/describe.ts';
import type { Partition, PartitionResult } from '../../executor/partition.ts';
import { sliceStart } from '../../executor/slices.ts';
import type { Operator } from '../../executor/stage.ts';
import { shareArgument, textArgument, wrongArgument } from '../dataframe/arguments.ts';
import { asyncArgument, functionArgument, type Keywords, keywords, partitionsArgument, seedOf } from './arguments.ts';
import { RddCore } from './core.ts';
import { Lineage } from './lineage.ts';
import type { RDD } from './rdd.ts';
import { dealt, isPartitionedBy } from './shuffle.ts';
import type { Many, Tupled, TupleHint } from './typing.ts';

interface Preserving {
  /** The function leaves every key in its partition, so the partitioner still holds. */
  readonly preservesPartitioning?: boolean;
}

type PreservingArguments = Keywords<[preservesPartitioning: boolean], Preserving>;

function preserves(args: PreservingArguments): boolean {
  return keywords<Preserving>(args, 'preservesPartitioning').preservesPartitioning ?? false;
}

interface SampleOptions {
  readonly withReplacement?: boolean;
  readonly fraction?: number;
  readonly seed?: number;
}

interface PipeOptions {
  readonly env?: Readonly<Record<string, string>>;
  readonly checkCode?: boolean;
}

export function lineageOf(other: unknown): Lineage {
  if (other instanceof RddCore) return other.lineage;
  throw wrongArgument('NOT_RDD', 'other', 'an RDD', other);
}

/** RDDs that share a partitioner keep it, partition by partition. Others are laid end to end. */
export function unionOf(inputs: readonly Lineage[]): Lineage {
  const partitioner = inputs[0]?.partitioner;
  if (partitioner && inputs.every((input) => isPartitionedBy(input, partitioner))) {
    return new Lineage('union', partitioner.numPartitions, computed(operator('concat'), inputs), { partitioner });
  }
  const ends: number[] = [];
  const parents = inputs.map((dataset) => {
    const offset = ends.at(-1) ?? 0;
    ends.push(offset + dataset.partitions);
    return { dataset, mapping: { offset } };
  });
  return new Lineage('union', ends.at(-1) ?? 0, {
    kind: 'compute',
    operator: operator('select', undefined, ends),
    parents,
  });
}

/** Splits a command into words as a shell would, with quotes and backslashes, and expands nothing. */
function commandWords(command: string): string[] {
  const words = command.match(/(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s"'\\])+/g) ?? [];
  const unquote = (_: string, double?: string, single?: string, escaped?: string): string =>
    double?.replace(/\\(["\\])/g, '$1') ?? single ?? escaped!;
  return words.map((word) => word.replace(/"((?:\\.|[^"\\])*)"|'([^']*)'|\\(.)/g, unquote));
}

/** The transformations that need no keys. */
export abstract class Transformations<out T> extends RddCore {
  /** One record for each: `words.map((word) => [word, 1])`. The function must not be asynchronous. */
  map<U extends Tupled>(f: (record: T) => U, ...args: PreservingArguments): RDD<U> {
    return this.step('map', f, preserves(args));
  }

  /** Any number of records for each: `lines.flatMap((line) => line.split(' '))`. */
  flatMap<U extends Tupled>(f: (record: T) => Many<U>, ...args: PreservingArguments): RDD<U> {
    return this.step('flatMap', f, preserves(args));
  }

  /** The records for which the function gives something true. */
  filter<U extends T>(f: (record: T) => record is U): RDD<U>;
  filter(f: (record: T) => unknown): RDD<T>;
  filter(f: (record: T) => unknown): RDD<T> {
    return this.step('filter', f, true);
  }

  /** Pairs each record with a key: `users.keyBy((user) => user.id)`. */
  keyBy<K extends Tupled>(f: (record: T) => K): RDD<[K, T]> {
    return this.step('keyBy', f, false);
  }

  /**
   * `map` for an asynchronous function. The order is kept.
   *
   * @example
   * urls.mapAsync(async (url) => (await fetch(url)).status, { concurrency: 8, retries: 2, timeout: 5000 });
   */
  mapAsync<U extends Tupled>(f: (record: T) => PromiseLike<U | TupleHint> | U, options: AsyncOptions = {}): RDD<U> {
    const { lineage, context } = this;
    const { maxTasks, limits } = asyncLanes(asyncArgument(options), lineage.partitions, context.defaultParallelism);
    const step = operator('mapAsync', functionArgument('f', f), limits);
    return context.rdd(new Lineage('mapAsync', lineage.partitions, computed(step, [lineage], maxTasks)));
  }

  /**
   * Calls a function once for each partition. It may be a generator, and it may be asynchronous.
   *
   * @example
   * numbers.mapPartitions((part) => [[...part].length]);
   */
  mapPartitions<U extends Tupled>(
    f: (records: Partition<T>) => PartitionResult<U> | Many<U>,
    ...args: PreservingArguments
  ): RDD<U> {
    const name = 'mapPartitions';
    return this.derive(name, operator('mapPartitions', functionArgument('f', f), { name }), preserves(args));
  }

  /** `mapPartitions`, with the number of the partition first. */
  mapPartitionsWithIndex<U extends Tupled>(
    f: (index: number, records: Partition<T>) => PartitionResult<U> | Many<U>,
    ...args: PreservingArguments
  ): RDD<U> {
    const name = 'mapPartitionsWithIndex';
    const step = operator('mapPartitions', functionArgument('f', f), { name, withIndex: true });
    return this.derive(name, step, preserves(args));
  }

  /** Calls a function with the same partition of each RDD. They must have as many partitions. */
  zipPartitions<B, U extends Tupled>(
    other: RDD<B>,
    f: (first: Partition<T>, second: Partition<B>) => PartitionResult<U> | Many<U>,
    ...args: PreservingArguments
  ): RDD<U>;
  zipPartitions<const Others extends readonly unknown[], U extends Tupled>(
    others: { readonly [I in keyof Others]: RDD<Others[I]> },
    f: (first: Partition<T>, ...rest: { [I in keyof Others]: Partition<Others[I]> }) => PartitionResult<U> | Many<U>,
    ...args: PreservingArguments
  ): RDD<U>;
  zipPartitions(others: unknown, f: UserFunction, ...args: PreservingArguments): RDD<unknown> {
    const name = 'zipPartitions';
    return this.#zipped(
      name,
      operator('mapPartitions', functionArgument('f', f), { name }),
      [others].flat(),
      preserves(args),
    );
  }

  /** Pairs the records of two RDDs by position. Their partitions must match in number and in length. */
  zip<U>(other: RDD<U>): RDD<[T, U]> {
    return this.#zipped('zip', operator('zip'), [other], false);
  }

  /** Pairs each record with its position, from 0. The first action counts the partitions for that. */
  zipWithIndex(): RDD<[T, number]> {
    const parent = this.lineage;
    const numbered = (starts: number[]): Operator => operator('number', undefined, { starts, stride: 1 });
    const lineage = parent.through('zipWithIndex', numbered([0]));
    const allButLast = Array.from({ length: Math.max(0, parent.partitions - 1) }, (_, partition) => partition);
    lineage.needs(async (action) => {
      const starts = [0];
      for (const count of await action.records<number>(parent, operator('count'), allButLast))
        starts.push(starts.at(-1)! + count);
      lineage.definition = computed(numbered(starts), [parent]);
    });
    return this.context.rdd(lineage);
  }

  /** Pairs each record with a number that no other has, with no job to count. */
  zipWithUniqueId(): RDD<[T, number]> {
    return this.derive('zipWithUniqueId', operator('number', undefined, { stride: this.lineage.partitions }));
  }

  /** One array for each partition. */
  glom(): RDD<T[]> {
    return this.derive('glom', operator('glom'));
  }

  /** The records of both, with duplicates. */
  union<U = T>(other: RDD<U>): RDD<T | U> {
    return this.context.rdd(unionOf([this.lineage, lineageOf(other)]));
  }

  /** Every pair of a record of this RDD and one of the other. */
  cartesian<U>(other: RDD<U>): RDD<[T, U]> {
    const [left, right] = [this.lineage, lineageOf(other)];
    const length = left.partitions * right.partitions;
    const parents = [
      { dataset: left, mapping: Array.from({ length }, (_, p) => [Math.floor(p / right.partitions)]) },
      { dataset: right, mapping: Array.from({ length }, (_, p) => [p % right.partitions]) },
    ];
    return this.context.rdd(
      new Lineage('cartesian', length, { kind: 'compute', operator: operator('cartesian'), parents }),
    );
  }

  /** Spreads the records evenly over this many partitions, by a shuffle. */
  repartition(numPartitions: number): RDD<T> {
    return this.context.rdd(
      dealt(this.lineage, partitionsArgument(numPartitions)).through('repartition', operator('select')),
    );
  }

  /** Joins neighbouring partitions, with no shuffle unless one is asked for. */
  coalesce(numPartitions: number, ...args: Keywords<[shuffle: boolean], { shuffle?: boolean }>): RDD<T> {
    if (keywords<{ shuffle: boolean }>(args, 'shuffle').shuffle) return this.repartition(numPartitions);
    const dataset = this.lineage;
    const length = Math.min(partitionsArgument(numPartitions), dataset.partitions);
    const start = (group: number): number => sliceStart(group, dataset.partitions, length);
    const groups = Array.from({ length }, (_, p) =>
      Array.from({ length: start(p + 1) - start(p) }, (_, i) => start(p) + i),
    );
    const mapping = length === dataset.partitions ? SAME_PARTITION : groups;
    const definition: Definition = { kind: 'compute', operator: operator('select'), parents: [{ dataset, mapping }] };
    return this.context.rdd(new Lineage('coalesce', length, definition));
  }

  /** A random part, the same at every action: `sample(false, 0.1, 42)`. */
  sample(...args: Keywords<[withReplacement: boolean, fraction: number, seed: number], SampleOptions>): RDD<T> {
    const {
      withReplacement = false,
      fraction,
      seed,
    } = keywords<SampleOptions>(args, 'withReplacement', 'fraction', 'seed');
    const upper = shareArgument('fraction', fraction, withReplacement ? Infinity : 1);
    return this.derive(
      'sample',
      operator('sample', undefined, { withReplacement, lower: 0, upper, seed: seedOf(seed) }),
      true,
    );
  }

  /** Parts with no record in common, of sizes in proportion to the weights: `randomSplit([0.8, 0.2], 42)`. */
  randomSplit(weights: readonly number[], ...args: Keywords<[seed: number], { seed?: number }>): RDD<T>[] {
    const seed = seedOf(keywords<{ seed: number }>(args, 'seed').seed);
    const sums = [0];
    for (const weight of weights) sums.push(sums.at(-1)! + shareArgument('weights', weight, Infinity));
    const total = sums.at(-1)!;
    if (total === 0) throw wrongArgument('VALUE_NOT_POSITIVE', 'weights', 'numbers with a positive sum', weights);
    return weights.map((_, i) => {
      const options = { withReplacement: false, lower: sums[i] / total, upper: sums[i + 1] / total, seed };
      return this.derive('randomSplit', operator('sample', undefined, options), true);
    });
  }

  /** Sends each partition as lines through a program, with no shell: `pipe('grep -i error')` or `pipe(['wc', '-l'])`. */
  pipe(
    command: string | readonly string[],
    ...args: Keywords<[env: PipeOptions['env'], checkCode: boolean], PipeOptions>
  ): RDD<string> {
    const isOptions = (given: unknown): boolean => ['env', 'checkCode'].some((name) => name in Object(given));
    const { env, checkCode = false } = keywords<PipeOptions>(
      isOptions(args.at(-1)) ? args : [...args, {}],
      'env',
      'checkCode',
    );
    const words = Array.isArray(command) ? [...command] : commandWords(textArgument('command', command));
    if (words.length === 0) throw wrongArgument('CANNOT_BE_EMPTY', 'command', 'a program', command);
    return this.derive('pipe', operator('pipe', undefined, { command: words, env: { ...env }, checkCode }));
  }

  /** @internal */
  protected step<U>(kind: StepKind, f: UserFunction, keepsKeys: boolean): RDD<U> {
    return this.derive(kind, operator('step', functionArgument('f', f), kind), keepsKeys);
  }

  #zipped<U>(name: string, step: Operator, others: readonly unknown[], keepsKeys: boolean): RDD<U> {
    const inputs = [this.lineage, ...others.map(lineageOf)];
    const counts = inputs.map(({ partitions }) => partitions);
    if (new Set(counts).size > 1) {
      throw new SparkError(
        'ZIP_LENGTH_MISMATCH',
        `${name} needs equal numbers of partitions, and got ${counts.join(' and ')}.`,
      );
    }
    const partitioner = keepsKeys ? this.partitioner : undefined;
    return this.context.rdd(new Lineage(name, counts[0], computed(step, inputs), { partitioner }));
  }
}
