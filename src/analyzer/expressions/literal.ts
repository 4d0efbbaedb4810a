import type { Datum } from '../../core/datum.ts';
import { formatDatum } from '../../core/text/index.ts';
import type { DataType } from '../../core/types.ts';
import { constant } from '../../functions/constant.ts';
import type { Environment } from '../../functions/environment.ts';
import type { Constant } from '../../functions/typed.ts';

function literalText(value: Datum, type: DataType, env: Environment): string {
  if (value === null) return 'NULL';
  if (type.kind === 'string') return value as string;
  if (type.kind === 'binary')
    return `X'${Buffer.from(value as Uint8Array)
      .toString('hex')
      .toUpperCase()}'`;
  if (type.kind === 'array') {
    return `ARRAY(${(value as Datum[]).map((element) => literalText(element, type.elementType, env)).join(', ')})`;
  }
  const text = formatDatum(value, type, type.kind === 'decimal' ? { timeZone: 'UTC', ansi: false } : env);
  if (type.kind === 'interval') return `INTERVAL '${text}'`;
  return type.kind === 'date' || type.kind.startsWith('timestamp') ? `${type.sql()} '${text}'` : text;
}

/** A literal, with the text that Spark gives it in a column name. */
export function literalOf(value: Datum, type: DataType, env: Environment): Constant {
  return constant(value, type, literalText(value, type, env));
}
