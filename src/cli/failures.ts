/** The command line itself is wrong. The command prints its usage and exits with status 2. */
export class UsageError extends Error {}

/** A SparkError says what is wrong and where; its stack would only show our own code. */
export function reportFailure(error: unknown): void {
  console.error(error instanceof Error && error.name === 'SparkError' ? error.message : error);
  process.exitCode = 1;
}
