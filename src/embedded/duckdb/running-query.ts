import { setMaxListeners } from 'node:events';
import { rm } from 'node:fs/promises';
import { setImmediate } from 'node:timers/promises';
import duckdb from '@duckdb/node-bindings';
import type { Batch } from '../../core/batch/batch.ts';
import { datumsOf } from '../../core/batch/read.ts';
import { splitBatch } from '../../core/batch/reshape.ts';
import type { Datum } from '../../core/datum.ts';
import { SparkError } from '../../core/errors.ts';
import type { DataType, StructType } from '../../core/types.ts';
import type { CallbackOptions, RowCallback, TypedSql } from '../../functions/sql/context.ts';
import { fieldName, sqlType } from '../../functions/sql/dialect.ts';
import { Appender } from './appender.ts';
import type { Callbacks } from './callbacks.ts';
import type { Connections, Lease } from './connections.ts';
import { Cursor, checkColumns } from './cursor.ts';
import { Failures } from './failures.ts';
import { CHUNK_ROWS, storedFields } from './logical-types.ts';
import { type Caller, nativeCall } from './native-calls.ts';
import type { ErrorExplainer, Query, Watcher } from './query.ts';
import { readChunk } from './read-vectors.ts';
import type { Scratch } from './scratch.ts';
import type { WatchedConnections } from './watched-connections.ts';

/** What the queries of one database share. */
export interface Resources {
  readonly connections: Connections;
  readonly watched: WatchedConnections;
  readonly callbacks: Callbacks;
  readonly scratch: Scratch;
  newTableName(): string;
  dropTable(name: string): Promise<void>;
}

const DEBUG_SQL = process.env.FAISCA_DEBUG_SQL === '1';
const CHUNKS_BETWEEN_PAUSES = 64;
/** A statement that has run this long may come to spill. */
const SLOW_MS = 100;
const CLOSED = new Error('The query was closed.');

export class RunningQuery implements Query, Caller {
  readonly signal: AbortSignal;
  callsBack = false;
  readonly #resources: Resources;
  readonly #stop = new AbortController();
  readonly #failures = new Failures();
  readonly #cleanUps: (() => void | Promise<void>)[] = [];
  /** For each statement under way, what waits for its end once the query is stopped. */
  readonly #statements = new Set<() => Promise<unknown>>();
  #watcher?: Watcher;
  #closed?: Promise<void>;

  constructor(resources: Resources, signal?: AbortSignal) {
    this.#resources = resources;
    this.signal = this.#stop.signal;
    setMaxListeners(0, this.signal);
    const abort = (): void => this.#stop.abort(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort, { once: true });
    this.defer(() => signal?.removeEventListener('abort', abort));
  }

  raise(error: (...details: (string | null)[]) => SparkError, ...details: string[]): string {
    const mark = `'${this.#failures.mark(error)}'`;
    if (details.length === 0) return `error(${mark})`;
    return `error(${mark} || CAST(json_array(${details.map((sql) => `CAST(${sql} AS VARCHAR)`).join(', ')}) AS VARCHAR))`;
  }

  callback(args: readonly TypedSql[], returns: DataType, run: RowCallback, options?: CallbackOptions): string {
    const fail = (error: unknown): string => this.#failures.markThrown(error);
    const { sql, remove } = this.#resources.callbacks.add({ ...options, args, returns, run, fail });
    this.callsBack = true;
    this.defer(remove);
    return sql;
  }

  run(sql: string): Promise<void> {
    return this.#execute(sql, () => {});
  }

