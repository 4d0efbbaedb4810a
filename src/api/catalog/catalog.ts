import { SparkError } from '../../core/errors.ts';
import { parseTableName } from '../../parser/index.ts';
import { textArgument } from '../dataframe/arguments.ts';
import type { DataFrame } from '../dataframe/dataframe.ts';
import { type OptionValues, withOptions } from '../session/options.ts';
import { type SchemaLike, structOf } from '../session/schemas.ts';
import type { SparkSession } from '../session/spark-session.ts';
import type { StorageLevel } from '../session/storage-level.ts';
import type { CatalogColumn, CatalogDatabase, CatalogFunction, CatalogMetadata, CatalogTable } from './entries.ts';
import { exists, Inquiry, like, sqlName, sqlText } from './inquiry.ts';

/** The settings of `createTable`. Without a path the table is managed, and without a schema its files give one. */
export interface CreateTableOptions {
  readonly path?: string;
  /** The format, `parquet` by default. */
  readonly source?: string;
  readonly schema?: SchemaLike;
  readonly description?: string;
  /** The options of the format, such as `{ header: true }`. */
  readonly options?: OptionValues;
}

function nameOf(name: string, dbName?: string): string[] {
  const parts = parseTableName(textArgument('name', name));
  return dbName === undefined ? parts : [...nameOf(dbName), ...parts];
}

/**
 * The databases, tables, views and functions of a session. Names are written as in SQL, such as `sales.orders`, and
 * in a pattern `*` is any text and `|` separates choices.
 *
 * @example
 * if (!(await spark.catalog.tableExists('orders'))) await orders.write.saveAsTable('orders');
 */
export class Catalog {
  readonly #session: SparkSession;

  /** @internal */
  constructor(session: SparkSession) {
    this.#session = session;
  }

  /** The name of the current catalog. */
  currentCatalog(): Promise<string> {
    return this.#ask(async (ask) => (await ask.rows('SHOW CURRENT NAMESPACE'))[0][0]);
  }

