/** What the workloads of the database connectors share: the rows, our steps, and the peers' programs. */
import { execFileSync } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import type { SqlServer } from '../../integration/servers/server.ts';
import { CACHE, cachedFolder } from './cache.ts';
import { quoted, startDuckDb } from './duckdb.ts';
import { startFaisca } from './faisca.ts';
import { type Step, type Workload, workload } from './workload.ts';

const ROWS = 2_000_000;

/** It reads every column, so that no connector may leave one out. */
const CHECK =
  'count(*) + count(id) + count(customer) + count(amount) + count(ratio) + count(placed) + count(city) + count(note)';

export interface DatabaseInput {
  readonly rows: number;
  /** It holds the same rows as orders.parquet, orders.tsv and orders.json. */
  readonly folder: string;
  readonly format: 'jdbc' | 'mongodb';
  /** The options of both connectors, and the one that names the table. */
  readonly options: Readonly<Record<string, string>>;
  readonly tableOption: string;
  /** What Spark needs to do its best. */
  readonly sparkOptions: Readonly<Record<string, string>>;
  /** The Maven coordinates of one jar that holds Spark's connector. */
  readonly sparkPackage: string;
  readonly jars: string;
  readonly check: string;
  /** The database's own programs. One dumps to its standard output. */
  readonly tool: { readonly load: readonly string[]; readonly dump: readonly string[] };
}

async function ordersFolder(rows: number): Promise<string> {
  return cachedFolder(`orders-${rows}`, async (draft) => {
    const connection = await startDuckDb();
    await connection.run(`CREATE TABLE orders AS SELECT range AS id, (hash(range) % 100000)::INT AS customer,
      ((hash(range, 1) % 1000000) / 100)::DECIMAL(12, 2) AS amount, (hash(range, 2) % 100000) / 1000 AS ratio,
      TIMESTAMPTZ '2024-01-01 00:00:00+00' + to_seconds(range) AS placed, 'city ' || hash(range, 3) % 500 AS city,
      md5(range::VARCHAR) AS note FROM range(${rows})`);
    const copy = (select: string, file: string, options = '') =>
      connection.run(`COPY (${select}) TO ${quoted(join(draft, file))} ${options}`);
    await connection.run("SET TimeZone = 'UTC'");
    await copy('FROM orders', 'orders.parquet');
    await copy(
      'SELECT * REPLACE (placed::TIMESTAMP AS placed) FROM orders',
      'orders.tsv',
      "(FORMAT csv, DELIMITER '\t', HEADER false)",
    );
    const extended = `{'$numberDecimal': amount::VARCHAR} AS amount, {'$date': strftime(placed, '%Y-%m-%dT%H:%M:%SZ')} AS placed`;
    await copy(`SELECT * REPLACE (${extended}) FROM orders`, 'orders.json');
    connection.closeSync();
  });
}

type Particulars = Omit<DatabaseInput, 'rows' | 'folder' | 'check' | 'jars'> & { stop(): Promise<void> };

function runTool([program, ...args]: readonly string[]): void {
  const output = openSync('output', 'w');
  execFileSync(program, args, { stdio: ['ignore', output, 'pipe'] });
  closeSync(output);
}

/** Each contestant replaces a table of its own, and reads it back. The tool's exit status is its only check. */
export function databaseWorkload(
  name: string,
  start: (folder: string, rows: number) => Promise<Particulars>,
): Workload<DatabaseInput> {
  let stopServer: (() => Promise<void>) | undefined;
  return workload<DatabaseInput>({
    summary: `write 2 million rows to ${name} and read them back`,
    async prepare({ scale }) {
      const rows = Math.ceil(ROWS * scale);
      const folder = await ordersFolder(rows);
      const { stop, ...particulars } = await start(folder, rows);
      stopServer = stop;
      return { rows, folder, check: CHECK, jars: join(CACHE, 'jars', name), ...particulars };
    },
    finish: async () => stopServer?.(),
    contestants: {
      async faisca({ folder, format, options, tableOption, check }): Promise<Step[]> {
        const spark = await startFaisca();
        const table = { ...options, format, [tableOption]: 'faisca_orders' };
        const write = () =>
          spark.read.parquet(join(folder, 'orders.parquet')).write.mode('overwrite').save(undefined, table);
        const read = async () => (await spark.read.load([], table).selectExpr(`${check} AS cells`).first())!.cells;
        return [
          { name: 'write', run: write, answer: () => ({ rows: [] }) },
          { name: 'read', run: read },
        ];
      },
      tool: async ({ tool, rows }) => [
        { name: 'write', run: async () => runTool(tool.load), answer: () => ({ rows: [] }) },
        {
          name: 'read',
          run: async () => runTool(tool.dump),
          answer: () => ({ rows: [[rows * CHECK.split('+').length]] }),
        },
      ],
    },
    pyspark: 'database.py',
  });
}

export function toolTable(timestamp: string): string {
  return `DROP TABLE IF EXISTS tool_orders; CREATE TABLE tool_orders (id BIGINT, customer INT, amount DECIMAL(12, 2),
    ratio DOUBLE PRECISION, placed ${timestamp}, city TEXT, note TEXT)`;
}

/** `sparkOptions` are laid over two partitions and large batches. */
export function jdbcParticulars(
  { url, user, password, stop }: SqlServer,
  rows: number,
  sparkOptions: Record<string, string>,
) {
  const partitions = { partitionColumn: 'id', lowerBound: '0', upperBound: String(rows), numPartitions: '2' };
  return {
    format: 'jdbc',
    options: { url, user, password },
    tableOption: 'dbtable',
    sparkOptions: { ...partitions, fetchsize: '10000', batchsize: '10000', ...sparkOptions },
    stop,
  } as const;
}
