/** The entries of a Delta log, as the protocol spells them. */
import { posix } from 'node:path';
import { SparkError } from '../../core/errors.ts';
import { locationOf } from '../../engine/file-system.ts';

export interface Protocol {
  readonly minReaderVersion: number;
  readonly minWriterVersion: number;
  readonly readerFeatures?: readonly string[];
  readonly writerFeatures?: readonly string[];
}

export interface Metadata {
  readonly id: string;
  readonly format: { readonly provider: string; readonly options?: Readonly<Record<string, string>> };
  readonly schemaString: string;
  readonly partitionColumns: readonly string[];
  readonly configuration?: Readonly<Record<string, string | undefined>>;
  readonly createdTime?: number;
}

export interface DeletionVector {
  /** In a file named by a UUID, inline, or in a file at an absolute path. */
  readonly storageType: 'u' | 'i' | 'p';
  readonly pathOrInlineDv: string;
  readonly offset?: number;
  readonly sizeInBytes: number;
  readonly cardinality: number;
}

interface FileAction {
  /** A URI, which is relative to the table as a rule. */
  readonly path: string;
  readonly dataChange: boolean;
  readonly deletionVector?: DeletionVector;
}

export interface AddFile extends FileAction {
  readonly partitionValues: Readonly<Record<string, string | null>>;
  readonly size: number;
  readonly modificationTime: number;
  readonly stats?: string;
}

export interface RemoveFile extends FileAction, Partial<Pick<AddFile, 'partitionValues' | 'size'>> {
  readonly deletionTimestamp?: number;
  readonly extendedFileMetadata?: boolean;
}

/** The last version that an application has written. */
export interface Transaction {
  readonly appId: string;
  readonly version: number;
  readonly lastUpdated?: number;
}

export interface CommitInfo {
  readonly txnId?: string;
  readonly inCommitTimestamp?: number;
  readonly [detail: string]: unknown;
}

export interface Domain {
  readonly domain: string;
  readonly removed: boolean;
}

/** Has one of these. Unknown ones are ignored, since the protocol action announces all that matters. */
export interface Action {
  readonly protocol?: Protocol;
  readonly metaData?: Metadata;
  readonly add?: AddFile;
  readonly remove?: RemoveFile;
  readonly txn?: Transaction;
  readonly domainMetadata?: Domain;
  readonly commitInfo?: CommitInfo;
  readonly sidecar?: { readonly path: string; readonly sizeInBytes: number; readonly modificationTime: number };
}

export function damaged(location: string, problem: string): SparkError {
  return new SparkError('DELTA_STATE_RECOVER_ERROR', `The Delta table cannot be read: ${location} ${problem}.`);
}

export function parseActions(contents: Buffer, location: string): Action[] {
  const lines = contents.toString().split('\n');
  const actions = lines.flatMap((line, index) => {
    try {
      return line.trim() === '' ? [] : [Object(JSON.parse(line))];
    } catch {
      throw damaged(location, `has no valid JSON in line ${index + 1}`);
    }
  });
  if (actions.length === 0) throw damaged(location, 'is empty');
  return actions;
}

export function decodePath(uri: string): string {
  try {
    return decodeURIComponent(uri);
  } catch {
    throw damaged(uri, 'is not a valid path in the log');
  }
}

export function encodePath(path: string): string {
  return encodeURI(path).replace(/[#?:]/g, encodeURIComponent);
}

export function isAbsolute(uri: string): boolean {
  return /^([a-z][a-z\d+.-]*:)?\//i.test(uri);
}

export function resolvePath(folder: string, uri: string): string {
  return isAbsolute(uri) ? locationOf(decodePath(uri)) : `${folder}/${posix.normalize(decodePath(uri))}`;
}

/** The same file with another deletion vector is another entry of the table. */
export function keyOf({ path, deletionVector: vector }: FileAction): string {
  const file = decodePath(path);
  return vector ? `${file}\0${vector.storageType}${vector.pathOrInlineDv}@${vector.offset ?? ''}` : file;
}

export function removalOf({ path, partitionValues, size, deletionVector }: AddFile): RemoveFile {
  const deletionTimestamp = Date.now();
  return {
    path,
    dataChange: true,
    deletionTimestamp,
    extendedFileMetadata: true,
    partitionValues,
    size,
    deletionVector,
  };
}
