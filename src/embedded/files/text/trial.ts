import { SparkError } from '../../../core/errors.ts';

/**
 * The result of trying files with DuckDB's strict readers, or undefined where they refuse. JavaScript then reads the
 * files, and either can, or says just what is wrong.
 */
export async function trial<T>(attempt: Promise<T>): Promise<T | undefined> {
  try {
    return await attempt;
  } catch (error) {
    if (error instanceof SparkError && error.condition !== 'OPERATION_CANCELED') return undefined;
    throw error;
  }
}
