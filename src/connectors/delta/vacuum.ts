/** Removes the files that no recent version of a table needs. */
import { SparkError } from '../../core/errors.ts';
import { booleanSetting } from '../../core/settings.ts';
import { type FileStatus, mapFiles, nameOf } from '../../engine/file-system.ts';
import { STAGING_PREFIX } from '../../engine/table-format.ts';
import { parseSchema } from '../../parser/index.ts';
import type { Plan } from '../../plan/plan.ts';
import { isAbsolute, resolvePath } from './actions.ts';
import { vectorPath } from './deletion-vectors.ts';
import { checkVacuumable } from './features.ts';
import type { DeltaLog } from './log.ts';
import { HOUR_MS, retentionMs } from './properties.ts';
import { planOfRecords } from './records.ts';
import { loadSnapshot, type Snapshot } from './snapshot.ts';

const CHECK_RETENTION = booleanSetting('spark.databricks.delta.retentionDurationCheck.enabled', 'true');

function isNeeded({ root, files, tombstones }: Snapshot, cutoff: number): (file: FileStatus) => boolean {
  const recent = [...tombstones.values()].filter(({ deletionTimestamp }) => (deletionTimestamp ?? 0) > cutoff);
  const uris = [...files.values(), ...recent].flatMap(({ path, deletionVector }) => [
    path,
    ...[(deletionVector && vectorPath(deletionVector)) ?? []].flat(),
  ]);
  // An absolute path may spell the table's folder another way, so its name alone keeps a file.
  const needed = new Set(
    uris.map((uri) => (isAbsolute(uri) ? nameOf(resolvePath(root, uri)) : resolvePath(root, uri))),
  );
  return ({ location, modifiedMs }) => modifiedMs > cutoff || needed.has(location) || needed.has(nameOf(location));
}

/** Hidden files are not the table's data, and neither is another table inside its folder. */
function dataFiles(root: string, listed: readonly FileStatus[]): FileStatus[] {
  const inner = [
    ...new Set(listed.flatMap(({ location }) => /^(.+\/)_delta_log\//.exec(location.slice(root.length))?.[1] ?? [])),
  ];
  return listed.filter(({ location }) => {
    const path = location.slice(root.length);
    if (path.startsWith(`/${STAGING_PREFIX}`)) return true;
    const isHidden = (name: string): boolean => /^[._]/.test(name) && !name.includes('=') && name !== '_change_data';
    return !path.split('/').some(isHidden) && !inner.some((folder) => path.startsWith(folder));
  });
}

export async function vacuum(log: DeltaLog, retainHours: number | undefined, dryRun: boolean): Promise<Plan> {
  const now = Date.now();
  const snapshot = await loadSnapshot(log);
  checkVacuumable(snapshot);
  const safe = retentionMs(snapshot.metadata);
  const retention = retainHours === undefined ? safe : retainHours * HOUR_MS;
  if (retention < safe && log.host.settings.read(CHECK_RETENTION)) {
    const problem = `Keeping less than ${safe / HOUR_MS} hours may remove files that a running reader or writer needs.`;
    const advice = `If none is running, set ${CHECK_RETENTION.key} to false.`;
    throw new SparkError('DELTA_VACUUM_RETENTION_PERIOD_TOO_SHORT', `${problem} ${advice}`);
  }
  const needs = isNeeded(snapshot, now - retention);
  const unused = dataFiles(log.root, await log.files.list(log.root, { recursive: true })).filter(
    (file) => !needs(file),
  );
  if (!dryRun) await mapFiles(unused, ({ location }) => log.files.remove(location));
  const paths = dryRun ? unused.map(({ location }) => location) : [log.root];
  return planOfRecords(
    parseSchema('path string'),
    paths.map((path) => ({ path })),
  );
}
