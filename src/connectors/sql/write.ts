/**
 * A write to a SQL database. The rows become visible by one COMMIT or one RENAME. The driver loads them straight into
 * that transaction. Tasks load them into a stage, of which only the attempts that succeeded are copied.
 */
import type { Batch } from '../../core/batch/batch.ts';
import { type Zone, zoneOf } from '../../core/datetime/index.ts';
import { notImplemented, SparkError } from '../../core/errors.ts';
import { TIME_ZONE } from '../../core/settings.ts';
import { quoteName, type StructType } from '../../core/types.ts';
import type { ConnectorContext, ConnectorWrite, TaskModule } from '../../engine/connector.ts';
import { SourceOptions } from '../../engine/options.ts';
import type { SaveMode, Write } from '../../plan/command.ts';
import { type Address, addressOf } from './address.ts';
import { Database, tasksFor } from './database.ts';
import { columnTypeOf, declaredTypes, hasSameColumns, tableDefinition } from './definition.ts';
import { type Column, qualified, type TableName, type TableTraits, type Transfer } from './dialect.ts';
import { checkDistinct, findColumn, requireColumn, tableNameOf } from './names.ts';
import { ScratchTables } from './scratch-tables.ts';
import { ATTEMPT, type Job, loadStage, portable, type Receipt } from './tasks.entry.ts';
import { checkSourceKeys, checkUniqueIndex, insertSelect, upsert } from './upsert.ts';

interface Request {
  readonly address: Address;
  readonly options: SourceOptions;
  readonly mode: SaveMode;
  readonly schema: StructType;
  readonly zone: Zone;
  readonly target: TableName;
  /** Missing where the target does not exist. */
  readonly traits?: TableTraits;
  /** The frame's names for the keys of an upsert. */
  readonly keys: readonly string[];
}

/** The table that gets the rows: the target, or a fresh one that then takes its place. */
interface Destination {
  readonly table: TableName;
  readonly transfer: Transfer;
}

class SqlWrite implements ConnectorWrite<Job, Receipt> {
  readonly tasks: TaskModule;
  readonly maxTasks?: number;
  readonly #database: Database;
  readonly #request: Request;
  readonly #scratch: ScratchTables;
  #destination?: Destination;
  #isInTransaction = false;

  constructor(database: Database, request: Request) {
    this.tasks = tasksFor(request.address);
    this.maxTasks = request.options.count('numPartitions');
    this.#database = database;
    this.#request = request;
    this.#scratch = new ScratchTables(request.target);
  }

  async job(): Promise<Job> {
    await this.#scratch.claim(this.#database);
    const destination = await this.#prepare();
    const { address, zone } = this.#request;
    return {
      address,
      zone: zone.id,
      columns: destination.transfer.columns.map(portable),
      stage: await this.#createStage(destination),
    };
  }

