import type { SparkError } from '../../core/errors.ts';
import { failureError } from '../../executor/failure.ts';

/** The error of a task of ours, where bridge.py has put one into the text of Spark's. */
export function failureInTask(sparkMessage: string): SparkError | undefined {
  const encoded = /^RuntimeError: FAISCA_FAILURE<([\w+/=]+)>/m.exec(sparkMessage)?.[1];
  return encoded ? failureError(JSON.parse(Buffer.from(encoded, 'base64').toString()), 'A task failed') : undefined;
}
