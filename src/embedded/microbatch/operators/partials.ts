/** Aggregates taken apart into values that can be kept between batches and merged. */
import { isNumeric } from '../../../core/type-traits.ts';
import { BIGINT, type DataType, type DecimalType, DOUBLE } from '../../../core/types.ts';
import { decimalAverage } from '../../../functions/aggregates/sums.ts';
import { constant } from '../../../functions/constant.ts';
import { defaultCastMode, implicitCast } from '../../../functions/convert.ts';
import type { Environment } from '../../../functions/environment.ts';
import { resolveFunction } from '../../../functions/resolve.ts';
import type { AggregateCall, ScalarSql, Typed } from '../../../functions/typed.ts';

export interface Partial {
  /** The values to keep, as aggregates of a group's rows in one batch. */
  readonly parts: readonly Typed[];
  /** The same values, as aggregates of several sets of them. `age` is lowest for the oldest set. */
  merge(parts: readonly Typed[], age: Typed): Typed[];
  finish(parts: readonly Typed[]): Typed;
}

/** Those that merge by being applied to their own results. */
const SELF_MERGING = new Set(['min', 'max', 'bool_and', 'bool_or', 'bit_and', 'bit_or', 'bit_xor', 'product']);
const COUNTS = new Set(['count', 'count_if', 'regr_count']);
const SPREADS = /^(stddev|var)_(samp|pop)$/;

function custom(name: string, type: DataType, args: readonly Typed[], sql: ScalarSql): Typed {
  return { kind: 'apply', name, type, nullable: true, text: name, args, sql };
}

type Moments = [count: bigint, mean: number, variance: number];

/** Chan's rule, which stays exact where a sum of squares would cancel out. */
function mergeMoments(all: readonly Moments[]): Moments {
  let [count, mean, squares] = [0, 0, 0];
  for (const [rows, itsMean, variance] of all.filter(([rows]) => rows > 0n)) {
    const [added, delta] = [Number(rows), itsMean - mean];
    squares += variance * added + (delta * delta * count * added) / (count + added);
    count += added;
    mean += (delta * added) / count;
  }
  return [BigInt(count), mean, count > 0 ? squares / count : 0];
}

export class Partials {
  readonly #env: Environment;

  constructor(env: Environment) {
    this.#env = env;
  }

  fn(name: string, ...args: Typed[]): Typed {
    return resolveFunction(name, args, this.#env);
  }

  /** Gives `undefined` for an aggregate that needs all its rows. */
  of(call: AggregateCall): Partial | undefined {
    const { name, type } = call;
    if (COUNTS.has(name))
      return this.#single(
        call,
        (part) => this.fn('sum', part),
        (part) => this.fn('coalesce', part, constant(0n, BIGINT)),
      );
    if (SELF_MERGING.has(name)) return this.#single(call, (part) => this.fn(name, part));
    if (SPREADS.test(name)) return this.#spread(call);
    switch (name) {
      case 'sum':
        return this.#overflowsQuietly(type) ? undefined : this.#single(call, (part) => this.#total(part));
      case 'avg':
        return this.#average(call);
      case 'min_by':
      case 'max_by':
        return this.#extreme(call);
      case 'first':
      case 'last':
      case 'any_value':
        return this.#edge(call);
      case 'collect_list':
      case 'collect_set':
        return this.list(call, name === 'collect_set');
      default:
        return undefined;
    }
  }

  /** Keeps the elements that `collected` gathers. */
  list(collected: Typed, distinct: boolean): Partial {
    const joined = (part: Typed): Typed => this.fn('flatten', this.fn('collect_list', part));
    return this.#single(
      collected,
      (part) => (distinct ? this.fn('array_distinct', joined(part)) : joined(part)),
      (part) => this.fn('coalesce', part, constant([], part.type)),
    );
  }

  #single(part: Typed, merge: (part: Typed, age: Typed) => Typed, finish = (kept: Typed): Typed => kept): Partial {
    return { parts: [part], merge: ([kept], age) => [merge(kept, age)], finish: ([kept]) => finish(kept) };
  }

  /** Another aggregate of the rows that `call` sees. */
  #beside(call: AggregateCall, name: string, value: Typed): Typed {
    return resolveFunction(name, [value], this.#env, { filter: call.filtered ? call.args.at(-1) : undefined });
  }

  /** The null of an overflow would be lost in the next sum. */
  #overflowsQuietly(type: DataType): boolean {
    return type.kind === 'decimal' && !this.#env.ansi;
  }

  #total(part: Typed): Typed {
    return implicitCast(this.fn('sum', part), part.type, defaultCastMode(this.#env));
  }

  #average(call: AggregateCall): Partial | undefined {
    const [value] = call.args;
    if (!isNumeric(value.type) || this.#overflowsQuietly(value.type)) return undefined;
    const isExact = value.type.kind === 'decimal';
    const summed = isExact ? value : implicitCast(value, DOUBLE, 'ansi');
    return {
      parts: [this.#beside(call, 'sum', summed), this.#beside(call, 'count', value)],
      merge: (parts) => parts.map((part) => this.#total(part)),
      finish: (parts) =>
        custom('avg', call.type, parts, ([total, count], emit) =>
          isExact
            ? decimalAverage(
                `CAST(${total} AS DECIMAL(38, ${(value.type as DecimalType).scale}))`,
                count.sql,
                value.type as DecimalType,
                'ansi',
                emit,
              )
            : `(${total} / ${count})`,
        ),
    };
  }

  #extreme(call: AggregateCall): Partial {
    const bound = call.name.slice(0, 3);
    return {
      parts: [call, this.#beside(call, bound, call.args[1])],
      merge: ([value, key]) => [this.fn(call.name, value, key), this.fn(bound, key)],
      finish: ([value]) => value,
    };
  }

  /** A null among the kept values is a row's own only where no row was skipped. */
  #edge(call: AggregateCall): Partial | undefined {
    const skipsNulls = call.variant === 'true';
    if (call.filtered && !skipsNulls) return undefined;
    return this.#single(call, (part, age) =>
      this.fn(
        call.name === 'last' ? 'max_by' : 'min_by',
        part,
        skipsNulls ? this.fn('when', this.fn('isnotnull', part), age) : age,
      ),
    );
  }

  #spread(call: AggregateCall): Partial {
    const [, measure, of] = SPREADS.exec(call.name)!;
    const moments = this.fn(
      'struct',
      ...['count', 'avg', 'var_pop'].map((name) => this.#beside(call, name, call.args[0])),
    );
    const lost = Number(of === 'samp');
    return this.#single(
      moments,
      (part) =>
        custom('moments', part.type, [this.fn('collect_list', part)], (all, emit) =>
          emit.js(all, part.type, mergeMoments),
        ),
      (part) =>
        custom(call.name, DOUBLE, [part], ([kept]) => {
          const variance = `(${kept}).f2 * ((${kept}).f0 / ((${kept}).f0 - ${lost}))`;
          return `(CASE WHEN (${kept}).f0 > ${lost} THEN ${measure === 'var' ? variance : `sqrt(${variance})`} END)`;
        }),
    );
  }
}