  rows(sql: string, schema: StructType): Promise<Datum[][]> {
    return this.#execute(sql, (result) => {
      checkColumns(result, schema);
      const chunks = Array.from({ length: duckdb.result_chunk_count(result) }, (_, i) => i);
      return chunks.flatMap((i) => datumsOf(readChunk(duckdb.result_get_chunk(result, i), schema)));
    });
  }

  async *stream(sql: string, schema: StructType): AsyncGenerator<Batch> {
    const { connection, release } = await this.#begin(sql);
    const cursor = new Cursor(connection, this, sql, schema);
    const end = (): Promise<void> => cursor.close().finally(() => this.#statements.delete(end) && release());
    this.#statements.add(end);
    try {
      for (let chunk = await cursor.next(); chunk; chunk = await cursor.next()) yield readChunk(chunk, schema);
    } catch (error) {
      throw await this.#explain(error);
    } finally {
      await end();
    }
  }

  async load(schema: StructType, batches: Iterable<Batch> | AsyncIterable<Batch>): Promise<string> {
    const table = this.#resources.newTableName();
    const columns = storedFields(schema).map((type, i) => `${fieldName(i)} ${sqlType(type)}`);
    this.defer(() => this.#resources.dropTable(table));
    await this.run(`CREATE TABLE ${table} (${columns.join(', ')})`);
    await this.#withConnection(`-- append to ${table}`, async (connection) =>
      this.#append(new Appender(connection, table, schema), batches),
    );
    return table;
  }

  get scratch(): Scratch {
    return this.#resources.scratch;
  }

  scratchPath(): string {
    const path = this.#resources.scratch.newPath();
    this.defer(() => rm(path, { recursive: true, force: true }));
    return path;
  }

  explainErrors(explainer: ErrorExplainer): void {
    this.#failures.explainers.push(explainer);
  }

  watch(watcher: Watcher): void {
    this.#watcher = watcher;
  }

  defer(cleanUp: () => void | Promise<void>): void {
    this.#cleanUps.push(cleanUp);
  }

  close(): Promise<void> {
    this.#closed ??= this.#release();
    return this.#closed;
  }

  async #release(): Promise<void> {
    this.#stop.abort(CLOSED);
    await Promise.allSettled([...this.#statements].map((end) => end()));
    const errors: unknown[] = [];
    while (this.#cleanUps.length > 0) {
      try {
        await this.#cleanUps.pop()?.();
      } catch (error) {
        errors.push(error);
      }
    }
    if (errors.length > 0) throw errors[0];
  }

  #canceled(): SparkError {
    return new SparkError('OPERATION_CANCELED', 'The operation was canceled.', { cause: this.signal.reason });
  }

  async #explain(error: unknown): Promise<SparkError> {
    if (this.signal.aborted) return this.#canceled();
    if (error instanceof SparkError) return error;
    if (DEBUG_SQL) console.error(error);
    return this.#failures.explain(error as Error);
  }

  async #begin(sql: string): Promise<Lease> {
    const { connections, watched, scratch } = this.#resources;
    if (this.signal.aborted) throw this.#canceled();
    if (DEBUG_SQL) console.error(`${sql};`);
    const lease = await (this.#watcher ? watched.lease(sql, this.#watcher) : connections.lease());
    const slow = scratch.made ? undefined : setTimeout(() => scratch.tryToMake(), SLOW_MS).unref();
    const release = (): void => {
      clearTimeout(slow);
      lease.release();
    };
    return { connection: lease.connection, release };
  }

  async #withConnection<T>(sql: string, use: (connection: duckdb.Connection) => Promise<T>): Promise<T> {
    const work = this.#begin(sql).then(({ connection, release }) => use(connection).finally(release));
    const end = (): Promise<T> => work;
    this.#statements.add(end);
    return work.finally(() => this.#statements.delete(end));
  }

  #execute<T>(sql: string, read: (result: duckdb.Result) => T): Promise<T> {
    return this.#withConnection(sql, async (connection) => {
      const result = await nativeCall(connection, this, () => duckdb.query(connection, sql));
      try {
        return read(result);
      } finally {
        duckdb.destroy_result_sync(result);
      }
    }).catch(async (error) => Promise.reject(await this.#explain(error)));
  }

  async #append(appender: Appender, batches: Iterable<Batch> | AsyncIterable<Batch>): Promise<void> {
    // What `batches` throws is not DuckDB's, and passes as it is.
    const explained = async (step: () => void): Promise<void> => {
      try {
        this.signal.throwIfAborted();
        step();
      } catch (error) {
        throw await this.#explain(error);
      }
    };
    let appended = 0;
    try {
      for await (const batch of batches) {
        for (const part of splitBatch(batch, CHUNK_ROWS)) {
          await explained(() => appender.append(part));
          if (++appended % CHUNKS_BETWEEN_PAUSES === 0) await setImmediate();
        }
      }
      await explained(() => appender.flush());
    } finally {
      appender.close();
    }
  }
}
