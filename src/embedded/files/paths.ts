export { ignoreMissing, isMissing, localPath, withFileErrors } from '../../engine/local-paths.ts';

/** Spark's rule: `_SUCCESS`, checksums and work in progress are not data. */
export function isHidden(name: string): boolean {
  return name.startsWith('.') || (name.startsWith('_') && !name.includes('=')) || name.endsWith('._COPYING_');
}
