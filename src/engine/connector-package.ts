import { SparkError } from '../core/errors.ts';

/** Loads an optional peer dependency: `optionalPackage('PostgreSQL', ['pg'], () => import('pg'))`. */
export async function optionalPackage<T>(
  purpose: string,
  packages: readonly string[],
  load: () => Promise<T>,
): Promise<T> {
  try {
    return await load();
  } catch (cause) {
    if (!/^(ERR_)?MODULE_NOT_FOUND$/.test((cause as NodeJS.ErrnoException).code ?? '')) throw cause;
    const message = `The driver for ${purpose} is not installed. Run: npm install ${packages.join(' ')}`;
    throw new SparkError('DATA_SOURCE_NOT_FOUND', message, { cause });
  }
}
