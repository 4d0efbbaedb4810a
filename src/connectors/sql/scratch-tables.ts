/** The tables that a write makes beside its target. A lock shows that their writer lives. */
import { randomBytes } from 'node:crypto';
import type { Database } from './database.ts';
import { qualified, type TableName } from './dialect.ts';

type Role = 'new' | 'old' | 'rows';

const PREFIX = 'faisca_tmp_';
const NAME = new RegExp(`^(${PREFIX}[\\da-f]{16})_(?:new|old|rows)$`);

export class ScratchTables {
  readonly #target: TableName;
  readonly #id = PREFIX + randomBytes(8).toString('hex');
  readonly #named = new Set<Role>();

  constructor(target: TableName) {
    this.#target = target;
  }

  get isUsed(): boolean {
    return this.#named.size > 0;
  }

  /** Takes this write's lock, and drops what writers that were killed have left. */
  async claim(database: Database): Promise<void> {
    const { dialect } = database;
    await database.run(dialect.tryLock(this.#id));
    for (const [name] of await database.run(dialect.tablesLike(this.#target, `${PREFIX}%`))) {
      const owner = NAME.exec(name!)?.[1];
      if (!owner || (await database.run(dialect.tryLock(owner)))[0][0] !== '1') continue;
      // It may belong to another user, and is no reason for this write to fail.
      await this.#drop(database, name!).catch(() => {});
    }
  }

  name(role: Role): TableName {
    this.#named.add(role);
    return { ...this.#target, name: `${this.#id}_${role}` };
  }

  async dropAll(database: Database): Promise<void> {
    for (const role of this.#named) await this.#drop(database, this.name(role).name);
  }

  #drop(database: Database, name: string): Promise<unknown> {
    return database.run(`DROP TABLE IF EXISTS ${qualified(database.dialect, { ...this.#target, name })}`);
  }
}
