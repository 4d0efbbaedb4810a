import type { AsyncOptions } from '../../engine/job-datasets.ts';
import type { UserFunction } from '../../executor/operators/call.ts';
import { integerArgument, isPlainObject, seedArgument, wrongArgument } from '../dataframe/arguments.ts';

/** Any leading part of `Positional`, and then the rest by name, as Python's keyword arguments allow. */
export type Keywords<Positional extends unknown[], Options> =
  | Positional
  | [...Positional, options: Options]
  | (Positional extends [...infer Fewer, unknown] ? Keywords<Fewer, Options> : never);

/** Gathers `Keywords` into their options. `names` are those of the positional ones. */
export function keywords<Options>(args: readonly unknown[], ...names: (keyof Options & string)[]): Partial<Options> {
  const last = args.at(-1);
  const positional = isPlainObject(last) ? args.slice(0, -1) : args;
  const given = Object.fromEntries(positional.slice(0, names.length).map((value, i) => [names[i], value]));
  const unknown = isPlainObject(last) && Object.keys(last).find((name) => !names.includes(name as never));
  if (unknown) throw wrongArgument('VALUE_NOT_ALLOWED', 'options', `an object with ${names.join(', ')}`, last);
  return { ...given, ...(isPlainObject(last) ? last : {}) } as Partial<Options>;
}

export function functionArgument<F extends UserFunction>(name: string, value: F): F {
  if (typeof value === 'function') return value;
  throw wrongArgument('NOT_CALLABLE', name, 'a function', value);
}

/** Far above real use, and low enough that a slip does not exhaust the driver's memory. */
const MAX_PARTITIONS = 1 << 20;

export function partitionsArgument(value: unknown, name = 'numPartitions'): number {
  if (integerArgument(name, value, 1) <= MAX_PARTITIONS) return value as number;
  throw wrongArgument('VALUE_OUT_OF_BOUNDS', name, `at most ${MAX_PARTITIONS}`, value);
}

export function seedOf(seed: unknown): number {
  return Number(BigInt.asIntN(53, seedArgument(seed)));
}

export function asyncArgument(options: AsyncOptions): AsyncOptions {
  if (!isPlainObject(options))
    throw wrongArgument('NOT_DICT', 'options', 'an object such as { concurrency: 8 }', options);
  const { concurrency, retries, timeout } = keywords<AsyncOptions>([options], 'concurrency', 'retries', 'timeout');
  return {
    concurrency: concurrency === undefined ? undefined : integerArgument('concurrency', concurrency, 1),
    retries: retries === undefined ? undefined : integerArgument('retries', retries, 0),
    timeout: timeout === undefined ? undefined : integerArgument('timeout', timeout, 1),
  };
}
