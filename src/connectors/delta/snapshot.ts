/** The state of a table at one version, from a checkpoint and the commits after it. */
import { SparkError } from '../../core/errors.ts';
import { typeFromJson } from '../../core/type-json.ts';
import { StructType } from '../../core/types.ts';
import { mapFiles } from '../../engine/file-system.ts';
import {
  type Action,
  type AddFile,
  type Domain,
  damaged,
  keyOf,
  type Metadata,
  type Protocol,
  type RemoveFile,
  type Transaction,
} from './actions.ts';
import { readCheckpoint } from './checkpoint.ts';
import { checkReadable } from './features.ts';
import type { DeltaLog, LogListing } from './log.ts';

export interface Snapshot {
  readonly root: string;
  readonly version: number;
  readonly protocol: Protocol;
  readonly metadata: Metadata;
  readonly schema: StructType;
  /** By `keyOf`, oldest first. */
  readonly files: ReadonlyMap<string, AddFile>;
  readonly tombstones: ReadonlyMap<string, RemoveFile>;
  readonly transactions: ReadonlyMap<string, Transaction>;
  readonly domains: ReadonlyMap<string, Domain>;
}

/** As in Delta, a column of type void is left out. */
export function schemaOf({ schemaString }: Metadata, root: string): StructType {
  let json: unknown;
  try {
    json = JSON.parse(schemaString);
  } catch {
    // Reported below.
  }
  const type = json ? typeFromJson(json) : undefined;
  if (type?.kind !== 'struct') throw damaged(root, 'has no valid schema');
  return new StructType(type.fields.filter(({ dataType }) => dataType.kind !== 'void'));
}

function replay(root: string, version: number, base: Snapshot | undefined, actions: readonly Action[]): Snapshot {
  let [protocol, metadata] = [base?.protocol, base?.metadata];
  const [files, tombstones] = [new Map(base?.files), new Map(base?.tombstones)];
  const [transactions, domains] = [new Map(base?.transactions), new Map(base?.domains)];
  for (const { add, remove, txn, domainMetadata, ...other } of actions) {
    protocol = other.protocol ?? protocol;
    metadata = other.metaData ?? metadata;
    if (add) {
      const key = keyOf(add);
      files.set(key, add);
      tombstones.delete(key);
    } else if (remove) {
      const key = keyOf(remove);
      files.delete(key);
      tombstones.set(key, remove);
    } else if (txn) transactions.set(txn.appId, txn);
    else if (domainMetadata?.removed) domains.delete(domainMetadata.domain);
    else if (domainMetadata) domains.set(domainMetadata.domain, domainMetadata);
  }
  if (!protocol || !metadata) throw damaged(root, 'has a log with no protocol or no metadata');
  checkReadable(root, protocol);
  const schema = metadata === base?.metadata ? base.schema : schemaOf(metadata, root);
  return { root, version, protocol, metadata, schema, files, tombstones, transactions, domains };
}

function checkpointFor({ checkpoints }: LogListing, version: number): number | undefined {
  return [...checkpoints.keys()].findLast((each) => each <= version);
}

/** The oldest version that the log can still give. */
export function earliestVersion({ commits, checkpoints }: LogListing): number {
  return commits.has(0) ? 0 : ([...checkpoints.keys()][0] ?? 0);
}

/** `base` is an earlier state of the table that is known to be its own. */
async function build(log: DeltaLog, listing: LogListing, version: number, base?: Snapshot): Promise<Snapshot> {
  if (base?.version === version) return base;
  const checkpoint = base ? undefined : checkpointFor(listing, version);
  const start = (base?.version ?? checkpoint ?? -1) + 1;
  if (version > listing.latest || version < (base?.version ?? earliestVersion(listing))) {
    const known = `${earliestVersion(await log.list())} to ${listing.latest}`;
    throw new SparkError('DELTA_VERSION_NOT_FOUND', `${log.root} has no version ${version}. It has ${known}.`);
  }
  const versions = Array.from({ length: version - start + 1 }, (_, i) => start + i);
  const state = checkpoint === undefined ? [] : await readCheckpoint(log, listing.checkpoints.get(checkpoint)!);
  const commits = await mapFiles(versions, (each) => log.readCommit(each));
  return replay(log.root, version, base, [state, ...commits].flat());
}

const MAX_REMEMBERED = 8;
/** The latest state that was seen of a table, with the mark of its commit file, which tells a table made anew. */
const remembered = new Map<string, { snapshot: Snapshot; mark: string }>();

async function locate(log: DeltaLog, version: number): Promise<{ listing: LogListing; base?: Snapshot }> {
  const known = remembered.get(log.root);
  if (known && known.snapshot.version <= version) {
    const listing = await log.list(known.snapshot.version);
    if (listing.commits.get(known.snapshot.version)?.version === known.mark) return { listing, base: known.snapshot };
  }
  const hint = await log.lastCheckpoint();
  const recent = hint > 0 && hint <= version ? await log.list(hint) : undefined;
  return { listing: recent && checkpointFor(recent, version) !== undefined ? recent : await log.list() };
}

/** Undefined where there is no table. */
export async function findSnapshot(log: DeltaLog, version?: number): Promise<Snapshot | undefined> {
  const { listing, base } = await locate(log, version ?? Infinity);
  if (listing.latest < 0) return undefined;
  const snapshot = await build(log, listing, version ?? listing.latest, base);
  const mark = listing.commits.get(snapshot.version)?.version;
  if (mark !== undefined && snapshot.version === listing.latest) {
    remembered.delete(log.root);
    remembered.set(log.root, { snapshot, mark });
    if (remembered.size > MAX_REMEMBERED) remembered.delete(remembered.keys().next().value!);
  }
  return snapshot;
}

export async function loadSnapshot(log: DeltaLog, version?: number): Promise<Snapshot> {
  const snapshot = await findSnapshot(log, version);
  if (!snapshot) throw log.notATable();
  return snapshot;
}
