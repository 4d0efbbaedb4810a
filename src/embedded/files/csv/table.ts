import { STRING, StructField, StructType } from '../../../core/types.ts';
import type { ScanRequest } from '../../../engine/source-filter.ts';
import type { Environment } from '../../../functions/environment.ts';
import { sqlLiteral } from '../../../functions/sql/dialect.ts';
import { Emitter } from '../../../functions/sql/emitter.ts';
import type { Query } from '../../duckdb/query.ts';
import { Trait } from '../fields/traits.ts';
import type { DataFile, FileScan, FileTable, FormatContext } from '../format.ts';
import { BadRecords } from '../text/bad-records.ts';
import { FEW_ROWS, loadedScan } from '../text/load.ts';
import { checkHeader, checkNoTitle, columnNames } from './header.ts';
import { inferTypes } from './infer.ts';
import { NativeCsv, type Probe, type Survey } from './native.ts';
import { type CsvColumn, type CsvLayout, csvRows } from './rows.ts';
import type { CsvRecord } from './scanner.ts';
import { CsvSource } from './source.ts';
import { warnOfHeader, warnOfSpellings } from './warnings.ts';

interface Opened {
  /** The files that have any record. */
  readonly files: ReadonlySet<string>;
  /** Absent where only JavaScript can read the files. */
  readonly native?: NativeCsv;
  /** What is known of all the files. */
  readonly survey?: Survey;
}

class CsvTable implements FileTable {
  readonly schema: StructType;
  readonly #layout: CsvLayout;
  readonly #env: Environment;
  #opened: Opened;

  constructor(source: CsvSource, bad: BadRecords, schema: StructType, opened: Opened, env: Environment) {
    const held = [...schema.fields.entries()].filter(([column]) => column !== bad.columnIn(schema));
    this.schema = schema;
    this.#layout = {
      source,
      bad,
      schema,
      columns: held.map(([column, field], position) => ({ field, column, position })),
    };
    this.#opened = opened;
    this.#env = env;
  }

  async scan(query: Query, wanted: readonly DataFile[], request: ScanRequest): Promise<FileScan[]> {
    const files = wanted.filter(({ path }) => this.#opened.files.has(path));
    if (files.length === 0) return [];
    const { bad, columns } = this.#layout;
    const everything = bad.needsEveryColumn(this.schema, request.columns);
    const checked = columns.filter(({ column }) => everything || request.columns.includes(column));
    const typed = checked.filter(({ field }) => field.dataType.kind !== 'string');
    const { native } = this.#opened;
    const survey =
      native && (request.limit ?? Infinity) > FEW_ROWS ? await this.#survey(query, files, native, typed) : undefined;
    if (!native || !survey || typed.some(({ position }) => survey.traits.get(position)! & Trait.misfit)) {
      return [await loadedScan(query, files, request, csvRows(this.#layout, checked, request.columns, query.signal))];
    }
    const emit = Emitter.create(this.#env, query);
    const { fields } = this.#layout.source;
    const columnSql = (column: number): string => {
      const held = checked.find((each) => each.column === column);
      if (!held) return sqlLiteral(null, STRING);
      const [text, type] = [native.text(held.position), held.field.dataType];
      const isIrregular = type.kind !== 'string' && survey.traits.get(held.position)! & Trait.irregular;
      return isIrregular ? fields.exactSql(text, type, emit) : fields.castSql(text, type, emit);
    };
    return [{ files, columns: request.columns.map(columnSql), from: native.from(files, survey) }];
  }

  #probe({ field: { dataType }, position }: CsvColumn): Probe {
    const { fields } = this.#layout.source;
    const read = fields.reader(dataType);
    return {
      position,
      cases: (text) => `WHEN ${fields.plainSql(text, dataType)} THEN 0`,
      traitsOf: (text) => (read(text) === undefined ? Trait.misfit : 0),
    };
  }

  async #survey(
    query: Query,
    files: readonly DataFile[],
    native: NativeCsv,
    columns: readonly CsvColumn[],
  ): Promise<Survey | undefined> {
    const known = this.#opened.survey;
    const unknown = columns.filter(({ position }) => !known?.traits.has(position));
    if (known && unknown.length === 0) return known;
    const found = await native.survey(
      query,
      files,
      unknown.map((column) => this.#probe(column)),
    );
    const survey = found && { ...found, traits: new Map([...(known?.traits ?? []), ...found.traits]) };
    if (files.length === this.#opened.files.size) this.#opened = { ...this.#opened, survey, native: survey && native };
    return survey;
  }
}

/** The first record of each file that has one. */
async function firstRecords(files: readonly DataFile[], source: CsvSource): Promise<Map<DataFile, CsvRecord>> {
  const firsts = new Map<DataFile, CsvRecord>();
  for (const file of files) {
    const [first] = await source.head(file, 1);
    if (first) firsts.set(file, first);
  }
  return firsts;
}

function checkOptions({ options }: FormatContext): void {
  const failsAnyway =
    options.text('unescapedQuoteHandling') === 'RAISE_ERROR' && options.text('mode')?.toUpperCase() === 'FAILFAST';
  options.choice('decimalSeparator', ['.', ',']);
  options.refuse({
    charToEscapeQuoteEscaping: options.text('escape') ?? '\\',
    singleVariantColumn: undefined,
    unescapedQuoteHandling: failsAnyway ? 'RAISE_ERROR' : 'STOP_AT_DELIMITER',
  });
}

export async function openCsv(
  all: readonly DataFile[],
  given: StructType | undefined,
  context: FormatContext,
): Promise<FileTable> {
  const { query, env, options } = context;
  checkOptions(context);
  const bad = new BadRecords(given, context);
  const givenNames = given?.fieldNames().filter((_, column) => column !== bad.columnIn(given));
  const source = await CsvSource.open(
    all.find((file) => file.size > 0),
    givenNames?.length,
    bad,
    context,
  );
  const firsts = await firstRecords(all, source);
  const files = [...firsts.keys()];
  const head = files.length > 0 ? await source.head(files[0]) : [];
  if (bad.mode === 'FAILFAST') checkNoTitle(files[0], head, source);
  const names = givenNames ?? (head.length > 0 ? columnNames(head[0], source, env) : []);
  for (const [file, header] of source.hasHeader ? firsts : [])
    checkHeader(file, header, names, given !== undefined, source, env);
  if (source.hasHeader && !given && head.length > 0) warnOfHeader(files[0], head, source);

  const candidate = new NativeCsv(source, names.length);
  const startsAtTop = [...firsts.values()].every(
    ({ line, text }) => line === 1 && !(source.hasHeader && /[\r\n]/.test(text)),
  );
  const native = startsAtTop && candidate.suits(files) ? candidate : undefined;
  const paths = new Set(files.map(({ path }) => path));
  if (given || !options.flag('inferSchema') || files.length === 0) {
    const schema = given ?? new StructType(names.map((name) => new StructField(name, STRING)));
    return new CsvTable(source, bad, schema, { files: paths, native }, env);
  }

  const sample = head.slice(Number(source.hasHeader));
  const { types, survey } = await inferTypes(query, files, source, { width: names.length, sample }, native);
  const schema = new StructType(names.map((name, position) => new StructField(name, types[position])));
  warnOfSpellings(files[0], schema, sample, source);
  return new CsvTable(source, bad, schema, { files: paths, native: survey && native, survey }, env);
}
