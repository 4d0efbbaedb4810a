import { resolve } from 'node:path';
import { notImplemented, SparkError } from '../core/errors.ts';

/** The absolute path on this machine. As in Hadoop, what follows `file:` is not percent-encoded. */
export function localPath(path: string): string {
  if (path === '' || path.includes('\0'))
    throw new SparkError('INVALID_PATH', `${JSON.stringify(path)} is not a path.`);
  const scheme = /^([a-z][a-z\d+.-]+):\//i.exec(path)?.[1];
  if (scheme && scheme.toLowerCase() !== 'file') throw notImplemented(`A path that starts with ${scheme}:`);
  return resolve(scheme ? path.replace(/^file:(\/\/(localhost)?(?=\/))?(\/(?=[a-z]:))?/i, '') : path);
}

export function isMissing(error: unknown): boolean {
  const { code } = error as NodeJS.ErrnoException;
  return code === 'ENOENT' || code === 'ENOTDIR';
}

/** For `catch`: undefined where the path does not exist. */
export function ignoreMissing(error: unknown): undefined {
  if (!isMissing(error)) throw error;
}

/** Runs work on the file system, and puts the system's failures in the user's terms. */
export async function withFileErrors<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (cause) {
    const { syscall, path, message } = cause as NodeJS.ErrnoException;
    if (!syscall) throw cause;
    const reason = message.replace(/^\w+: |,.*/gs, '');
    throw new SparkError('FAILED_FILE_OPERATION', `The path ${path ?? 'of a file'} could not be used: ${reason}.`, {
      cause,
    });
  }
}
