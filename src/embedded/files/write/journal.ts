/**
 * The marks that a write leaves while it is under way, by which others know to ignore or undo it. They are hidden names
 * that end in the write's id: the version of this scheme, the machine, the process and a random part.
 */
import { createHash, randomUUID } from 'node:crypto';
import { existsSync, renameSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, dirname, join } from 'node:path';

const MARK = /^\.faisca1-(staging|pending)-([\da-f]{8})-(\d+)-([\da-f-]{36})$/;

function machine(): string {
  return createHash('sha256').update(hostname()).digest('hex').slice(0, 8);
}

export interface WriteMarks {
  /** In the name of each of the write's files. */
  readonly id: string;
  /** The folder that the files are written to. */
  readonly staging: string;
  /** While a file of this name lies in a folder, the write's files under it do not count. */
  readonly pending: string;
}

export function newMarks(): WriteMarks {
  const id = randomUUID();
  const owner = `${machine()}-${process.pid}-${id}`;
  return { id, staging: `.faisca1-staging-${owner}`, pending: `.faisca1-pending-${owner}` };
}

/** Whether the file belongs to an append that has not finished. `around` are the names in the folders above it. */
export function isUncommitted(name: string, around: readonly string[]): boolean {
  return around.some((other) => {
    const mark = MARK.exec(other);
    return mark?.[1] === 'pending' && name.includes(mark[4]);
  });
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}

/** What the name marks, if it was left by a process of this machine that is gone. */
export function abandonedMark(name: string): { readonly pending: boolean; readonly id: string } | undefined {
  const mark = MARK.exec(name);
  if (!mark || mark[2] !== machine() || isRunning(Number(mark[3]))) return undefined;
  return { pending: mark[1] === 'pending', id: mark[4] };
}

/** Where an overwrite keeps the old data between its two renames. */
export function backupOf(target: string): string {
  return join(
    dirname(target),
    `.faisca1-old-${createHash('sha256').update(basename(target)).digest('hex').slice(0, 32)}`,
  );
}

/** Puts back the old data of an overwrite that was killed between its two renames. */
export function restoreInterrupted(target: string): boolean {
  if (existsSync(target) || !existsSync(backupOf(target))) return false;
  renameSync(backupOf(target), target);
  return true;
}
