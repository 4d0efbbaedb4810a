/** Computes one micro-batch and hands it to the sink. */
import type { Batch } from '../../core/batch/batch.ts';
import { rowsOf } from '../../core/batch/rows.ts';
import { SparkError } from '../../core/errors.ts';
import type { StructType } from '../../core/types.ts';
import type { MicroBatch, SourceRows } from '../../engine/stream-source.ts';
import type { Relation } from '../relation.ts';
import type { Session } from '../session.ts';
import type { CompiledQuery } from './operators/compile.ts';
import { type Step, type Stored, selectRelation } from './step.ts';

/** One source's rows in one batch, which the plan may read in several places. */
export class BatchInput {
  /** As in Spark, rows count once for each place. */
  count = 0;
  readonly #session: Session;
  readonly #schema: StructType;
  readonly #rows: SourceRows;
  #loaded?: Stored;

  constructor(session: Session, schema: StructType, rows: SourceRows) {
    this.#session = session;
    this.#schema = schema;
    this.#rows = rows;
  }

  /** Something to select these columns from. */
  async from(columns: readonly number[], step: Step): Promise<string> {
    const rows = this.#rows;
    if ('batches' in rows) {
      this.#loaded ??= await this.#load(rows.batches, step);
      this.count += this.#loaded.count;
      const list = columns.map((column, i) => `f${column} AS f${i}`).join(', ');
      return `(SELECT ${list || 'true'} FROM ${this.#loaded.table})`;
    }
    const { plan, output } = await this.#session.analyze(rows.plan, { signal: step.execution.query.signal });
    const select = await step.execution.sql({ plan, output: columns.map((column) => output[column]) });
    const { table, count } =
      rows.count === undefined ? await step.store(select) : { table: `(${select})`, count: rows.count };
    this.count += count;
    return table;
  }

  async #load(batches: Iterable<Batch> | AsyncIterable<Batch>, { execution }: Step): Promise<Stored> {
    let count = 0;
    async function* counted(): AsyncIterable<Batch> {
      for await (const batch of batches) {
        count += batch.length;
        yield batch;
      }
    }
    const table = await execution.query.load(this.#schema, counted());
    return { table, count };
  }
}

/** The stored result as a sink sees it, for as long as the step is open. */
export function microBatch(id: number, schema: StructType, { table, count }: Stored, step: Step): MicroBatch {
  const { query } = step.execution;
  const rows = selectRelation(schema, table);
  const source: Relation = {
    ...rows,
    async scan(reader, request) {
      if (!query.signal?.aborted) return rows.scan(reader, request);
      const advice = 'Await its actions inside foreachBatch, or keep its rows with checkpoint().';
      throw new SparkError(
        'INVALID_HANDLE.OPERATION_NOT_FOUND',
        `Batch ${id} is over, and its rows are gone. ${advice}`,
      );
    },
  };
  return {
    id,
    count,
    plan: { kind: 'external', schema, source },
    batches: () => query.stream(`FROM ${table}`, schema),
  };
}

export async function observedMetrics(
  query: CompiledQuery,
  step: Step,
): Promise<Record<string, Record<string, unknown>>> {
  const metrics = new Map<string, Record<string, unknown>>();
  for (const observation of query.observations()) {
    for await (const batch of step.execution.stream(observation)) metrics.set(observation.name, rowsOf(batch)[0]);
  }
  return Object.fromEntries(metrics);
}
