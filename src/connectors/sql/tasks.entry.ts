/** What a task does with a SQL database: read one SELECT, or load its rows into a stage. */
import { randomInt } from 'node:crypto';
import type { Batch, Vector } from '../../core/batch/batch.ts';
import { zoneOf } from '../../core/datetime/index.ts';
import { typeFromJson } from '../../core/type-json.ts';
import { BIGINT, type StructType } from '../../core/types.ts';
import type { TaskScope } from '../../engine/connector.ts';
import type { Address } from './address.ts';
import { Database } from './database.ts';
import type { Column, Transfer } from './dialect.ts';

type PortableColumn = Omit<Column, 'type'> & { readonly type: unknown };

interface Work {
  readonly address: Address;
  readonly zone: string;
  readonly columns: readonly PortableColumn[];
}

export interface Split extends Work {
  readonly select: string;
}

export interface Job extends Work {
  /** It has the columns, and after them `ATTEMPT`. */
  readonly stage: string;
}

export interface Receipt {
  readonly attempt: number;
  readonly rows: number;
}

/** Marks each staged row with the attempt that wrote it. */
export const ATTEMPT: Column = { name: 'faisca_attempt', type: BIGINT, native: 'bigint', size: 0, isComparable: true };

export function portable(column: Column): PortableColumn {
  return { ...column, type: column.type.jsonValue() };
}

function transferOf({ columns, zone }: Work, schema: StructType): Transfer {
  return {
    columns: columns.map((column) => ({ ...column, type: typeFromJson(column.type) })),
    schema,
    zone: zoneOf(zone),
  };
}

export async function* read(split: Split, { schema, signal }: TaskScope): AsyncIterable<Batch> {
  const database = await Database.open(split.address, signal);
  try {
    yield* database.read(split.select, transferOf(split, schema));
  } finally {
    await database.close();
  }
}

export async function loadStage(
  database: Database,
  stage: string,
  transfer: Transfer,
  batches: AsyncIterable<Batch>,
): Promise<Receipt> {
  const attempt = randomInt(2 ** 47);
  const schema = transfer.schema.add(ATTEMPT.name, ATTEMPT.type);
  let rows = 0;
  async function* marked(): AsyncIterable<Batch> {
    for await (const { length, columns } of batches) {
      const mark: Vector = { layout: 'fixed', validity: null, values: new BigInt64Array(length).fill(BigInt(attempt)) };
      rows += length;
      yield { schema, length, columns: [...columns, mark] };
    }
  }
  await database.load(stage, { ...transfer, schema, columns: [...transfer.columns, ATTEMPT] }, marked());
  return { attempt, rows };
}

export function stage(job: Job, batches: AsyncIterable<Batch>, { schema, signal }: TaskScope): Promise<Receipt> {
  return Database.using(job.address, signal, (database) =>
    loadStage(database, job.stage, transferOf(job, schema), batches),
  );
}
