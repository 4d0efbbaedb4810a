import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after } from 'node:test';
import { SparkSession } from 'faisca';
import { newPath, valuesOf } from '../../embedded/files/folder.ts';

/** Always embedded: a cluster has Delta only if it has the jars. */
export const spark = await SparkSession.builder
  .master('local[2]')
  .config({ 'spark.sql.session.timeZone': 'UTC', 'spark.sql.warehouse.dir': newPath('warehouse') })
  .create();
after(() => spark.stop());

export function write(query, path, mode = 'append', options = {}, partitionBy = []) {
  const frame = typeof query === 'string' ? spark.sql(query) : query;
  return frame.write
    .format('delta')
    .mode(mode)
    .options(options)
    .partitionBy(...partitionBy)
    .save(path);
}

export async function tableOf(query, partitionBy = []) {
  const path = newPath('table');
  await write(query, path, 'error', {}, partitionBy);
  return path;
}

export function read(path, options = {}) {
  return spark.read.format('delta').options(options).load(path);
}

export async function idsOf(frame) {
  return (await valuesOf(frame.select('id').orderBy('id'))).flat();
}

export function commitPath(path, version) {
  return join(path, '_delta_log', `${String(version).padStart(20, '0')}.json`);
}

export function actionsOf(path, version, kind) {
  const lines = readFileSync(commitPath(path, version), 'utf8').trim().split('\n');
  return lines.flatMap((line) => JSON.parse(line)[kind] ?? []);
}

/** Commits as another program would. */
export function commit(path, version, ...actions) {
  writeFileSync(commitPath(path, version), actions.map((action) => JSON.stringify(action)).join('\n'));
}

export function configure(path, version, configuration) {
  commit(path, version, { metaData: { ...actionsOf(path, 0, 'metaData')[0], configuration } });
}
