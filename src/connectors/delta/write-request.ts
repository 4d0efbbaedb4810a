/** What a write asks for, and the schema and partitioning that the table has after it. */
import { randomUUID } from 'node:crypto';
import { notImplemented, SparkError } from '../../core/errors.ts';
import { booleanSetting, type Settings } from '../../core/settings.ts';
import type { StructType } from '../../core/types.ts';
import { SourceOptions } from '../../engine/options.ts';
import { overwritesPartitions } from '../../engine/overwrite-mode.ts';
import type { Write } from '../../plan/command.ts';
import type { Transaction } from './actions.ts';
import { protocolFor } from './features.ts';
import { checkStorable, mergedType, partitionNames, tableSchemaOf } from './schema-rules.ts';
import type { Snapshot } from './snapshot.ts';

const AUTO_MERGE = booleanSetting('spark.databricks.delta.schema.autoMerge.enabled', 'false');

export interface WriteRequest {
  readonly path: string;
  readonly replaceWhere?: string;
  readonly isDynamic: boolean;
  readonly mergeSchema: boolean;
  readonly overwriteSchema: boolean;
  readonly txn?: Transaction;
  readonly userMetadata?: string;
}

function clash(message: string): SparkError {
  return new SparkError('DELTA_ILLEGAL_OPTION', message);
}

function transactionOf(options: SourceOptions): Transaction | undefined {
  const [appId, version] = [options.text('txnAppId'), options.integer('txnVersion')];
  if (appId === undefined && version === undefined) return undefined;
  if (appId === undefined || version === undefined) throw clash('The options txnAppId and txnVersion go together.');
  if (version < 0 || !Number.isSafeInteger(version)) options.invalid('txnVersion', 'between 0 and 2^53');
  return { appId, version, lastUpdated: Date.now() };
}

export function requestOf({ target, mode, options: given }: Write, settings: Settings): WriteRequest {
  const options = new SourceOptions(given);
  const path = (target.kind === 'path' ? target.path : undefined) ?? options.text('path');
  if (path === undefined) throw new SparkError('INVALID_PATH', 'A write to a Delta table needs a path.');
  if (mode === 'upsert') throw notImplemented('The mode upsert, for a Delta table,');
  if (options.flag('dataChange') === false) throw notImplemented('The option dataChange=false');
  const replaceWhere = options.text('replaceWhere');
  if (replaceWhere !== undefined && mode !== 'overwrite')
    throw clash('The option replaceWhere needs the mode overwrite.');
  const overwriteSchema = mode === 'overwrite' && (options.flag('overwriteSchema') ?? false);
  // As in Delta, replaceWhere wins over the session's mode, and clashes with the writer's own.
  const yields = replaceWhere !== undefined && options.text('partitionOverwriteMode') === undefined;
  const isDynamic = mode === 'overwrite' && !yields && overwritesPartitions(options, settings);
  if ([replaceWhere !== undefined, isDynamic, overwriteSchema].filter(Boolean).length > 1)
    throw clash('Use only one of replaceWhere, overwriteSchema and the partitionOverwriteMode dynamic.');
  const mergeSchema = options.flag('mergeSchema') ?? settings.read(AUTO_MERGE);
  const userMetadata = options.text('userMetadata');
  return { path, replaceWhere, isDynamic, mergeSchema, overwriteSchema, txn: transactionOf(options), userMetadata };
}

export type Definition = Pick<Snapshot, 'schema' | 'metadata' | 'protocol'>;

/** The metadata and the protocol are the snapshot's own objects where they stay the same. */
export function definitionAfter(
  rows: StructType,
  partitionBy: readonly string[],
  request: WriteRequest,
  old: Snapshot | undefined,
): Definition {
  const kept = request.overwriteSchema ? undefined : old;
  const schema = kept ? mergedType(kept.schema, tableSchemaOf(rows), request.mergeSchema) : tableSchemaOf(rows);
  checkStorable(schema);
  const partitionColumns = partitionNames(
    schema,
    kept && partitionBy.length === 0 ? kept.metadata.partitionColumns : partitionBy,
  );
  const isPartitionedAlike =
    String(partitionColumns).toLowerCase() === String(old?.metadata.partitionColumns).toLowerCase();
  if (kept && !isPartitionedAlike) {
    const problem = `The Delta table is partitioned by (${kept.metadata.partitionColumns}), and the write by (${partitionColumns}).`;
    throw new SparkError(
      'DELTA_METADATA_MISMATCH',
      `${problem} To change that, overwrite with the option overwriteSchema.`,
    );
  }
  if (old && isPartitionedAlike && schema.json() === old.schema.json()) return old;
  const fresh = {
    id: randomUUID(),
    format: { provider: 'parquet', options: {} },
    configuration: {},
    createdTime: Date.now(),
  };
  const metadata = { ...(old?.metadata ?? fresh), schemaString: schema.json(), partitionColumns };
  return { schema, metadata, protocol: protocolFor(schema, old?.protocol) };
}