  async writeAll(batches: AsyncIterable<Batch>): Promise<void> {
    const database = this.#database;
    const { mode, target, traits } = this.#request;
    await this.#scratch.claim(database);
    if (database.dialect.hasTransactionalDdl) await this.#begin();
    const destination = await this.#prepare();
    const { table, transfer } = destination;
    if (mode === 'upsert' || (table === target && !traits!.isTransactional)) {
      return this.commit([await loadStage(database, await this.#createStage(destination), transfer, batches)]);
    }
    await this.#publish(() => database.load(this.#sql(table), transfer, batches));
  }

  async commit(receipts: readonly Receipt[]): Promise<void> {
    const database = this.#database;
    const { dialect } = database;
    const { table, transfer } = this.#destination!;
    const columns = transfer.columns.map(({ name }) => name);
    const stage = this.#sql(this.#scratch.name('rows'));
    const attempts = [-1, ...receipts.map(({ attempt }) => attempt)].join(', ');
    const source = `(SELECT * FROM ${stage} WHERE ${ATTEMPT.name} IN (${attempts}))`;
    const [[staged]] = await database.run(`SELECT COUNT(*) FROM ${source} s`);
    const sent = receipts.reduce((sum, { rows }) => sum + rows, 0);
    if (Number(staged) !== sent) {
      throw new SparkError(
        'FAILED_JDBC.UNCLASSIFIED',
        `The database kept ${staged} of the ${sent} rows that were staged.`,
      );
    }
    if (this.#request.mode !== 'upsert') {
      return this.#publish(() => database.run(insertSelect(database, this.#sql(table), source, columns)));
    }
    const keys = this.#keysAmong(transfer.columns);
    if (dialect.analyze) await database.run(dialect.analyze(stage));
    await checkSourceKeys(database, source, keys);
    await this.#publish(() => upsert(database, this.#sql(table), source, columns, keys));
  }

  /** Closing rolls back. The connection may be broken or busy, so another one tidies up. */
  async abort(): Promise<void> {
    await this.#database.close();
    if (this.#scratch.isUsed)
      await Database.using(this.#request.address, undefined, (other) => this.#scratch.dropAll(other));
  }

  async #publish(fill: () => Promise<unknown>): Promise<void> {
    const database = this.#database;
    const { mode, target, traits } = this.#request;
    const { table } = this.#destination!;
    await this.#begin();
    // TRUNCATE would commit at once in MySQL, and lock readers out elsewhere.
    if (mode === 'overwrite' && table === target) await database.run(`DELETE FROM ${this.#sql(target)}`);
    await fill();
    const swap = table === target ? [] : database.dialect.replace(target, table, traits && this.#scratch.name('old'));
    for (const statement of [...swap, 'COMMIT']) await database.run(statement);
    // The write has happened, and the next one drops what this could not.
    await this.#scratch.dropAll(database).catch(() => {});
    await database.close();
  }

  async #begin(): Promise<void> {
    if (!this.#isInTransaction) await this.#database.run(this.#database.dialect.begin);
    this.#isInTransaction = true;
  }

  async #prepare(): Promise<Destination> {
    const { schema, zone, target, mode } = this.#request;
    const table = await this.#chooseTable();
    const existing = await this.#database.describe(this.#sql(table));
    const columns = schema.fields.map(({ name }) =>
      requireColumn(existing, name, `in the table ${quoteName(target.name)}`),
    );
    if (mode === 'upsert' && table === target) await checkUniqueIndex(this.#database, target, this.#keysAmong(columns));
    this.#destination = { table, transfer: { columns, schema, zone } };
    return this.#destination;
  }

  async #chooseTable(): Promise<TableName> {
    const { createLike } = this.#database.dialect;
    const { options, mode, target, traits } = this.#request;
    if (!traits) {
      if (mode !== 'upsert') return this.#createFresh();
      const message = `An upsert needs the table ${quoteName(target.name)} to exist, with a unique index on its keys.`;
      throw new SparkError('TABLE_OR_VIEW_NOT_FOUND', message);
    }
    if (mode !== 'overwrite') return target;
    const truncates = options.flag('truncate');
    if (!truncates && !(await this.#keepsColumns())) {
      if (!traits.isView && !traits.isReferenced) return this.#createFresh();
      throw this.#cannotOverwrite(
        `its columns would change, and ${traits.isView ? 'it is a view' : 'a foreign key refers to it'}`,
      );
    }
    if (traits.cascades && !options.flag('cascadeTruncate')) {
      throw this.#cannotOverwrite(
        'a foreign key would delete or change rows of another table. Use upsert, or set cascadeTruncate',
      );
    }
    if (!createLike || !traits.isCopyable || (truncates && traits.isTransactional)) return target;
    const fresh = this.#scratch.name('new');
    await this.#database.run(createLike(this.#sql(fresh), this.#sql(target)));
    return fresh;
  }

  async #keepsColumns(): Promise<boolean> {
    const database = this.#database;
    const { schema, options, zone, target } = this.#request;
    const existing = await database.describe(this.#sql(target));
    const declared = [...declaredTypes(schema, options, database.dialect, zone).keys()];
    if (declared.length === 0) return hasSameColumns(existing, schema.fields);
    // Only the database knows what the declared types mean.
    const trial = this.#sql(await this.#createFresh());
    const wanted = await database.describe(trial);
    await database.run(`DROP TABLE ${trial}`);
    const shape = (column?: Column): string => `${column?.native} ${column?.size} ${column?.type.sql()}`;
    const isUnchanged = (name: string): boolean =>
      shape(findColumn(existing, name)) === shape(findColumn(wanted, name));
    const fields = schema.fields.map((field, i) =>
      declared.includes(field.name) ? { name: field.name, dataType: wanted[i].type } : field,
    );
    return declared.every(isUnchanged) && hasSameColumns(existing, fields);
  }

  async #createFresh(): Promise<TableName> {
    const { schema, options, zone } = this.#request;
    const definition = tableDefinition(schema, options, this.#database.dialect, zone);
    const fresh = this.#scratch.name('new');
    await this.#database.run(`CREATE TABLE ${this.#sql(fresh)} ${definition}`);
    return fresh;
  }

  /** The outer join keeps the types and collations of the columns, and sheds NOT NULL and identities. */
  async #createStage({ table, transfer }: Destination): Promise<string> {
    const { quote, createStage } = this.#database.dialect;
    const stage = this.#sql(this.#scratch.name('rows'));
    const list = [...transfer.columns.map(({ name }) => `t.${quote(name)}`), `o.${ATTEMPT.name}`].join(', ');
    const rest = `(SELECT ${2 ** 48} AS ${ATTEMPT.name}) o LEFT JOIN ${this.#sql(table)} t ON 1 = 0 WHERE 1 = 0`;
    await this.#database.run(createStage(stage, list, rest));
    return stage;
  }

  #keysAmong(columns: readonly Column[]): string[] {
    const { keys, schema } = this.#request;
    return keys.map((key) => columns[schema.fieldNames().indexOf(key)].name);
  }

  #cannotOverwrite(reason: string): SparkError {
    return new SparkError(
      'UNSUPPORTED_OVERWRITE.TABLE',
      `${quoteName(this.#request.target.name)} cannot be overwritten: ${reason}.`,
    );
  }

