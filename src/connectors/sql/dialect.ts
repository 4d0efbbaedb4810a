/** All that differs between SQL databases. Adding one is a file in dialects/ and a line in database.ts. */
import type { Batch } from '../../core/batch/batch.ts';
import type { Zone } from '../../core/datetime/index.ts';
import type { DataType, StructType } from '../../core/types.ts';
import type { Address } from './address.ts';

/** A column of the database, and how it is read. */
export interface Column {
  readonly name: string;
  readonly type: DataType;
  /** The database's name for its type, in lower case. */
  readonly native: string;
  /** Tells apart columns of one native type, as `varchar(10)` from `varchar(20)`. */
  readonly size: number;
  /** It holds a point in time. Other timestamp columns hold a wall clock, which is read in the session's zone. */
  readonly isInstant?: boolean;
  /** The database compares its values as they are read, but for the collation of text. */
  readonly isComparable: boolean;
  /** A computed number of no declared scale, which is rounded to fit its type. */
  readonly rounds?: boolean;
  /** The user chose `type`. */
  readonly isCustom?: boolean;
}

/** Unquoted, and in the case that the catalog uses. */
export interface TableName {
  readonly qualifiers: readonly string[];
  readonly name: string;
}

/** What a write must know of its target. */
export interface TableTraits {
  readonly isView: boolean;
  readonly isTransactional: boolean;
  /** A foreign key of another table refers to it. */
  readonly isReferenced: boolean;
  /** Deleting its rows would delete or change those of another table. */
  readonly cascades: boolean;
  /** `Dialect.createLike` makes a copy that lacks nothing but the rows. */
  readonly isCopyable: boolean;
}

export interface Transfer {
  /** The database's side, by position in `schema`. */
  readonly columns: readonly Column[];
  readonly schema: StructType;
  readonly zone: Zone;
}

/** One session of a driver. It runs one statement at a time. */
export interface Connection {
  /** Runs a statement, and gives its few rows as text. */
  run(sql: string): Promise<(string | null)[][]>;
  /** The columns of a SELECT that gives no rows. */
  describe(select: string): Promise<Column[]>;
  /** The rows of a SELECT of the `Dialect.selected` form of each column, or of one constant where there are none. */
  read(select: string, transfer: Transfer): AsyncIterable<Batch>;
  /** Adds rows in bulk. A value that the database would not take in an INSERT is an error. */
  load(table: string, transfer: Transfer, batches: AsyncIterable<Batch>): Promise<void>;
  /** Ends the session, and with it any statement and transaction. */
  close(): Promise<void>;
}

export interface TypeContext {
  readonly zone: Zone;
  /** The native type that the column was read from, if it was. */
  readonly origin?: unknown;
}

export interface Dialect {
  readonly packages: readonly string[];
  readonly hasTransactionalDdl: boolean;
  connect(address: Address): Promise<Connection>;
  /** Whether the driver's error means that the connection is gone. */
  isDisconnection(error: Error & { readonly code?: string }): boolean;

  quote(name: string): string;
  /** The catalog's spelling of a name that was written without quotes. */
  fold?(name: string): string;
  text(value: string): string;
  /** A date or timestamp, from its text. */
  moment(text: string, column: Column): string;
  /** Text as its UTF-8 bytes, which compare as Spark's strings do. */
  readonly utf8?: { column(sql: string): string; literal(hex: string): string };
  /** The column type that holds every value of a Spark type, if there is one. */
  columnType(type: DataType, context: TypeContext): string | undefined;
  /** The expression under which a column is fetched. */
  selected(sql: string, column: Column): string;
  limited(select: string, rows: number): string;

  inspect(connection: Connection, table: TableName): Promise<TableTraits | undefined>;
  /** The columns of each unique index that covers all rows and whole values, as `[index, column]`. */
  uniqueIndexes(table: TableName): string;
  /** Lists the names that match a LIKE pattern among the tables beside this one. */
  tablesLike(table: TableName, pattern: string): string;
  /** Gives 1 if it has taken the lock of this name, which lasts as long as the session. */
  tryLock(name: string): string;

  readonly begin: string;
  /** Makes an empty table with the columns of `SELECT list FROM rest`. */
  createStage(table: string, list: string, rest: string): string;
  /** Where swapping in a copy is quicker than deleting the rows. */
  createLike?(table: string, model: string): string;
  /** Prepares a filled stage for a join. */
  analyze?(table: string): string;
  /** Goes between the column list of an INSERT and its SELECT. */
  readonly insertClause?: string;
  /** Sets columns of `table`, as `t`, from `source`, as `s`. */
  updateFrom(table: string, source: string, columns: readonly string[], condition: string): string;
  /** The statements that put `fresh` in the place of `table` at once. `spare` is free, and given if `table` exists. */
  replace(table: TableName, fresh: TableName, spare: TableName | undefined): string[];
}

export function qualified(dialect: Pick<Dialect, 'quote'>, { qualifiers, name }: TableName): string {
  return [...qualifiers, name].map(dialect.quote).join('.');
}
