/** The option `cleanSource`: what becomes of a file that will not be read again. */
import { mkdir, rename, rm } from 'node:fs/promises';
import { dirname, join, parse, relative, sep } from 'node:path';
import type { Read } from '../../../plan/plan.ts';
import type { DataFile } from '../../files/format.ts';
import { isGlob } from '../../files/glob.ts';
import { currentState } from '../../files/listing.ts';
import { FileOptions } from '../../files/options.ts';
import { localPath } from '../../files/paths.ts';
import { missingOption } from './options.ts';

export type Cleaner = (file: DataFile) => Promise<void>;

/** As in Spark, a file keeps its whole path under the archive. */
function archiver(read: Read, options: FileOptions): (path: string) => Promise<void> {
  const archive = localPath(options.text('sourceArchiveDir') ?? missingOption(read, 'sourceArchiveDir'));
  let watched = localPath(read.paths[0]);
  while (isGlob(watched)) watched = dirname(watched);
  if (relative(watched, archive).split(sep)[0] !== '..') options.invalid('sourceArchiveDir', `outside ${watched}`);
  return async (path) => {
    const target = join(archive, relative(parse(path).root, path));
    await mkdir(dirname(target), { recursive: true });
    await rename(path, target);
  };
}

export function cleanerOf(read: Read): Cleaner | undefined {
  const options = new FileOptions(read.options);
  const mode = options.choice('cleanSource', ['off', 'delete', 'archive']) ?? 'off';
  if (mode === 'off') return undefined;
  const clean = mode === 'delete' ? (path: string) => rm(path) : archiver(read, options);
  return async (file) => {
    // A file that has changed since it was listed has rows that may not have been read.
    if (currentState(file) !== file) return;
    await clean(file.path).catch((error) => process.emitWarning(`Cannot ${mode} ${file.path}: ${error.message}`));
  };
}