  #sql(table: TableName): string {
    return qualified(this.#database.dialect, table);
  }
}

function keysOf({ mode }: Write, options: SourceOptions, schema: StructType): string[] {
  if (mode !== 'upsert') return [];
  const names = options.list('keys');
  if (names.length === 0)
    throw new SparkError('INVALID_UPSERT_KEYS', "The mode upsert needs the option keys, such as 'id'.");
  return [...new Set(names.map((name) => requireColumn(schema.fields, name, 'in the frame').name))];
}

export async function startSqlWrite(
  write: Write,
  schema: StructType,
  { settings, signal }: ConnectorContext,
): Promise<ConnectorWrite | undefined> {
  const { mode } = write;
  const options = new SourceOptions(write.options);
  const address = addressOf(write.options);
  const name = options.text('dbtable')?.trim();
  if (!name || name.startsWith('(') || options.text('query')) {
    throw new SparkError(
      'INVALID_OPTION_VALUE',
      'A jdbc write needs the name of a table in the option dbtable, and no query.',
    );
  }
  if (write.partitionBy.length > 0) throw notImplemented('partitionBy, for a jdbc write,');
  if (schema.fields.length === 0)
    throw new SparkError('EMPTY_SCHEMA_NOT_SUPPORTED_FOR_DATASOURCE', 'The frame has no columns.');
  checkDistinct(schema.fields);
  const keys = keysOf(write, options, schema);
  const zone = zoneOf(settings.read(TIME_ZONE));
  const database = await Database.open(address, signal);
  let started: SqlWrite | undefined;
  try {
    const { dialect } = database;
    for (const field of schema.fields) if (field.dataType.kind !== 'void') columnTypeOf(field, dialect, zone);
    const target = tableNameOf(name, dialect);
    const traits = await dialect.inspect(database, target);
    if (traits && mode === 'error') {
      const message = `The table ${quoteName(target.name)} exists already. Use the mode append, overwrite, upsert or ignore.`;
      throw new SparkError('TABLE_OR_VIEW_ALREADY_EXISTS', message);
    }
    if (!traits || mode !== 'ignore')
      started = new SqlWrite(database, { address, options, mode, schema, zone, target, traits, keys });
    return started;
  } finally {
    if (!started) await database.close();
  }
}
