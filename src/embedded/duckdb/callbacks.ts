/** JavaScript functions that SQL can call. */
import duckdb from '@duckdb/node-bindings';
import { vectorOf } from '../../core/batch/build.ts';
import { datumReader, type Reader, readAll } from '../../core/batch/read.ts';
import type { Datum } from '../../core/datum.ts';
import type { DataType } from '../../core/types.ts';
import type { CallbackOptions, RowCallback, TypedSql } from '../../functions/sql/context.ts';
import { sqlType } from '../../functions/sql/dialect.ts';
import { logicalType } from './logical-types.ts';
import { readColumn } from './read-vectors.ts';
import { writeVector } from './write-vectors.ts';

export interface Callback extends CallbackOptions {
  readonly args: readonly TypedSql[];
  readonly returns: DataType;
  readonly run: RowCallback;
  /** Keeps what `run` threw, and gives the text by which the query will know it. */
  readonly fail: (error: unknown) => string;
}

function rowEvaluator({ run, nulls }: Callback, readers: readonly Reader<Datum>[]): Reader<Datum> {
  const args = new Array<Datum>(readers.length);
  return (row) => {
    for (let i = 0; i < readers.length; i++) {
      args[i] = readers[i](row);
      if (args[i] === null && !nulls) return null;
    }
    return run(...args) ?? null;
  };
}

function evaluate(callback: Callback, input: duckdb.DataChunk, output: duckdb.Vector): void {
  const length = duckdb.data_chunk_get_size(input);
  const readers = callback.args.map(({ type }, i) => datumReader(type, readColumn(input, i + 1, type, length)));
  const results = readAll(length, rowEvaluator(callback, readers));
  writeVector(output, callback.returns, vectorOf(callback.returns, results), length);
}

/**
 * DuckDB cannot forget a function. So each result type has one, whose first argument is the id of the callback to
 * run, and the callbacks come and go with their queries.
 */
export class Callbacks {
  /** Runs no statement, so that registering never waits. */
  readonly #connection: duckdb.Connection;
  readonly #dispatchers = new Map<string, string>();
  readonly #live = new Map<number, Callback>();
  #nextId = 0;

  constructor(connection: duckdb.Connection) {
    this.#connection = connection;
  }

  add(callback: Callback): { sql: string; remove: () => void } {
    const id = this.#nextId++;
    this.#live.set(id, callback);
    // The casts cost nothing where the type is right, and keep raw reads safe where it is not.
    const args = callback.args.map(({ sql, type }) => `, CAST(${sql} AS ${sqlType(type)})`).join('');
    return { sql: `${this.#dispatcher(callback)}(CAST(${id} AS DOUBLE)${args})`, remove: () => this.#live.delete(id) };
  }

  #dispatcher({ returns, volatile = false }: Callback): string {
    const key = `${volatile} ${sqlType(returns)}`;
    const known = this.#dispatchers.get(key);
    if (known) return known;
    const name = `callback_${this.#dispatchers.size}`;
    const dispatcher = duckdb.create_scalar_function();
    duckdb.scalar_function_set_name(dispatcher, name);
    duckdb.scalar_function_set_varargs(dispatcher, duckdb.create_logical_type(duckdb.Type.ANY));
    duckdb.scalar_function_set_return_type(dispatcher, logicalType(returns));
    duckdb.scalar_function_set_special_handling(dispatcher);
    if (volatile) duckdb.scalar_function_set_volatile(dispatcher);
    duckdb.scalar_function_set_function(dispatcher, (info, input, output) => this.#dispatch(info, input, output));
    duckdb.register_scalar_function(this.#connection, dispatcher);
    duckdb.destroy_scalar_function_sync(dispatcher);
    this.#dispatchers.set(key, name);
    return name;
  }

  #dispatch(info: duckdb.ScalarFunctionInfo, input: duckdb.DataChunk, output: duckdb.Vector): void {
    if (duckdb.data_chunk_get_size(input) === 0) return;
    const id = duckdb.vector_get_data(duckdb.data_chunk_get_vector(input, 0), 8);
    const callback = this.#live.get(new DataView(id.buffer, id.byteOffset).getFloat64(0, true));
    try {
      if (callback) evaluate(callback, input, output);
      else duckdb.scalar_function_set_error(info, 'The query of this callback has ended.');
    } catch (error) {
      duckdb.scalar_function_set_error(info, callback!.fail(error));
    }
  }
}
