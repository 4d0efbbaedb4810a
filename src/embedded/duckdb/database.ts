import duckdb from '@duckdb/node-bindings';
import { SparkError } from '../../core/errors.ts';
import { bytesSetting, type Settings } from '../../core/settings.ts';
import { localMaster } from '../../engine/job-settings.ts';
import { Callbacks } from './callbacks.ts';
import { Connections } from './connections.ts';
import { interruptForExit, mayBlockExit } from './native-calls.ts';
import type { Query } from './query.ts';
import { type Resources, RunningQuery } from './running-query.ts';
import { Scratch } from './scratch.ts';
import { WatchedConnections } from './watched-connections.ts';

const DRIVER_MEMORY = bytesSetting('spark.driver.memory', '1g');

/** A table that every query of the database can read. */
export interface StoredTable {
  readonly name: string;
  drop(): Promise<void>;
}

/** As in Spark, a size with no unit is in MiB. */
function memoryLimit(settings: Settings): number {
  return settings.read(DRIVER_MEMORY) * (/\d\s*$/.test(settings.get(DRIVER_MEMORY.key)!) ? 2 ** 20 : 1);
}

function configuration(settings: Settings, scratch: Scratch): duckdb.Config {
  const options = {
    threads: String(localMaster(settings).cores),
    ...(settings.has(DRIVER_MEMORY.key) && { memory_limit: `${memoryLimit(settings)}B` }),
    temp_directory: scratch.folder,
    autoinstall_known_extensions: 'false',
    autoload_known_extensions: 'false',
    // Nothing is on disk to protect, so one failed query need not end the others.
    disable_database_invalidation: 'true',
    // The first turns a try_cast of a CSV column into a cast that throws; the second hides the overflow in sum(x + 1).
    disabled_optimizers: 'type_pushdown,aggregate_function_rewriter',
    max_expression_depth: '4000',
  };
  const config = duckdb.create_config();
  for (const [name, value] of Object.entries(options)) duckdb.set_config(config, name, value);
  return config;
}

const scratches = new Set<Scratch>();

function onExit(): void {
  interruptForExit();
  for (const scratch of scratches) scratch.remove();
  // DuckDB's wait for a callback cannot be interrupted, and Node would wait for DuckDB forever.
  if (mayBlockExit()) process.kill(process.pid, 'SIGKILL');
}

/** One DuckDB instance in memory, which spills to the system's temp folder. */
export class Database {
  readonly #native: duckdb.Database;
  readonly #registrar: duckdb.Connection;
  readonly #resources: Resources;
  readonly #queries = new Set<Query>();
  #closed?: Promise<void>;

  static async open(settings: Settings): Promise<Database> {
    const scratch = new Scratch();
    const native = await duckdb.open(undefined, configuration(settings, scratch));
    return new Database(native, await duckdb.connect(native), scratch);
  }

  private constructor(native: duckdb.Database, registrar: duckdb.Connection, scratch: Scratch) {
    let tables = 0;
    this.#native = native;
    this.#registrar = registrar;
    this.#resources = {
      connections: new Connections(native),
      watched: new WatchedConnections(native, scratch),
      callbacks: new Callbacks(registrar),
      scratch,
      newTableName: () => `table_${tables++}`,
      dropTable: (name) => this.#dropTable(name),
    };
    if (scratches.size === 0) process.on('exit', onExit);
    scratches.add(scratch);
  }

  /** Starts a query. The caller closes it. */
  query({ signal }: { signal?: AbortSignal } = {}): Query {
    if (this.#closed) throw new SparkError('INVALID_HANDLE.SESSION_CLOSED', 'The session has been stopped.');
    const query = new RunningQuery(this.#resources, signal);
    this.#queries.add(query);
    query.defer(() => void this.#queries.delete(query));
    return query;
  }

  /** Keeps the rows of a SELECT, in order and under its column names, in a table that outlives the query. */
  async store(query: Query, selectSql: string): Promise<StoredTable> {
    const name = this.#resources.newTableName();
    await query.run(`CREATE TABLE ${name} AS ${selectSql}`);
    return { name, drop: () => this.#dropTable(name) };
  }

  /** Stops the running queries and frees everything. */
  close(): Promise<void> {
    this.#closed ??= Promise.resolve().then(() => this.#release());
    return this.#closed;
  }

  async #dropTable(name: string): Promise<void> {
    if (this.#closed) return;
    const query = this.query();
    try {
      await query.run(`DROP TABLE IF EXISTS ${name}`);
    } catch (error) {
      if (!this.#closed) throw error;
    } finally {
      await query.close();
    }
  }

  async #release(): Promise<void> {
    await Promise.allSettled([...this.#queries].map((query) => query.close()));
    const { connections, watched, scratch } = this.#resources;
    connections.close();
    watched.close();
    duckdb.disconnect_sync(this.#registrar);
    duckdb.close_sync(this.#native);
    scratch.remove();
    scratches.delete(scratch);
    if (scratches.size === 0) process.off('exit', onExit);
  }
}
