import { TRAVEL, type Travel } from '../../closure/index.ts';
import type { RunOptions } from '../../engine/engine.ts';
import type { AsyncOptions } from '../../engine/job-datasets.ts';
import { requestedPartitioning } from '../../engine/job-frames.ts';
import type { UserFunction } from '../../executor/operators/call.ts';
import type { Partition, PartitionResult } from '../../executor/partition.ts';
import type { DataFrame } from '../dataframe/dataframe.ts';
import { Exploration } from '../dataframe/exploration.ts';
import type { RowOf } from '../dataframe/typing/columns.ts';
import type { RowOfSchema } from '../dataframe/typing/schemas.ts';
import type { SchemaLike } from '../session/schemas.ts';
import { asyncArgument } from './arguments.ts';
import { DRIVER_ADVICE } from './core.ts';
import { rddOfFrame } from './from-frame.ts';
import { mapPlan } from './map-plan.ts';
import type { RDD } from './rdd.ts';

/** The layer of DataFrame that runs the user's functions over rows, on all cores. */
export abstract class FrameFunctions<R> extends Exploration<R> {
  /** The rows as an RDD of plain objects. The query runs once, at the RDD's first action. */
  get rdd(): RDD<RowOf<R>> {
    return rddOfFrame(this);
  }

  /**
   * Calls a function once for each partition. It gives rows of `schema`, and may be a generator or asynchronous.
   *
   * @example
   * df.mapPartitions(function* (rows) { for (const { id } of rows) yield { twice: id * 2 }; }, 'twice bigint');
   */
  mapPartitions<const S extends SchemaLike>(
    f: (rows: Partition<RowOf<R>>) => PartitionResult<unknown>,
    schema: S,
  ): DataFrame<RowOfSchema<S>> {
    if (requestedPartitioning(this.plan).keys.length > 0) return this.rdd.mapPartitions(f).toDF(schema);
    return this.derive(mapPlan({ kind: 'partition' }, f, [{ plan: this.plan }], schema));
  }

  /**
   * One row of `schema` for each row, from an asynchronous function. The order is kept.
   *
   * @example
   * df.mapAsync(async ({ url }) => ({ status: (await fetch(url)).status }), 'status int', { concurrency: 8 });
   */
  mapAsync<const S extends SchemaLike>(
    f: (row: RowOf<R>) => unknown,
    schema: S,
    options?: AsyncOptions,
  ): DataFrame<RowOfSchema<S>>;
  mapAsync<const S extends SchemaLike>(
    f: (row: RowOf<R>) => unknown,
    options: AsyncOptions & { readonly schema: S },
  ): DataFrame<RowOfSchema<S>>;
  mapAsync(
    f: UserFunction,
    second: SchemaLike | (AsyncOptions & { schema: SchemaLike }),
    third: AsyncOptions = {},
  ): DataFrame {
    const { schema, ...options } =
      typeof second === 'object' && 'schema' in second ? second : { ...third, schema: second };
    return this.derive(mapPlan({ kind: 'async', options: asyncArgument(options) }, f, [{ plan: this.plan }], schema));
  }

  /** Calls a function for each row, on the executors. If it is asynchronous, each call is awaited. */
  foreach(f: (row: RowOf<R>) => unknown, options?: RunOptions): Promise<void> {
    return this.rdd.foreach(f, options);
  }

  /** Calls a function for each partition, on the executors. It may be asynchronous. */
  foreachPartition(f: (rows: Partition<RowOf<R>>) => unknown, options?: RunOptions): Promise<void> {
    return this.rdd.foreachPartition(f, options);
  }

  /** @internal */
  [TRAVEL](): Travel {
    return { refusal: 'a DataFrame, which works on the driver only', advice: DRIVER_ADVICE };
  }
}