  /** Makes a catalog the current one. */
  setCurrentCatalog(catalogName: string): Promise<void> {
    return this.#ask(async (ask) => {
      await ask.rows(`SET CATALOG ${sqlName([textArgument('catalogName', catalogName)])}`);
    });
  }

  /** The catalogs. */
  listCatalogs(pattern?: string): Promise<CatalogMetadata[]> {
    return this.#ask(async (ask) =>
      (await ask.names(`SHOW CATALOGS${like(pattern)}`)).map((name) => ({ name, description: null })),
    );
  }

  /** The database that a name of one part refers to. */
  currentDatabase(): Promise<string> {
    return this.#ask(async (ask) => (await ask.rows('SHOW CURRENT NAMESPACE'))[0][1]);
  }

  /** Makes a database the current one, as USE does. */
  setCurrentDatabase(dbName: string): Promise<void> {
    return this.#run('USE DATABASE', dbName);
  }

  /** The databases: `await spark.catalog.listDatabases('sales*')`. */
  listDatabases(pattern?: string): Promise<CatalogDatabase[]> {
    return this.#ask(async (ask) => {
      const names = await ask.names(`SHOW DATABASES${like(pattern)}`);
      return Promise.all(names.map((name) => ask.database(nameOf(name))));
    });
  }

  /** One database, which must exist. */
  getDatabase(dbName: string): Promise<CatalogDatabase> {
    return this.#ask((ask) => ask.database(nameOf(dbName)));
  }

  /** Whether there is such a database. */
  databaseExists(dbName: string): Promise<boolean> {
    return exists(this.getDatabase(dbName));
  }

  /** The tables and views of a database, by default the current one, and then the temporary views. */
  listTables(dbName?: string, pattern?: string): Promise<CatalogTable[]> {
    return this.#ask(async (ask) => {
      const database = dbName === undefined ? undefined : nameOf(dbName);
      const tables: CatalogTable[] = [];
      for (const [namespace, name] of await ask.rows(
        `SHOW TABLES${database ? ` IN ${sqlName(database)}` : ''}${like(pattern)}`,
      )) {
        tables.push(await ask.table(namespace === '' ? [name] : [...(database ?? nameOf(namespace)), name]));
      }
      return tables;
    });
  }

  /** One table or view, which must exist. */
  getTable(tableName: string): Promise<CatalogTable> {
    return this.#ask((ask) => ask.table(nameOf(tableName)));
  }

  /** Whether there is such a table or view, temporary or not. */
  tableExists(tableName: string, dbName?: string): Promise<boolean> {
    return exists(this.#ask((ask) => ask.table(nameOf(tableName, dbName))));
  }

  /** The columns of a table or view. */
  listColumns(tableName: string, dbName?: string): Promise<CatalogColumn[]> {
    return this.#ask((ask) => ask.columns(nameOf(tableName, dbName)));
  }

  /** The functions, built in or registered. */
  listFunctions(dbName?: string, pattern?: string): Promise<CatalogFunction[]> {
    return this.#ask(async (ask) => {
      const database = dbName === undefined ? '' : ` IN ${sqlName(nameOf(dbName))}`;
      return (await ask.names(`SHOW FUNCTIONS${database}${like(pattern)}`)).map((name) => ({ name }));
    });
  }

  /** One function, which must exist. */
  async getFunction(functionName: string): Promise<CatalogFunction> {
    const name = textArgument('functionName', functionName).toLowerCase();
    const found = (await this.listFunctions()).find((each) => each.name === name || each.name.endsWith(`.${name}`));
    if (found) return found;
    throw new SparkError('UNRESOLVED_ROUTINE', `There is no function named ${sqlName([functionName])}.`);
  }

  /** Whether there is such a function. */
  functionExists(functionName: string): Promise<boolean> {
    return exists(this.getFunction(functionName));
  }

  /**
   * Makes a table, and gives its frame.
   *
   * @example
   * await spark.catalog.createTable('exams', { path: 'exams.csv', source: 'csv', options: { header: true } });
   */
  async createTable(
    tableName: string,
    { path, source, schema, description, options }: CreateTableOptions = {},
  ): Promise<DataFrame> {
    const pairs = Object.entries(withOptions({}, { ...options, ...(path !== undefined && { path }) }));
    await this.#ask(async (ask) => {
      const columns = schema === undefined ? undefined : structOf(await schema).fields;
      const commented = (comment: unknown): string =>
        comment === undefined ? '' : ` COMMENT ${sqlText(String(comment))}`;
      const clauses = [
        columns && `(${columns.map((field) => field.toDDL() + commented(field.metadata?.comment))})`,
        `USING ${sqlName([source ?? 'parquet'])}`,
        pairs.length > 0 && `OPTIONS (${pairs.map((pair) => pair.map(sqlText).join(' = '))})`,
        commented(description),
      ];
      await ask.rows(`CREATE TABLE ${sqlName(nameOf(tableName))} ${clauses.filter(Boolean).join(' ')}`);
    });
    return this.#session.table(tableName);
  }

  /** Drops a temporary view. Gives false where there is none of this name. */
  dropTempView(viewName: string): Promise<boolean> {
    return this.#ask((ask) => ask.dropTemporary([textArgument('viewName', viewName)]));
  }

  /** Drops the view `global_temp.viewName`. Gives false where there is none. */
  dropGlobalTempView(viewName: string): Promise<boolean> {
    return this.#ask((ask) => ask.dropTemporary(['global_temp', textArgument('viewName', viewName)]));
  }

  /** Keeps the rows of a table or view from the next time that they are read. */
  cacheTable(tableName: string, storageLevel?: StorageLevel): Promise<void> {
    return this.#run(
      'CACHE LAZY TABLE',
      tableName,
      storageLevel && ` OPTIONS ('storageLevel' = ${sqlText(storageLevel.replace('_DESER', ''))})`,
    );
  }

  /** Frees the cached rows of a table or view. */
  uncacheTable(tableName: string): Promise<void> {
    return this.#run('UNCACHE TABLE', tableName);
  }

  /** Whether a table or view is cached. */
  isCached(tableName: string): Promise<boolean> {
    const { runtime } = this.#session;
    return runtime.run(() => runtime.engine.isCached(nameOf(tableName)));
  }

  /** Frees all cached tables and frames. */
  clearCache(): Promise<void> {
    return this.#ask(async (ask) => void (await ask.rows('CLEAR CACHE')));
  }

  /** Forgets what is cached of a table, after another program has changed its files. */
  refreshTable(tableName: string): Promise<void> {
    return this.#run('REFRESH TABLE', tableName);
  }

  /** Forgets what is cached of the files under a path. */
  refreshByPath(path: string): Promise<void> {
    return this.#ask(async (ask) => void (await ask.rows(`REFRESH ${sqlText(textArgument('path', path))}`)));
  }

  /** Finds the partitions that another program has added to a table. */
  recoverPartitions(tableName: string): Promise<void> {
    return this.#run('REPAIR TABLE', tableName);
  }

  #ask<T>(work: (inquiry: Inquiry) => Promise<T>): Promise<T> {
    const { runtime } = this.#session;
    return runtime.enqueue((signal) => work(new Inquiry(runtime, signal)));
  }

  #run(statement: string, name: string, rest = ''): Promise<void> {
    return this.#ask(async (ask) => void (await ask.rows(`${statement} ${sqlName(nameOf(name))}${rest}`)));
  }
}
