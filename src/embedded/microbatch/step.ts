import { schemaOf } from '../../analyzer/frame.ts';
import type { Scan, Selection } from '../../analyzer/logical.ts';
import { BIGINT, StructType } from '../../core/types.ts';
import type { StateOperatorProgress } from '../../engine/stream.ts';
import type { Attribute } from '../../functions/typed.ts';
import { selectPositions } from '../cache.ts';
import type { Execution } from '../execution.ts';
import type { Relation } from '../relation.ts';
import type { StateTable } from './state/table.ts';
import type { StreamRelation } from './stream-relation.ts';

export const COUNT = new StructType().add('count', BIGINT);

let tables = 0;

export function newTableName(): string {
  return `stream_${tables++}`;
}

/** The rows of a table, or a SELECT in parentheses, whose columns are `f0`, `f1`, … */
export function selectRelation(schema: StructType, from: string): Relation {
  return {
    schema,
    description: 'micro-batch',
    filtersItself: true,
    scan: async (_, { columns }) => selectPositions(from, columns),
  };
}

/** The same as a node of a plan. */
export function scanOf(from: string, output: readonly Attribute[]): Scan {
  return { kind: 'scan', source: selectRelation(schemaOf(output), from), output };
}

export interface Stored {
  readonly table: string;
  readonly count: number;
}

/** The event times that passed one `withWatermark` in a batch, in milliseconds. */
export interface EventTimeRange {
  readonly min: number;
  readonly max: number;
  readonly avg: number;
}

export interface StepInputs {
  /** The query's watermark in the batch before, by which rows are late, and in this one, by which state expires. */
  readonly watermarks: { readonly late: number; readonly eviction: number };
  readonly states: readonly StateTable[];
  /** The batch's rows of a source, as something to select these of its columns from. */
  read(source: StreamRelation, columns: readonly number[], step: Step): Promise<string>;
}

/** One micro-batch at work: what its operators read, keep for its length, and report. */
export class Step {
  readonly execution: Execution;
  readonly inputs: StepInputs;
  readonly eventTimes = new Map<number, EventTimeRange>();
  readonly operators: StateOperatorProgress[] = [];
  /** Run once the result is stored, since it may be read from the state that they remove. */
  readonly evictions: (() => Promise<unknown>)[] = [];
  readonly #tables: string[] = [];

  constructor(execution: Execution, inputs: StepInputs) {
    this.execution = execution;
    this.inputs = inputs;
  }

  /** Computes rows once, in order, into a table that lasts until `close`. */
  async store(rows: Selection | string): Promise<Stored> {
    const select = typeof rows === 'string' ? rows : await this.execution.sql(rows);
    const table = newTableName();
    this.#tables.push(table);
    return { table, count: await this.count(`CREATE TABLE ${table} AS ${select}`) };
  }

  /** Runs a statement that gives one number. */
  async count(sql: string): Promise<number> {
    return Number((await this.execution.query.rows(sql, COUNT))[0][0]);
  }

  async close(): Promise<void> {
    await this.execution.query.close();
    await dropTables(this.execution.host, this.#tables);
  }
}

/** On a query of its own, since the one that made the tables may have been canceled. */
export async function dropTables(host: Execution['host'], names: readonly string[]): Promise<void> {
  if (names.length === 0) return;
  const query = (await host.database()).query();
  await query.run(names.map((name) => `DROP TABLE IF EXISTS ${name}`).join('; ')).finally(() => query.close());
}
