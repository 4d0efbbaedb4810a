/** Checkpoints: the whole state of a table at one version, which spares a reader the commits up to it. */
import type { FileStatus } from '../../engine/file-system.ts';
import { parseSchema } from '../../parser/index.ts';
import { type Action, resolvePath } from './actions.ts';
import type { DeltaLog } from './log.ts';
import { checkpointInterval, retentionMs } from './properties.ts';
import { planOfRecords, recordOf } from './records.ts';
import type { Snapshot } from './snapshot.ts';

const TEXTS = 'map<string, string>';
const FILE = `path string, partitionValues ${TEXTS}, size bigint, dataChange boolean, deletionVector
  struct<storageType string, pathOrInlineDv string, offset int, sizeInBytes int, cardinality bigint>`;
const STATE = `
  txn struct<appId string, version bigint, lastUpdated bigint>,
  add struct<${FILE}, modificationTime bigint, stats string, tags ${TEXTS}>,
  remove struct<${FILE}, deletionTimestamp bigint, extendedFileMetadata boolean>,
  metaData struct<id string, name string, description string, format struct<provider string, options ${TEXTS}>,
    schemaString string, partitionColumns array<string>, configuration ${TEXTS}, createdTime bigint>,
  protocol struct<minReaderVersion int, minWriterVersion int, readerFeatures array<string>, writerFeatures array<string>>,
  domainMetadata struct<domain string, configuration string, removed boolean>`;
const SIDECAR = 'sidecar struct<path string, sizeInBytes bigint, modificationTime bigint>';

type Part = Pick<FileStatus, 'location' | 'size' | 'modifiedMs'>;

async function readParquet({ host, folder }: DeltaLog, parts: readonly Part[]): Promise<Action[]> {
  if (parts.length === 0) return [];
  const schema = parseSchema(`${STATE}, ${SIDECAR}`);
  const files = async () => parts.map((part) => ({ ...part, partition: [] }));
  const plan = host.planOf({ schema, storedSchema: schema, partitionColumns: [], description: folder, files });
  return (await host.rowsOf(plan)).map((row) => recordOf(row, schema) as Action);
}

export async function readCheckpoint(log: DeltaLog, parts: readonly Part[]): Promise<Action[]> {
  const [{ location }] = parts;
  const actions = await (location.endsWith('.json') ? log.readJson(location) : readParquet(log, parts));
  const sidecars = actions
    .flatMap(({ sidecar }) => sidecar ?? [])
    .map(({ path, sizeInBytes, modificationTime }) => ({
      location: resolvePath(`${log.folder}/_sidecars`, path),
      size: sizeInBytes,
      modifiedMs: modificationTime,
    }));
  return actions.concat(await readParquet(log, sidecars));
}

export function isCheckpointDue(version: number, { metadata }: Pick<Snapshot, 'metadata'>): boolean {
  // Our checkpoints hold statistics as JSON. A table that wants them otherwise is left to its other writers.
  const { configuration } = metadata;
  if (configuration?.['delta.checkpoint.writeStatsAsJson'] === 'false') return false;
  if (configuration?.['delta.checkpoint.writeStatsAsStruct'] === 'true') return false;
  return version > 0 && version % checkpointInterval(metadata) === 0;
}

export async function writeCheckpoint(log: DeltaLog, snapshot: Snapshot): Promise<void> {
  const { version, protocol, metadata } = snapshot;
  const expired = Date.now() - retentionMs(metadata);
  const actions: Action[] = [
    { protocol },
    {
      metaData: {
        ...metadata,
        format: { options: {}, ...metadata.format },
        configuration: { ...metadata.configuration },
      },
    },
    ...[...snapshot.transactions.values()].map((txn) => ({ txn })),
    ...[...snapshot.domains.values()].map((domainMetadata) => ({ domainMetadata })),
    ...[...snapshot.files.values()].map((file) => ({ add: { ...file, dataChange: false } })),
    ...[...snapshot.tombstones.values()]
      .filter(({ deletionTimestamp }) => (deletionTimestamp ?? 0) > expired)
      .map((file) => ({ remove: { ...file, dataChange: false } })),
  ];
  const options = { compression: 'snappy', maxrecordsperfile: '0' };
  const { files } = await log.host.stage(planOfRecords(parseSchema(STATE), actions), log.root, [], options);
  await log.files.moveIn(files[0].location, log.checkpointLocation(version));
  await log.files.write(`${log.folder}/_last_checkpoint`, JSON.stringify({ version, size: actions.length }));
}
