/** A batch write: the engine writes the files, they are checked and moved in, and one commit makes them the table's. */
import { SparkError } from '../../core/errors.ts';
import { mapFiles, nameOf, uriOf } from '../../engine/file-system.ts';
import type { StagedFile, TableHost } from '../../engine/table-format.ts';
import type { Write } from '../../plan/command.ts';
import type { Plan } from '../../plan/plan.ts';
import { type Action, type AddFile, type CommitInfo, encodePath, removalOf } from './actions.ts';
import { commit } from './commit.ts';
import { type Constraint, constraintsOf, enforce } from './constraints.ts';
import { checkWritable, refuseFeatures } from './features.ts';
import { Layout } from './layout.ts';
import { DeltaLog } from './log.ts';
import { isEnabled } from './properties.ts';
import { EVERYTHING, partitionsOf, rowsWhere } from './replacement.ts';
import { conformed } from './schema-rules.ts';
import { findSnapshot, type Snapshot } from './snapshot.ts';
import { statisticsJson } from './statistics.ts';
import { partitionText } from './values.ts';
import { definitionAfter, requestOf, type WriteRequest } from './write-request.ts';

const MODES = { error: 'ErrorIfExists', append: 'Append', overwrite: 'Overwrite', ignore: 'Ignore', upsert: 'Upsert' };

function addFileOf(file: StagedFile, layout: Layout, path = encodePath(file.relativePath)): AddFile {
  const values = layout.partitionFields.map(({ name, dataType }, i) => [
    name,
    partitionText(file.partition[i], dataType),
  ]);
  const stored = layout.schema.fields.filter((_, column) => !layout.partitionColumns.includes(column));
  return {
    path,
    partitionValues: Object.fromEntries(values),
    size: file.size,
    modificationTime: file.modifiedMs,
    dataChange: true,
    stats: statisticsJson(file, stored),
  };
}

/** Whether the write has anything to do, given the table that is there. */
function isWanted({ mode }: Write, { txn }: WriteRequest, old: Snapshot): boolean {
  if (txn && txn.version <= (old.transactions.get(txn.appId)?.version ?? -1)) return false;
  if (mode !== 'error') return mode !== 'ignore';
  throw new SparkError(
    'DELTA_PATH_EXISTS',
    `There is already a Delta table at ${old.root}. Set the mode to overwrite or append.`,
  );
}

/** A new table would hide the files around it, and VACUUM would then remove them. What a killed write left is no obstacle. */
async function checkVacant({ files, root }: DeltaLog): Promise<void> {
  const names = (await files.list(root)).map(({ location }) => nameOf(location));
  const foreign = names.find((name) => name === '_SUCCESS' || !/^[._]|^part-.*\.parquet$|=/.test(name));
  if (foreign === undefined) return;
  const message = `${root} is no Delta table, and holds other files, such as ${foreign}. Write to an empty folder.`;
  throw new SparkError('DELTA_CREATE_TABLE_WITH_NON_EMPTY_LOCATION', message);
}

function withinReplaced({ replaceWhere: test }: WriteRequest): Constraint[] {
  if (test === undefined) return [];
  return [
    { test, condition: 'DELTA_REPLACE_WHERE_MISMATCH', problem: `lies outside the replaceWhere condition (${test})` },
  ];
}

function checkRemovable({ metadata, root }: Snapshot, keepsSomeRows: boolean): void {
  if (isEnabled(metadata, 'delta.appendOnly'))
    throw new SparkError(
      'DELTA_CANNOT_MODIFY_APPEND_ONLY',
      `${root} has delta.appendOnly set, so its rows cannot be replaced.`,
    );
  // The feed would show the rows that stay as deleted and inserted.
  if (keepsSomeRows && isEnabled(metadata, 'delta.enableChangeDataFeed'))
    refuseFeatures('WRITE', root, ['changeDataFeed']);
}

function infoOf(write: Write, request: WriteRequest, files: readonly StagedFile[]): CommitInfo {
  const total = (key: 'rows' | 'size'): string => String(files.reduce((sum, file) => sum + file[key], 0));
  const partitionBy = JSON.stringify(write.partitionBy);
  return {
    operation: 'WRITE',
    operationParameters: { mode: MODES[write.mode], partitionBy, predicate: request.replaceWhere },
    isolationLevel: 'Serializable',
    operationMetrics: { numFiles: String(files.length), numOutputRows: total('rows'), numOutputBytes: total('size') },
    userMetadata: request.userMetadata,
    engineInfo: 'Faisca',
  };
}

export async function writeTable(write: Write, host: TableHost): Promise<void> {
  const request = requestOf(write, host.settings);
  const log = await DeltaLog.at(request.path, host);
  const { root } = log;
  const old = await findSnapshot(log);
  if (old && !isWanted(write, request, old)) return;
  if (old) checkWritable(old);
  else if (write.mode !== 'overwrite') await checkVacant(log);
  const given = await host.schemaOf(write.input);
  const { schema, metadata, protocol } = definitionAfter(given, write.partitionBy, request, old);
  const layout = new Layout({ root, schema, metadata });
  const constraints = [...constraintsOf({ schema, metadata }), ...withinReplaced(request)];
  const chosen = request.replaceWhere === undefined ? undefined : await rowsWhere(request.replaceWhere, layout, host);
  const stage = (rows: Plan) => host.stage(rows, root, metadata.partitionColumns, write.options);

  const staged = await stage(conformed(write.input, given, schema));
  const inStaging = staged.files.map((file) => addFileOf(file, layout, uriOf(file.location)));
  await enforce(constraints, host.planOf(layout.table(inStaging)), host);

  const isDynamic = request.isDynamic && layout.partitionColumns.length > 0;
  const whole = isDynamic ? partitionsOf(inStaging, layout, host) : EVERYTHING;
  const replaces = write.mode === 'overwrite' ? (chosen ?? whole) : undefined;
  const removed = old && replaces ? await replaces.affected([...old.files.values()]) : [];
  const survivors = removed.length > 0 && replaces?.survivors ? (await stage(replaces.survivors(removed))).files : [];
  if (old && removed.length > 0) checkRemovable(old, survivors.length > 0);

  const files = [...survivors, ...staged.files];
  const actions: Action[] = [
    ...(protocol === old?.protocol ? [] : [{ protocol }]),
    ...(metadata === old?.metadata ? [] : [{ metaData: metadata }]),
    ...(request.txn ? [{ txn: request.txn }] : []),
    ...removed.map((file) => ({ remove: removalOf(file) })),
    ...files.map((file) => ({ add: addFileOf(file, layout) })),
  ];
  if (actions.length === 0) return;
  const readsTable = staged.consulted.includes(root);
  const info = { ...infoOf(write, request, files), readVersion: old?.version, isBlindAppend: !replaces && !readsTable };
  await mapFiles(files, (file) => log.files.moveIn(file.location, `${root}/${file.relativePath}`));
  const discard = () => mapFiles(files, (file) => log.files.remove(`${root}/${file.relativePath}`));
  host.signal?.throwIfAborted();
  await commit(log, { readVersion: old?.version ?? -1, metadata, actions, info, replaces, readsTable }, discard);
}
