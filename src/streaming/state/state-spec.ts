import { functionArgument } from '../../api/rdd/arguments.ts';
import type { Partitioner } from '../../api/rdd/partitioner.ts';
import type { RDD } from '../../api/rdd/rdd.ts';
import { lineageOf } from '../../api/rdd/transformations.ts';
import type { Pair, Partitioning, Tupled } from '../../api/rdd/typing.ts';
import { type DurationLike, millisecondsArgument } from '../duration.ts';
import type { State } from './state.ts';

/** `value` is `undefined` when the key is timing out. A result of `undefined` gives no record. */
export type MappingFunction<K, V, S, U> = (key: K, value: V | undefined, state: State<S>, time: Date) => U | undefined;

export interface StateOptions<K, V, S, U> {
  readonly mapping: MappingFunction<K, V, S, U>;
  readonly initial?: RDD<Pair<K, S>>;
  readonly partitioning?: Partitioning;
  /** In milliseconds. */
  readonly timeout?: number;
}

/**
 * What `mapWithState` does.
 *
 * @example
 * const totals = StateSpec.function((word: string, n: number | undefined, state: State<number>) => {
 *   state.update((state.getOption() ?? 0) + (n ?? 0));
 *   return [word, state.get()];
 * });
 */
export class StateSpec<K, V, S, U> {
  /** @internal */
  options: StateOptions<K, V, S, U>;

  private constructor(mapping: MappingFunction<K, V, S, U>) {
    this.options = { mapping };
  }

  /** The function is called for each record, in the order of the batch. */
  static function<K, V, S, U extends Tupled>(mapping: MappingFunction<K, V, S, U>): StateSpec<K, V, S, U> {
    return new StateSpec(functionArgument('mappingFunction', mapping));
  }

  /** The states before the first batch. A job that resumes from a checkpoint does not read them again. */
  initialState(rdd: RDD<Pair<K, S>>): this {
    lineageOf(rdd);
    return this.#with({ initial: rdd });
  }

  numPartitions(numPartitions: number): this {
    return this.#with({ partitioning: numPartitions });
  }

  partitioner(partitioner: Partitioner): this {
    return this.#with({ partitioning: partitioner });
  }

  /** A key that has had no record for longer than this gets one last call, and loses its state. */
  timeout(idleDuration: DurationLike): this {
    return this.#with({ timeout: millisecondsArgument('idleDuration', idleDuration) });
  }

  #with(options: Partial<StateOptions<K, V, S, U>>): this {
    this.options = { ...this.options, ...options };
    return this;
  }
}
