/** A connection whose failures are in the user's terms, and which a signal closes. */
import type { Batch } from '../../core/batch/batch.ts';
import { SparkError } from '../../core/errors.ts';
import type { TaskModule } from '../../engine/connector.ts';
import { type Address, serverName } from './address.ts';
import type { Column, Connection, Dialect, Transfer } from './dialect.ts';
import { mysql } from './dialects/mysql.ts';
import { postgres } from './dialects/postgres.ts';
import { sqlServer } from './dialects/sql-server.ts';

const DIALECTS: Readonly<Record<Address['dialect'], Dialect>> = { mysql, postgres, sqlserver: sqlServer };

export function dialectOf(address: Address): Dialect {
  return DIALECTS[address.dialect];
}

export function tasksFor(address: Address): TaskModule {
  return { specifier: '#dist/connectors/sql/tasks.entry.js', packages: dialectOf(address).packages };
}

/** The driver's error is not kept as the cause, since its properties hold statements and settings. */
function failure(address: Address, error: unknown, isConnecting: boolean, signal?: AbortSignal): SparkError {
  if (signal?.aborted) return new SparkError('OPERATION_CANCELED', 'The query was canceled.', { cause: signal.reason });
  if (error instanceof SparkError) return error;
  const { message, code, detail } = error as NodeJS.ErrnoException & { detail?: string };
  const text = [message || code, detail].filter(Boolean).join('. ');
  if (isConnecting || dialectOf(address).isDisconnection(error as Error)) {
    const what = isConnecting ? 'Could not connect to' : 'Lost the connection to';
    return new SparkError('FAILED_JDBC.CONNECTION', `${what} ${serverName(address)}: ${text}`);
  }
  return new SparkError('FAILED_JDBC.UNCLASSIFIED', `${serverName(address)} answered: ${text}`);
}

export class Database implements Connection {
  readonly dialect: Dialect;
  readonly #address: Address;
  readonly #connection: Connection;
  readonly #signal?: AbortSignal;
  #closed?: Promise<void>;

  static async open(address: Address, signal?: AbortSignal): Promise<Database> {
    const connection = await dialectOf(address)
      .connect(address)
      .catch((error) => Promise.reject(failure(address, error, true, signal)));
    const database = new Database(address, connection, signal);
    try {
      if (signal?.aborted) database.#fail(signal.reason);
      if (address.properties.sessioninitstatement) await database.run(address.properties.sessioninitstatement);
      return database;
    } catch (error) {
      await database.close();
      throw error;
    }
  }

  static async using<T>(
    address: Address,
    signal: AbortSignal | undefined,
    work: (database: Database) => Promise<T>,
  ): Promise<T> {
    const database = await Database.open(address, signal);
    return work(database).finally(database.close);
  }

  private constructor(address: Address, connection: Connection, signal?: AbortSignal) {
    this.dialect = dialectOf(address);
    this.#address = address;
    this.#connection = connection;
    this.#signal = signal;
    signal?.addEventListener('abort', this.close);
  }

  run(sql: string): Promise<(string | null)[][]> {
    return this.#connection.run(sql).catch(this.#fail);
  }

  /** The columns of a table, or of whatever else may follow FROM. */
  describe(from: string, prefix = ''): Promise<Column[]> {
    return this.#connection.describe(`${prefix}SELECT * FROM ${from} WHERE 1 = 0`).catch(this.#fail);
  }

  async *read(select: string, transfer: Transfer): AsyncIterable<Batch> {
    try {
      yield* this.#connection.read(select, transfer);
    } catch (error) {
      this.#fail(error);
    }
  }

  load(table: string, transfer: Transfer, batches: AsyncIterable<Batch>): Promise<void> {
    return this.#connection.load(table, transfer, batches).catch(this.#fail);
  }

  readonly close = (): Promise<void> => {
    this.#signal?.removeEventListener('abort', this.close);
    this.#closed ??= this.#connection.close();
    return this.#closed;
  };

  readonly #fail = (error: unknown): never => {
    throw failure(this.#address, error, false, this.#signal);
  };
}
