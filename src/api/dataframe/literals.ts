import { callSite, SparkError } from '../../core/errors.ts';
import { literalType } from '../../core/values/infer.ts';
import { toDatum } from '../../core/values/to-datum.ts';
import { literal } from '../../plan/build.ts';
import type { Literal } from '../../plan/expression.ts';
import { wrongArgument } from './arguments.ts';

/** Runs a conversion of the caller's values, so that its failure names the caller's line. */
export function atCallSite<T>(convert: () => T): T {
  try {
    return convert();
  } catch (error) {
    throw error instanceof SparkError ? error.at(callSite()) : error;
  }
}

/** A JavaScript value as a literal. `undefined` is refused: it is a missing argument far more often than a null. */
export function literalOf(value: unknown): Literal {
  if (value === undefined) throw wrongArgument('UNSUPPORTED_FEATURE.LITERAL_TYPE', 'value', 'a value or null', value);
  return atCallSite(() => {
    const type = literalType(value);
    return literal(toDatum(value, type), type);
  });
}
