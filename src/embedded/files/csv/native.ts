/**
 * CSV through DuckDB, which is many times quicker than JavaScript. It reads only strict CSV and only as text. A survey
 * of the whole file comes first, so that nothing is guessed and no query fails half-way for want of leniency.
 */
import { INT, STRING, StructField, StructType } from '../../../core/types.ts';
import { sqlString } from '../../../functions/sql/dialect.ts';
import type { Query } from '../../duckdb/query.ts';
import { Trait } from '../fields/traits.ts';
import type { DataFile } from '../format.ts';
import { sqlPaths } from '../sql.ts';
import { isPlainUtf8 } from '../text/decode.ts';
import { trial } from '../text/trial.ts';
import type { CsvSource } from './source.ts';

/** What to learn of one column. */
export interface Probe {
  readonly position: number;
  /** WHEN clauses that give the traits of plain text: the likely ones, or if `thorough` all. */
  readonly cases: (text: string, thorough: boolean) => string;
  /** The traits of any text. */
  readonly traitsOf: (text: string) => number;
}

export interface Survey {
  readonly hasEmptyRows: boolean;
  /** By position. */
  readonly traits: ReadonlyMap<number, number>;
}

export class NativeCsv {
  readonly #source: CsvSource;
  readonly #names: readonly string[];

  constructor(source: CsvSource, width: number) {
    this.#source = source;
    this.#names = Array.from({ length: width }, (_, position) => `c${position}`);
  }

  /** Whether the options mean the same to DuckDB. */
  suits(files: readonly DataFile[]): boolean {
    const { options, separator, quote, skip } = this.#source;
    const trims = options.flag('ignoreLeadingWhiteSpace') || options.flag('ignoreTrailingWhiteSpace');
    const isShaped = ['comment', 'emptyValue', 'lineSep'].some((name) => options.text(name));
    const skips = files.map((file) => this.#source.skipsEmptyRows(file));
    const isPlain = /^[!-~\t]$/.test(separator) && skip === 0 && !trims && !isShaped && separator !== quote;
    return isPlain && this.#names.length > 0 && skips.every((each) => each === skips[0]) && isPlainUtf8(files, options);
  }

  /** SQL for the text of a field, or null where it stands for null. */
  text(position: number): string {
    const { nullValue } = this.#source;
    return nullValue === '' ? this.#names[position] : `nullif(${this.#names[position]}, ${sqlString(nullValue)})`;
  }

  get #isEmptyRow(): string {
    const filled = this.#source.nullValue === '' ? this.#names : this.#names.map((name) => `nullif(${name}, '')`);
    return `coalesce(${filled.join(', ')}) IS NULL`;
  }

  from(files: readonly DataFile[], { hasEmptyRows }: Pick<Survey, 'hasEmptyRows'>): string {
    const { separator, quote, hasHeader, nullValue } = this.#source;
    const quoting = sqlString(quote === '\0' ? '' : quote);
    const options = [
      `columns = {${this.#names.map((name) => `${name}: 'VARCHAR'`).join(', ')}}`,
      `delim = ${sqlString(separator)}, quote = ${quoting}, escape = ${quoting}, header = ${hasHeader}`,
      `allow_quoted_nulls = ${nullValue === ''}, auto_detect = false, strict_mode = true, hive_partitioning = false`,
    ];
    return `read_csv(${sqlPaths(files)}, ${options.join(', ')})${hasEmptyRows ? ` WHERE NOT ${this.#isEmptyRow}` : ''}`;
  }

  /** Conditions on a row that DuckDB has read without complaint, but perhaps not as JavaScript would. */
  #doubts(files: readonly DataFile[]): string[] {
    const { options, quote } = this.#source;
    const escapes = new Set(files.map((file) => this.#source.escapes(file)[0]).filter((escaper) => escaper !== quote));
    const characters = [...escapes, ...(options.flag('multiLine') === false ? '\r\n' : '')].map(sqlString);
    const holding = characters.flatMap((character) => this.#names.map((name) => `contains(${name}, ${character})`));
    const isBlankLine = this.#names.length === 1 ? ["NOT regexp_matches(coalesce(c0, ''), '[^\\x00- ]')"] : [];
    return [...holding, ...isBlankLine];
  }

  async #unions(query: Query, files: readonly DataFile[], traits: readonly string[]): Promise<number[] | undefined> {
    const schema = new StructType(traits.map(() => new StructField('traits', INT)));
    const unions = traits.map((sql) => `coalesce(bit_or(CAST(${sql} AS INTEGER)), 0)`);
    const rows = await trial(
      query.rows(`SELECT ${unions.join(', ')} FROM ${this.from(files, { hasEmptyRows: false })}`, schema),
    );
    return rows?.[0] as number[] | undefined;
  }

  /** Undefined where JavaScript has to read the files. Every column is touched, so that all of the text is checked. */
  async survey(query: Query, files: readonly DataFile[], probes: readonly Probe[]): Promise<Survey | undefined> {
    const traitsSql = ({ position, cases, traitsOf }: Probe, thorough: boolean): string => {
      const text = this.text(position);
      const exact = thorough ? query.callback([{ sql: text, type: STRING }], INT, traitsOf) : '0';
      return `CASE WHEN ${text} IS NULL THEN 0 ${cases(text, thorough)} ELSE ${exact} | ${Trait.irregular} END`;
    };
    const doubts = `list_bool_or([${['false', ...this.#doubts(files)].join(', ')}])`;
    const plain = probes.map((probe) => traitsSql(probe, false));
    const [isDoubtful, hasEmptyRows, ...found] = (await this.#unions(query, files, [
      doubts,
      this.#isEmptyRow,
      ...plain,
    ])) ?? [1];
    if (isDoubtful) return undefined;
    const traits = new Map(probes.map(({ position }, i) => [position, found[i]]));
    const irregular = probes.filter((_, i) => found[i] & Trait.irregular && !(found[i] & Trait.misfit));
    const exact = irregular.map((probe) => traitsSql(probe, true));
    const further = exact.length > 0 ? await this.#unions(query, files, exact) : [];
    if (!further) return undefined;
    for (const [i, { position }] of irregular.entries()) traits.set(position, further[i]);
    return { hasEmptyRows: hasEmptyRows === 1 && this.#source.skipsEmptyRows(files[0]), traits };
  }
}
