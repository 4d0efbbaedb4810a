import { asColumns } from '../analyzer/build.ts';
import { schemaOf } from '../analyzer/frame.ts';
import type { Cached, Local, Scan, Selection, Udfs } from '../analyzer/logical.ts';
import { ONE_ROW } from '../analyzer/logical.ts';
import type { Batch } from '../core/batch/batch.ts';
import type { Datum } from '../core/datum.ts';
import { StructType } from '../core/types.ts';
import { FilterTranslator, type Pushed, pushDown } from '../engine/pushdown.ts';
import type { Environment } from '../functions/environment.ts';
import type { Attribute, Typed } from '../functions/typed.ts';
import { selectPositions } from './cache.ts';
import type { Query } from './duckdb/query.ts';
import { narrowedUdfs, openForeign, openUdfs } from './foreign.ts';
import { reportedTable } from './frame-report.ts';
import type { Host } from './host.ts';
import { lower } from './lowering/lower.ts';
import { type Input, Usage } from './lowering/usage.ts';
import type { Relation } from './relation.ts';

function positionsOf(columns: readonly Attribute[], output: readonly Attribute[]): number[] {
  const positions = new Map(output.map(({ id }, i) => [id, i]));
  return columns.map(({ id }) => positions.get(id)!);
}

/** One action at work: it opens what a typed plan reads, and turns the plan into SQL on its query. */
export class Execution {
  readonly host: Host;
  readonly query: Query;
  readonly env: Environment;

  constructor(host: Host, query: Query, env: Environment) {
    this.host = host;
    this.query = query;
    this.env = env;
  }

  /** A SELECT whose columns are `f0`, `f1`, … It holds for as long as the query is open. */
  async sql(selection: Selection): Promise<string> {
    const usage = new Usage(selection);
    const provided = new Map<Input, string>();
    let pushed: Map<Scan | Udfs, Pushed> | undefined;
    const pushedTo = (node: Scan | Udfs): Pushed | undefined => {
      pushed ??= pushDown([selection.plan, ...[...usage.tables.keys()].map(({ anchor }) => anchor.plan)]);
      return pushed.get(node);
    };
    for (const [input, columns] of usage.inputs) provided.set(input, await this.#open(input, columns, pushedTo));
    return lower(selection, usage, provided, this.env, this.query);
  }

  async *stream(selection: Selection): AsyncIterable<Batch> {
    yield* this.query.stream(await this.sql(selection), schemaOf(selection.output));
  }

  /** The value of a foldable expression. */
  async evaluate(value: Typed): Promise<Datum> {
    if (value.kind === 'constant') return value.value;
    const selection = asColumns(ONE_ROW, [value]);
    return (await this.query.rows(await this.sql(selection), schemaOf(selection.output)))[0][0];
  }

  #open(
    input: Input,
    columns: readonly Attribute[],
    pushedTo: (node: Scan | Udfs) => Pushed | undefined,
  ): Promise<string> {
    switch (input.kind) {
      case 'scan':
        return this.#openScan(input, columns, pushedTo);
      case 'local':
        return this.#openLocal(input, columns);
      case 'cached':
        return this.#openCached(input, columns);
      case 'foreign':
        return openForeign(input, columns, this);
      case 'udfs':
        return openUdfs(narrowedUdfs(input, columns, pushedTo(input)), columns, this);
    }
  }

  async #openScan(
    scan: Scan,
    columns: readonly Attribute[],
    pushedTo: (scan: Scan) => Pushed | undefined,
  ): Promise<string> {
    const relation = scan.source as Relation;
    const pushed = relation.filtersItself ? undefined : pushedTo(scan);
    const filters = await new FilterTranslator(scan, (value) => this.evaluate(value)).translateAll(
      pushed?.conditions ?? [],
    );
    return relation.scan(this.query, { columns: positionsOf(columns, scan.output), filters, limit: pushed?.limit });
  }

  async #openLocal({ schema, batches, output }: Local, columns: readonly Attribute[]): Promise<string> {
    if (columns.length === 0)
      return `SELECT true FROM range(${batches.reduce((rows, { length }) => rows + length, 0)})`;
    const positions = positionsOf(columns, output);
    const needed = new StructType(positions.map((i) => schema.fields[i]));
    const narrowed = batches.map((batch) => ({
      schema: needed,
      length: batch.length,
      columns: positions.map((i) => batch.columns[i]),
    }));
    return `SELECT * FROM ${await this.query.load(needed, narrowed)}`;
  }

  async #openCached({ key, input, output }: Cached, columns: readonly Attribute[]): Promise<string> {
    const table = await this.host.cache.tableFor(key, this.query, async () => {
      const stored = await (await this.host.database()).store(this.query, await this.sql({ plan: input, output }));
      return reportedTable(stored, output, this.query);
    });
    return selectPositions(table, positionsOf(columns, output));
  }
}
