/** A table as a source of a batch query. */
import { notImplemented, SparkError } from '../../core/errors.ts';
import { SourceOptions } from '../../engine/options.ts';
import type { ParquetTable, TableHost } from '../../engine/table-format.ts';
import type { Read } from '../../plan/plan.ts';
import { momentOf, versionAt } from './history.ts';
import { Layout } from './layout.ts';
import { DeltaLog } from './log.ts';
import { loadSnapshot } from './snapshot.ts';

/** The log of the one table that a batch or streaming read names. */
export function logOf(read: Read, host: TableHost): Promise<DeltaLog> {
  const options = new SourceOptions(read.options);
  if (options.flag('readChangeFeed') || options.flag('readChangeData'))
    throw notImplemented("Delta's change data feed");
  if (read.schema) {
    throw new SparkError('DELTA_UNSUPPORTED_SCHEMA_DURING_READ', 'A Delta table has its own schema, and takes none.');
  }
  const paths = read.paths.length > 0 ? read.paths : [options.text('path') ?? []].flat();
  if (paths.length === 1) return DeltaLog.at(paths[0], host);
  throw new SparkError('INVALID_PATH', `A read of a Delta table takes one path, and this has ${paths.length}.`);
}

async function requestedVersion(log: DeltaLog, options: SourceOptions): Promise<number | undefined> {
  const version = options.integer('versionAsOf');
  if (options.text('timestampAsOf') === undefined) return version;
  if (version === undefined) return versionAt(log, momentOf(options, 'timestampAsOf', log));
  throw new SparkError('DELTA_ONEOF_IN_TIMETRAVEL', 'Give either versionAsOf or timestampAsOf, not both.');
}

export async function openTable(read: Read, host: TableHost): Promise<ParquetTable> {
  const log = await logOf(read, host);
  const { root } = log;
  const version = await requestedVersion(log, new SourceOptions(read.options));
  const snapshot = await loadSnapshot(log, version);
  const layout = new Layout(snapshot);
  if (version !== undefined) return layout.table([...snapshot.files.values()]);
  return {
    ...layout.table([]),
    // As in Delta, each action on a frame sees the latest version.
    async files(filters, scanHost) {
      const latest = await scanHost.once(root, async () => loadSnapshot(await DeltaLog.at(root, scanHost)));
      if (layout.isPartOf(new Layout(latest))) return layout.table([...latest.files.values()]).files(filters, scanHost);
      const message = `The columns or partitioning of ${root} changed after this DataFrame or view was made. Read it again.`;
      throw new SparkError('DELTA_SCHEMA_CHANGE_SINCE_ANALYSIS', message);
    },
  };
}
