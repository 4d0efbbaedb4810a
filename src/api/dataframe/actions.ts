import type { Batch } from '../../core/batch/batch.ts';
import { rowReader } from '../../core/batch/rows.ts';
import { callSite, notImplemented } from '../../core/errors.ts';
import { ALWAYS_BIGINT } from '../../core/settings.ts';
import type { RunOptions } from '../../engine/engine.ts';
import { call } from '../../plan/build.ts';
import type { Plan } from '../../plan/plan.ts';
import { type ArrowOptions, type ArrowTable, collectArrowStream, tableOfStream } from '../session/arrow.ts';
import type { Operation } from '../session/runtime.ts';
import { integerArgument } from './arguments.ts';
import { type ShowOptions, showString } from './display/show.ts';
import { formatHtml } from './display/table.ts';
import { Frame } from './frame.ts';
import { aggregate, collectDatums, int, limit, project } from './rewrites/probe.ts';
import { lastRows } from './rewrites/tail.ts';
import type { RowOf } from './typing/columns.ts';
import { DataFrameWriter } from './writer.ts';

/** The actions of a DataFrame. They run side by side, and each takes a `signal` that cancels it. */
export abstract class FrameActions<R> extends Frame {
  /** Describes a write: `await df.write.mode('overwrite').parquet('out/')`. */
  get write(): DataFrameWriter {
    return new DataFrameWriter(this);
  }

  /** The second writer API is not supported: use `write.saveAsTable` or `write.insertInto`. */
  writeTo(_table: string): never {
    throw notImplemented('writeTo (use write.saveAsTable or write.insertInto)', callSite());
  }

  /** The names of the columns. */
  async columns(): Promise<string[]> {
    return (await this.schema()).fieldNames();
  }

  /** All rows, as plain objects. */
  collect(options?: RunOptions): Promise<RowOf<R>[]> {
    return this.#rows(this.plan, options);
  }

  /** The first rows. */
  async take(num: number, options?: RunOptions): Promise<RowOf<R>[]> {
    return this.#rows(limit(this.plan, integerArgument('num', num)), options);
  }

  /** The last rows. */
  async tail(num: number, options?: RunOptions): Promise<RowOf<R>[]> {
    return this.#rows(lastRows(this.plan, int(integerArgument('num', num))), options);
  }

  /** The first row, or null where there is none. */
  async first(options?: RunOptions): Promise<RowOf<R> | null> {
    return (await this.take(1, options))[0] ?? null;
  }

  /** `first`, or with a number `take`. */
  head(options?: RunOptions): Promise<RowOf<R> | null>;
  head(n: number, options?: RunOptions): Promise<RowOf<R>[]>;
  head(n?: number | RunOptions, options?: RunOptions): Promise<unknown> {
    return typeof n === 'number' ? this.take(n, options) : this.first(n);
  }

  /** The number of rows. */
  count(options?: RunOptions): Promise<number> {
    return this.#count(this.plan, options);
  }

  /** Whether there is no row. It reads at most one. */
  async isEmpty(options?: RunOptions): Promise<boolean> {
    return (await this.#count(limit(project(this.plan, [int(1)]), 1), options)) === 0;
  }

  /**
   * The rows one by one. The query runs only as fast as they are taken, and stops when the loop is left.
   *
   * @example
   * for await (const row of df.toLocalIterator()) console.log(row);
   */
  toLocalIterator(options?: RunOptions): AsyncIterableIterator<RowOf<R>> {
    return this.#iterate(this.runtime.prepare(options));
  }

  /**
   * Prints the first rows as a table. `truncate` is the most characters in a cell: 20 for true, no limit for false.
   *
   * @example
   * await df.show(5, false);
   * await df.show({ vertical: true });
   */
  show(options?: ShowOptions): Promise<void>;
  show(n: number, options?: ShowOptions): Promise<void>;
  show(n?: number, truncate?: boolean | number, vertical?: boolean | ShowOptions): Promise<void>;
  async show(...args: (number | boolean | ShowOptions | undefined)[]): Promise<void> {
    const [n, truncate, vertical] = args.map((arg) => (typeof arg === 'object' ? undefined : arg));
    const options = args.find((arg) => typeof arg === 'object');
    console.log(await this.showString({ n, truncate, vertical, ...options } as ShowOptions));
  }

  /** All rows as a flechette Arrow table. Bigints and decimals read as exact `bigint`s, unless the options say otherwise. */
  async toArrow(options: ArrowOptions & RunOptions = {}): Promise<ArrowTable> {
    return tableOfStream(await this.toArrowStream(options), options);
  }

  /** All rows as the bytes of an Arrow IPC stream, which any Arrow library reads. */
  toArrowStream(options?: RunOptions): Promise<Uint8Array> {
    return this.runtime.run((signal) => collectArrowStream(this.runtime.probe(signal), this.plan), options);
  }

  /** The text that `show` prints. */
  showString(options: ShowOptions = {}): Promise<string> {
    return this.runtime.run((signal) => showString(this.runtime.probe(signal), this.plan, options), options);
  }

  /** The first rows as an HTML table, in which every name and value is escaped. */
  toHTML(options: ShowOptions = {}): Promise<string> {
    return this.runtime.run(
      (signal) => showString(this.runtime.probe(signal), this.plan, options, formatHtml),
      options,
    );
  }

  /**
   * How a Jupyter kernel shows the value of a cell.
   * @internal
   */
  async [Symbol.for('Jupyter.display')](): Promise<Record<string, string>> {
    return { 'text/html': await this.toHTML() };
  }

  #count(plan: Plan, options: RunOptions | undefined): Promise<number> {
    return this.runtime.run(async (signal) => {
      const { rows } = await collectDatums(this.runtime.probe(signal), aggregate(plan, [], [call('count', int(1))]));
      return Number(rows[0][0]);
    }, options);
  }

  #reader(batch: Batch): (row: number) => RowOf<R> {
    const alwaysBigInt = this.runtime.engine.settings.read(ALWAYS_BIGINT);
    return rowReader(batch, { alwaysBigInt }) as (row: number) => RowOf<R>;
  }

  #rows(plan: Plan, options: RunOptions | undefined): Promise<RowOf<R>[]> {
    return this.runtime.run(async (signal) => {
      const rows: RowOf<R>[] = [];
      for await (const batch of (await this.runtime.execute(plan, signal)).batches) {
        const read = this.#reader(batch);
        for (let row = 0; row < batch.length; row++) rows.push(read(row));
      }
      return rows;
    }, options);
  }

  async *#iterate(begin: () => Operation): AsyncIterableIterator<RowOf<R>> {
    const operation = begin();
    try {
      await operation.ready();
      for await (const batch of (await this.runtime.execute(this.plan, operation.signal)).batches) {
        const read = this.#reader(batch);
        for (let row = 0; row < batch.length; row++) {
          operation.signal.throwIfAborted();
          yield read(row);
        }
      }
    } catch (error) {
      throw operation.failure(error);
    } finally {
      operation.end();
    }
  }
}
