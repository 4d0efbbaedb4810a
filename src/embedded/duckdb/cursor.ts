import duckdb from '@duckdb/node-bindings';
import { internalError } from '../../core/errors.ts';
import type { StructType } from '../../core/types.ts';
import { mismatchedColumn } from './logical-types.ts';
import { type Caller, keepInterrupting, nativeCall } from './native-calls.ts';

export function checkColumns(result: duckdb.Result, schema: StructType): void {
  const column = mismatchedColumn(result, schema);
  if (column < 0) return;
  const { name, dataType } = schema.fields[column];
  const found = column < duckdb.column_count(result) ? duckdb.Type[duckdb.column_type(result, column)] : 'nothing';
  throw internalError(`The column ${name} was not computed as ${dataType}.`, new Error(`Found ${found}.`));
}

/** The chunks of one SELECT. The next is fetched while the caller works on the last. */
export class Cursor {
  readonly #connection: duckdb.Connection;
  readonly #caller: Caller;
  #statement?: duckdb.PreparedStatement;
  #result?: duckdb.Result;
  #pending?: Promise<duckdb.DataChunk | null>;
  #drained = false;
  #closed?: Promise<void>;

  constructor(connection: duckdb.Connection, caller: Caller, sql: string, schema: StructType) {
    this.#connection = connection;
    this.#caller = caller;
    this.#request(async () => {
      this.#statement = await duckdb.prepare(connection, sql);
      this.#result = await duckdb.execute_prepared_streaming(this.#statement);
      checkColumns(this.#result, schema);
      return duckdb.fetch_chunk(this.#result);
    });
  }

  #request(call = () => duckdb.fetch_chunk(this.#result!)): void {
    this.#pending = nativeCall(this.#connection, this.#caller, call);
    // Its failure is reported by `next`, or does not matter after `close`.
    this.#pending.catch(() => {});
  }

  async next(): Promise<duckdb.DataChunk | undefined> {
    this.#caller.signal?.throwIfAborted();
    if (!this.#pending) this.#request();
    const chunk = await this.#pending;
    this.#caller.signal?.throwIfAborted();
    this.#pending = undefined;
    this.#drained = !chunk || duckdb.data_chunk_get_size(chunk) === 0;
    // A fetch that waits for a callback would keep the caller from exiting between two chunks.
    if (!this.#drained && !this.#caller.callsBack) this.#request();
    return this.#drained ? undefined : chunk!;
  }

  /** Stops the statement. Afterwards the connection is free for another. */
  close(): Promise<void> {
    this.#closed ??= this.#release();
    return this.#closed;
  }

  async #release(): Promise<void> {
    if (!this.#drained) await this.#abandon();
    if (this.#result) duckdb.destroy_result_sync(this.#result);
    if (this.#statement) duckdb.destroy_prepare_sync(this.#statement);
  }

  async #abandon(): Promise<void> {
    const stopInterrupting = keepInterrupting(this.#connection);
    await this.#pending?.catch(() => {});
    stopInterrupting();
    // A new statement ends the old one's tasks off this thread, which those tasks may be waiting for.
    const flush = duckdb.query(this.#connection, 'SELECT 1');
    await flush.then(duckdb.destroy_result_sync, () => {});
  }
}
