/** From a path in a store to its files, by the rules that hold on this machine. */
import { SparkError } from '../../../core/errors.ts';
import { type FileStatus, locationOf, objectStoreOf } from '../../../engine/file-system.ts';
import type { FormatContext } from '../format.ts';
import { braceForms, globPattern, isGlob } from '../glob.ts';
import { isHidden } from '../paths.ts';
import { listFolder } from './marks.ts';

export interface FoundObject {
  readonly object: FileStatus;
  /** The folder that the path names, or that of the file which it names. */
  readonly base: string;
}

/** The objects that are, or lie under, what the pattern's names match. */
function matching(objects: readonly FileStatus[], names: readonly string[], from: number): FoundObject[] {
  const matchers = names.slice(from).map(globPattern);
  const matches = (parts: readonly string[]): boolean =>
    matchers.every((matcher, i) => {
      const name = parts[from + i];
      return name !== undefined && matcher.test(name) && (!isHidden(name) || isHidden(names[from + i]));
    });
  return objects.flatMap((object) => {
    const parts = object.location.split('/');
    return matches(parts) ? { object, base: parts.slice(0, Math.min(names.length, parts.length - 1)).join('/') } : [];
  });
}

export async function listObjects(
  path: string,
  recursive: boolean,
  { query, env }: FormatContext,
): Promise<FoundObject[]> {
  const location = locationOf(path);
  const store = await objectStoreOf(location, { settings: env.settings, signal: query.signal });
  const under = async (pattern: string, isPattern: boolean): Promise<FoundObject[]> => {
    const names = pattern.split('/');
    const fixed = isPattern && isGlob(pattern) ? names.findIndex(isGlob) : names.length;
    const { committed } = await listFolder(store, names.slice(0, fixed).join('/'));
    if (committed.length > 0 || fixed < names.length) return matching(committed, names, fixed);
    const object = await store.file(pattern);
    return object ? [{ object, base: names.slice(0, -1).join('/') }] : [];
  };
  let found = await under(location, false);
  if (found.length === 0 && isGlob(location))
    found = (await Promise.all(braceForms(location).map((form) => under(form, true)))).flat();
  if (found.length === 0) throw new SparkError('PATH_NOT_FOUND', `The path ${location} does not exist.`);
  return found.filter(({ object, base }) => {
    const names = object.location.slice(base.length + 1).split('/');
    const isInSight = recursive || names.slice(0, -1).every((name) => name.includes('='));
    return object.location === location || (isInSight && !names.some(isHidden));
  });
}
