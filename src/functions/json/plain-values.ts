/** Regular expressions for texts that DuckDB's casts read just as Spark's JSON and CSV readers do. */
import type { RecordOptions } from '../../core/records/options.ts';
import type { DataType } from '../../core/types.ts';

/** The most digits that always fit. */
const DIGITS: Partial<Record<DataType['kind'], number>> = { tinyint: 2, smallint: 4, int: 9, bigint: 18 };

/** Every date of a four-digit year but a leap day. */
const DATE =
  '[1-9]\\d{3}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)';
const TIME = '[ T](?:[01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(?:\\.\\d{1,6})?';

function whole(digits: number): string {
  return digits === 0 ? '0' : `(?:0|[1-9]\\d{0,${digits - 1}})`;
}

/** For a number or a boolean. */
export function plainLiteral(type: DataType): string | undefined {
  const digits = DIGITS[type.kind];
  if (digits) return `-?${whole(digits)}`;
  if (type.kind === 'boolean') return '(?:true|false)';
  if (type.kind === 'double') return `-?${whole(18)}(?:\\.\\d+)?(?:[eE][+-]?\\d\\d?)?`;
  if (type.kind !== 'decimal') return undefined;
  return `-?${whole(type.precision - type.scale)}${type.scale > 0 ? `(?:\\.\\d{1,${type.scale}})?` : ''}`;
}

/** For a date or a timestamp that is read by no pattern and needs no change of zone. */
export function plainDatetime(type: DataType, options: RecordOptions): string | undefined {
  const zoneless = type.kind === 'timestamp_ntz';
  const applies = type.kind === 'date' || zoneless || (type.kind === 'timestamp' && options.zone.fixedOffset === 0);
  if (!applies || options.pattern(type) !== undefined) return undefined;
  return type.kind === 'date' ? DATE : `${DATE}${TIME}${zoneless ? '' : 'Z?'}`;
}
