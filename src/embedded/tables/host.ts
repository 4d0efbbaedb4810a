/** The engine's work for a table format. */

import { schemaOf } from '../../analyzer/frame.ts';
import type { ExecuteOptions } from '../../engine/engine.ts';
import { uriOf } from '../../engine/file-system.ts';
import { withFileErrors } from '../../engine/local-paths.ts';
import type { StreamFormat } from '../../engine/stream-source.ts';
import { type ParquetTable, type TableFormat, type TableHost, tableFormats } from '../../engine/table-format.ts';
import type { Read } from '../../plan/plan.ts';
import type { Query } from '../duckdb/query.ts';
import type { Relation } from '../relation.ts';
import type { Session } from '../session.ts';
import { scanTable } from './scan.ts';

const computed = new WeakMap<Query, Map<string, Promise<unknown>>>();

function hostOf(session: Session, query: Query, options: ExecuteOptions): TableHost {
  const { settings, catalog } = session;
  const { signal } = query;
  return {
    settings,
    signal,
    once<T>(key: string, compute: () => Promise<T>) {
      const values = computed.get(query) ?? new Map();
      computed.set(query, values);
      if (!values.has(key)) values.set(key, compute());
      return values.get(key) as Promise<T>;
    },
    planOf: (table) => ({ kind: 'external', schema: table.schema, source: relationOf(table, session) }),
    schemaOf: async (plan) => (await session.analyze(plan, { signal })).schema,
    rowsOf: (plan) => catalog.rowsOf(plan, { signal }),
    stage: (input, location, partitionBy, writerOptions) =>
      session.withSelect(input, options, async (sql, { output }, execution) => {
        const { stageFiles, stagingFolder } = await import('./stage.ts');
        const rows = { sql, schema: schemaOf(output), input, partitionBy, options: writerOptions };
        const files = await stageFiles(execution.query, rows, stagingFolder(query, location), settings);
        return { files, consulted: [...(computed.get(execution.query)?.keys() ?? [])] };
      }),
  };
}

function relationOf(table: ParquetTable, session: Session): Relation {
  return {
    schema: table.schema,
    description: table.description,
    hasFiles: true,
    inputFiles: async (query) =>
      (await table.files([], hostOf(session, query, {}))).map(({ location }) => uriOf(location)),
    scan: (query, request) => withFileErrors(() => scanTable(table, request, query, hostOf(session, query, {}))),
  };
}

export async function withTableFormat<T>(
  name: string,
  session: Session,
  options: ExecuteOptions,
  work: (format: TableFormat, host: TableHost) => Promise<T>,
): Promise<T> {
  const [format, database] = await Promise.all([tableFormats.get(name.toLowerCase())!(), session.host.database()]);
  const query = database.query(options);
  return withFileErrors(() => work(format, hostOf(session, query, options))).finally(() => query.close());
}

export function openTable(read: Read, session: Session, options: ExecuteOptions): Promise<Relation> {
  return withTableFormat(read.format, session, options, async (format, host) =>
    relationOf(await format.open(read, host), session),
  );
}

export async function streamFormatOf(name: string, session: Session): Promise<StreamFormat> {
  const format = await tableFormats.get(name)!();
  return format.stream((signal, work) => withTableFormat(name, session, { signal }, (_, host) => work(host)));
}
