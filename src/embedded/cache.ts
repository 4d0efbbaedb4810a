/** Frames that are kept in DuckDB's own storage, which spills to disk. */
import type { StructType } from '../core/types.ts';
import { fieldName } from '../functions/sql/dialect.ts';
import type { Plan } from '../plan/plan.ts';
import type { StoredTable } from './duckdb/database.ts';
import type { Query } from './duckdb/query.ts';
import type { Relation } from './relation.ts';

/** A SELECT of these positions of a table whose columns are `f0`, `f1`, … */
export function selectPositions(table: string, positions: readonly number[]): string {
  return `SELECT ${positions.map(fieldName).join(', ') || 'true'} FROM ${table}`;
}

/** Stored rows that stay for as long as a query reads them, even after they were given up. */
class Stored {
  readonly table: Promise<StoredTable>;
  #holders = 1;

  constructor(table: Promise<StoredTable>) {
    this.table = table;
  }

  async nameFor(query: Query): Promise<string> {
    this.#holders++;
    query.defer(() => this.release());
    return (await this.table).name;
  }

  async release(): Promise<void> {
    if (--this.#holders > 0) return;
    const [outcome] = await Promise.allSettled([this.table]);
    if (outcome.status === 'fulfilled') await outcome.value.drop();
  }
}

interface Entry {
  readonly owner: object;
  readonly plan?: WeakRef<Plan>;
  stored?: Stored;
}

/** Rows that no frame can reach any more are dropped. */
const unreachable = new FinalizationRegistry<{ stored?: Stored }>(({ stored }) => void stored?.release());

export function storedRelation(schema: StructType, table: StoredTable): Relation {
  const stored = new Stored(Promise.resolve(table));
  const relation: Relation = {
    schema,
    description: 'checkpoint',
    filtersItself: true,
    scan: async (query, { columns }) => selectPositions(await stored.nameFor(query), columns),
  };
  unreachable.register(relation, { stored });
  return relation;
}

/** The persisted plans, by identity. The rows of each are computed when a query first needs them. */
export class CachedFrames {
  #entries = new WeakMap<Plan, Entry>();
  readonly #filled = new Set<WeakRef<Entry>>();

  has(plan: Plan): boolean {
    return this.#entries.has(plan);
  }

  /** `owner` is the session, whose end frees the rows. */
  add(plan: Plan, owner: object): void {
    if (this.has(plan)) return;
    const entry: Entry = { owner, plan: new WeakRef(plan) };
    this.#entries.set(plan, entry);
    unreachable.register(plan, entry);
  }

  async remove(plan: Plan): Promise<void> {
    const entry = this.#entries.get(plan);
    this.#entries.delete(plan);
    await this.#empty(entry);
  }

  /** Gives up the stored rows, of one session or of all. A plan that is used again is computed again. */
  async invalidate(owner?: object): Promise<void> {
    for (const reference of this.#filled) {
      const entry = reference.deref();
      if (entry && owner && entry.owner !== owner) continue;
      this.#filled.delete(reference);
      await this.#empty(entry);
    }
  }

  /** Gives up the stored rows of the plans that pass the test. */
  async invalidateWhere(test: (plan: Plan) => boolean): Promise<void> {
    for (const entry of [...this.#filled].map((reference) => reference.deref())) {
      const plan = entry?.stored && entry.plan?.deref();
      if (plan && test(plan)) await this.#empty(entry);
    }
  }

  /** Unpersists every plan. */
  clear(): Promise<void> {
    this.#entries = new WeakMap();
    return this.invalidate();
  }

  /** The name of the plan's table, which `compute` fills if nobody has. */
  async tableFor(plan: Plan, query: Query, compute: () => Promise<StoredTable>): Promise<string> {
    const entry = this.#entries.get(plan) ?? { owner: this };
    const mine = !entry.stored;
    if (mine) this.#remember(entry);
    entry.stored ??= new Stored(compute());
    const { stored } = entry;
    if (!this.has(plan)) query.defer(() => this.#empty(entry));
    try {
      return await stored.nameFor(query);
    } catch (error) {
      if (entry.stored === stored) entry.stored = undefined;
      // The query that was filling it may just have been cancelled.
      if (mine) throw error;
      return this.tableFor(plan, query, compute);
    }
  }

  #remember(entry: Entry): void {
    for (const reference of this.#filled) if (!reference.deref()?.stored) this.#filled.delete(reference);
    this.#filled.add(new WeakRef(entry));
  }

  async #empty(entry: Entry | undefined): Promise<void> {
    if (!entry) return;
    const { stored } = entry;
    entry.stored = undefined;
    await stored?.release();
  }
}
