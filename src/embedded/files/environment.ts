import { internalError } from '../../core/errors.ts';
import { CASE_SENSITIVE, type Settings, TIME_ZONE } from '../../core/settings.ts';
import type { Environment } from '../../functions/environment.ts';
import { parseTypeOrSchema } from '../../parser/index.ts';
import type { FileOptions } from './options.ts';

/** The environment of the casts and functions that reading and writing use. The option `timeZone` wins over the session's. */
export function fileEnvironment(settings: Settings, options: FileOptions): Environment {
  // Finding the machine's zone is slow, and Parquet never needs it.
  let timeZone = options.text('timeZone');
  return {
    settings,
    ansi: true,
    caseSensitive: settings.read(CASE_SENSITIVE),
    get timeZone() {
      timeZone ??= settings.read(TIME_ZONE);
      return timeZone;
    },
    now: BigInt(Date.now()) * 1000n,
    database: 'default',
    parseType: parseTypeOrSchema,
    evaluate(expression) {
      if (expression.kind === 'constant') return expression.value;
      throw internalError(`"${expression.text}" cannot be computed while files are read or written.`);
    },
  };
}
