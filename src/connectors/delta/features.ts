/** What a table demands of its readers and writers. Whatever we lack is refused by name. */
import { SparkError } from '../../core/errors.ts';
import { containsType } from '../../core/type-traits.ts';
import type { StructField, StructType } from '../../core/types.ts';
import type { Protocol } from './actions.ts';
import { columnMapping } from './properties.ts';
import type { Snapshot } from './snapshot.ts';

const READABLE = [
  ...['columnMapping', 'deletionVectors', 'timestampNtz', 'v2Checkpoint', 'vacuumProtocolCheck'],
  ...['typeWidening', 'typeWidening-preview', 'variantType', 'variantType-preview'],
];

/** The features that each writer version before 7 added, from version 2 on. */
const BY_WRITER_VERSION = [
  ['appendOnly', 'invariants'],
  ['checkConstraints'],
  ['changeDataFeed', 'generatedColumns'],
  ['columnMapping'],
  ['identityColumns'],
];

/** Some of these only while the table makes no use of them: see `checkWritable`. */
const WRITABLE = [
  ...READABLE,
  ...BY_WRITER_VERSION.flat(),
  'allowColumnDefaults',
  'domainMetadata',
  'inCommitTimestamp',
];

/** These ask nothing of one who only removes unused files. */
const VACUUMABLE = [...WRITABLE, 'rowTracking', 'clustering'];

export function refuseFeatures(use: 'READ' | 'WRITE', root: string, features: readonly string[]): void {
  if (features.length === 0) return;
  const problem = `The Delta table ${root} uses ${features.join(', ')}`;
  const message = `${problem}, which ${use === 'READ' ? 'cannot be read' : 'this write does not support'}.`;
  throw new SparkError(`DELTA_UNSUPPORTED_FEATURES_FOR_${use}`, message);
}

function lacking(features: readonly string[] | undefined, known: readonly string[]): string[] {
  return (features ?? []).filter((feature) => !known.includes(feature));
}

export function checkReadable(root: string, { minReaderVersion, readerFeatures }: Protocol): void {
  refuseFeatures('READ', root, minReaderVersion > 3 ? [`reader version ${minReaderVersion}`] : []);
  refuseFeatures('READ', root, lacking(readerFeatures, READABLE));
}

function checkWriterProtocol({ root, protocol }: Snapshot, known: readonly string[]): void {
  refuseFeatures('WRITE', root, protocol.minWriterVersion > 7 ? [`writer version ${protocol.minWriterVersion}`] : []);
  refuseFeatures('WRITE', root, lacking(protocol.writerFeatures, known));
}

export function checkVacuumable(snapshot: Snapshot): void {
  checkWriterProtocol(snapshot, VACUUMABLE);
}

export function checkWritable(snapshot: Snapshot): void {
  checkWriterProtocol(snapshot, WRITABLE);
  const { schema, metadata, root } = snapshot;
  const marked = (key: string): boolean =>
    schema.fields.some((field: StructField) => field.metadata?.[key] !== undefined);
  const uses = {
    columnMapping: columnMapping(metadata) !== 'none',
    generatedColumns: marked('delta.generationExpression'),
    identityColumns: marked('delta.identity.start'),
  };
  refuseFeatures(
    'WRITE',
    root,
    Object.entries(uses).flatMap(([feature, isUsed]) => (isUsed ? feature : [])),
  );
}

/** The protocol that a table needs for this schema: `current` itself where that will do. */
export function protocolFor(
  schema: StructType,
  current: Protocol = { minReaderVersion: 1, minWriterVersion: 2 },
): Protocol {
  const isNeeded = containsType(schema, ({ kind }) => kind === 'timestamp_ntz');
  if (!isNeeded || current.readerFeatures?.includes('timestampNtz')) return current;
  const reader = current.readerFeatures ?? (current.minReaderVersion === 2 ? ['columnMapping'] : []);
  const writer = current.writerFeatures ?? BY_WRITER_VERSION.slice(0, current.minWriterVersion - 1).flat();
  return {
    minReaderVersion: 3,
    minWriterVersion: 7,
    readerFeatures: [...reader, 'timestampNtz'],
    writerFeatures: [...writer, 'timestampNtz'],
  };
}
