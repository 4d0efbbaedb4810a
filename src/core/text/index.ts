/** Values as Spark prints them. */
import { formatDate, formatInterval, formatTimestamp, UTC } from '../datetime/index.ts';
import type { Datum } from '../datum.ts';
import { type DataType, isVectorType } from '../types.ts';
import { Decimal } from '../values/decimal.ts';
import { vectorOfDatum } from '../values/vectors.ts';
import { formatVariant } from '../variant/index.ts';
import { formatDouble, formatFloat } from './floating.ts';

export { formatDouble, formatFloat };

export interface TextOptions {
  readonly timeZone: string;
  /** `cast`, the default, is CAST AS STRING. `show` prints `NULL` in capitals and bytes as `[01 FF]`. */
  readonly style?: 'cast' | 'show';
  /** With ANSI off, a cast prints a tiny decimal with an exponent, as in `1E-7`. */
  readonly ansi?: boolean;
}

/** Java's `BigDecimal.toString`, which takes to an exponent below 0.000001. */
function formatScientificDecimal(unscaled: bigint, scale: number): string {
  const digits = String(unscaled < 0n ? -unscaled : unscaled);
  const exponent = digits.length - 1 - scale;
  if (exponent >= -6) return new Decimal(unscaled, scale).toString();
  return `${new Decimal(unscaled, digits.length - 1)}E${exponent}`;
}

function formatBytes(bytes: Uint8Array, { style }: TextOptions): string {
  if (style !== 'show') return Buffer.from(bytes).toString();
  return `[${Array.from(bytes, (byte) => byte.toString(16).toUpperCase().padStart(2, '0')).join(' ')}]`;
}

/** The text of a value. A null prints as it does inside an array. */
export function formatDatum(datum: Datum, type: DataType, options: TextOptions): string {
  if (datum === null) return options.style === 'show' ? 'NULL' : 'null';
  const parts = datum as readonly Datum[];
  const inner = (part: Datum, of: DataType): string => formatDatum(part, of, options);
  switch (type.kind) {
    case 'float':
      return formatFloat(datum as number);
    case 'double':
      return formatDouble(datum as number);
    case 'decimal':
      return options.ansi === false && options.style !== 'show'
        ? formatScientificDecimal(datum as bigint, type.scale)
        : new Decimal(datum as bigint, type.scale).toString();
    case 'binary':
      return formatBytes(datum as Uint8Array, options);
    case 'date':
      return formatDate(datum as number);
    case 'timestamp':
      return formatTimestamp(datum as bigint, options.timeZone);
    case 'timestamp_ntz':
      return formatTimestamp(datum as bigint, UTC);
    case 'yearMonth':
    case 'dayTime':
    case 'interval':
      return formatInterval(datum, type);
    case 'variant':
      return formatVariant(datum, options.timeZone);
    case 'array':
      return `[${parts.map((element) => inner(element, type.elementType)).join(', ')}]`;
    case 'map': {
      const entry = ([key, value]: Datum[]): string => `${inner(key, type.keyType)} -> ${inner(value, type.valueType)}`;
      return `{${(parts as Datum[][]).map(entry).join(', ')}}`;
    }
    case 'struct':
      if (isVectorType(type)) return vectorOfDatum(datum).toString();
      return `{${type.fields.map((field, i) => inner(parts[i], field.dataType)).join(', ')}}`;
    default:
      return String(datum);
  }
}
