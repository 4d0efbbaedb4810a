import duckdb from '@duckdb/node-bindings';

const MAX_IDLE = 8;

export interface Lease {
  readonly connection: duckdb.Connection;
  release(): void;
}

/** A pool of connections. A statement has one to itself until its last row is read. */
export class Connections {
  readonly #database: duckdb.Database;
  readonly #idle: duckdb.Connection[] = [];

  constructor(database: duckdb.Database) {
    this.#database = database;
  }

  async lease(): Promise<Lease> {
    const connection = this.#idle.pop() ?? (await duckdb.connect(this.#database));
    return { connection, release: () => this.#release(connection) };
  }

  #release(connection: duckdb.Connection): void {
    if (this.#idle.length < MAX_IDLE) this.#idle.push(connection);
    else duckdb.disconnect_sync(connection);
  }

  close(): void {
    for (const connection of this.#idle.splice(0)) duckdb.disconnect_sync(connection);
  }
}
