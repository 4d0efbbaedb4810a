import { decodeBatch } from '../../../core/batch/serialize.ts';
import { BIGINT, type DataType, StructField, StructType } from '../../../core/types.ts';
import { fieldName, sqlType } from '../../../functions/sql/dialect.ts';
import type { Query } from '../../duckdb/query.ts';
import { newTableName } from '../step.ts';
import type { Change, Journal } from './journal.ts';

const IDS = new StructType().add('id', BIGINT);

/** Gives the stored bytes of one kind of change to one table, oldest first. */
export type Replay = (change: Change) => AsyncIterable<Uint8Array>;

/**
 * An operator's rows between batches, in DuckDB, which spills them. Rows are only ever added and removed, and each has
 * an id as its last column. So one journal of added rows and removed ids serves every operator.
 */
export class StateTable {
  readonly name = newTableName();
  /** The name of the id's column. */
  readonly id: string;
  size = 0;
  /** The rows added and removed since the last snapshot. */
  churn = 0;
  /** The rows of this id and above were added by the batch at work. */
  firstNew = 0;
  readonly #number: number;
  readonly #schema: StructType;
  #nextId = 0;
  #batch!: { readonly query: Query; readonly journal: Journal };

  constructor(number: number, types: readonly DataType[]) {
    this.#number = number;
    this.#schema = new StructType([...types, BIGINT].map((type, i) => new StructField(fieldName(i), type)));
    this.id = fieldName(types.length);
  }

  async restore(query: Query, replay?: Replay): Promise<void> {
    const columns = this.#schema.fields.map(({ name, dataType }) => `${name} ${sqlType(dataType)}`);
    await query.run(`CREATE TABLE ${this.name} (${columns.join(', ')})`);
    if (!replay) return;
    const load = (schema: StructType, blobs: AsyncIterable<Uint8Array>): Promise<string> =>
      query.load(
        schema,
        (async function* () {
          for await (const blob of blobs) yield decodeBatch(schema, blob);
        })(),
      );
    const added = await load(this.#schema, replay([this.#number, 'added']));
    const removed = await load(IDS, replay([this.#number, 'removed']));
    await query.run(
      `INSERT INTO ${this.name} SELECT a.* FROM ${added} a ANTI JOIN ${removed} r ON a.${this.id} = r.f0 ORDER BY a.${this.id}`,
    );
    const totals = `SELECT (SELECT count(*) FROM ${this.name}), count(*), coalesce(max(${this.id}) + 1, 0) FROM ${added}`;
    const [[size, logged, nextId]] = await query.rows(totals, IDS.add('logged', BIGINT).add('next', BIGINT));
    this.size = Number(size);
    this.churn = 2 * (Number(logged) - this.size);
    this.#nextId = Number(nextId);
  }

  begin(query: Query, journal: Journal): void {
    this.#batch = { query, journal };
    this.firstNew = this.#nextId;
  }

  /** The rows, ids last, that pass a condition. */
  where(condition: string): string {
    return `(SELECT * FROM ${this.name} WHERE ${condition})`;
  }

  get newRows(): string {
    return this.where(`${this.id} >= ${this.firstNew}`);
  }

  get oldRows(): string {
    return this.where(`${this.id} < ${this.firstNew}`);
  }

  /** Adds the rows of a SELECT, and gives their number. */
  async add(select: string): Promise<number> {
    const numbered = `SELECT *, ${this.#nextId - 1} + row_number() OVER () FROM (${select})`;
    const count = await this.#record('added', `INSERT INTO ${this.name} ${numbered} RETURNING *`);
    this.#nextId += count;
    this.size += count;
    return count;
  }

  /** Removes the rows that pass a condition, in which the table is `s`, and gives their number. */
  async remove(condition: string): Promise<number> {
    if (this.size === 0) return 0;
    const count = await this.#record('removed', `DELETE FROM ${this.name} s WHERE ${condition} RETURNING ${this.id}`);
    this.size -= count;
    return count;
  }

  /** Records all rows as added. The table is made anew, since DuckDB holds on to the room of removed rows. */
  async snapshot(): Promise<void> {
    if (this.churn > 0) await this.#batch.query.run(`CREATE OR REPLACE TABLE ${this.name} AS FROM ${this.name}`);
    await this.#record('added', `FROM ${this.name}`);
    this.churn = 0;
  }

  async #record(kind: Change[1], sql: string): Promise<number> {
    const { query, journal } = this.#batch;
    const count = await journal.record([this.#number, kind], query.stream(sql, kind === 'added' ? this.#schema : IDS));
    this.churn += count;
    return count;
  }
}
