import { SparkError } from '../core/errors.ts';
import { quoteName } from '../core/types.ts';

/** The text of a fault in a column: what it holds, and what to do about it. */
export function columnFault(column: string, problem: string, fix: string): string {
  return `The column ${quoteName(column)} ${problem}. ${fix}.`;
}

/** A value that a stage cannot take. The condition is that of `raise_error`, by which column expressions report it. */
export function invalidValue(column: string, problem: string, fix: string): SparkError {
  return new SparkError('USER_RAISED_EXCEPTION', columnFault(column, problem, fix));
}

export function emptyInput(column: string): SparkError {
  const fix = 'Check the filters and splits that come before this step';
  return new SparkError('EMPTY_COLLECTION', columnFault(column, 'has no values to learn from or evaluate', fix));
}

export function invalidParameter(message: string): SparkError {
  return new SparkError('INVALID_PARAMETER_VALUE', message);
}

export const FIX_MISSING = 'Fill such values with Imputer or na.fill, or drop their rows with na.drop';
export const FIX_SIZE = 'Make all the vectors with the same fitted stages';
