/** A variant as JSON. */
import { epochSecondOf, splitMicros } from '../datetime/calendar.ts';
import { formatDate, formatTimestamp, UTC, type Zone, zoneOf } from '../datetime/index.ts';
import { formatOffset } from '../datetime/offset.ts';
import type { Datum } from '../datum.ts';
import { quoteJson } from '../json/print.ts';
import { formatDouble, formatFloat } from '../text/floating.ts';
import { Decimal } from '../values/decimal.ts';
import type { VariantScalar } from './format.ts';
import { VariantView } from './view.ts';

function scalarJson({ type, datum }: VariantScalar, zone: Zone): string {
  switch (type.kind) {
    case 'string':
      return quoteJson(datum as string);
    case 'float':
    case 'double':
      return Number.isFinite(datum)
        ? (type.kind === 'float' ? formatFloat : formatDouble)(datum as number)
        : `"${datum}"`;
    case 'decimal':
      return new Decimal(datum as bigint, type.scale).toString();
    case 'date':
      return `"${formatDate(datum as number)}"`;
    case 'timestamp': {
      const offset = formatOffset(zone.offsetAt(epochSecondOf(splitMicros(datum as bigint))));
      return `"${formatTimestamp(datum as bigint, zone)}${offset.slice(0, 6)}"`;
    }
    case 'timestamp_ntz':
      return `"${formatTimestamp(datum as bigint, UTC)}"`;
    case 'binary':
      return `"${Buffer.from(datum as Uint8Array).toString('base64')}"`;
    default:
      return String(datum);
  }
}

export function viewAsJson(view: VariantView, zone: Zone): string {
  const scalar = view.scalar();
  if (scalar) return scalarJson(scalar, zone);
  if (view.isArray) return `[${view.map((item) => viewAsJson(item, zone)).join(',')}]`;
  return `{${view.map((field, i) => `${quoteJson(view.keyAt(i))}:${viewAsJson(field, zone)}`).join(',')}}`;
}

/** The JSON text of a variant's `Datum`. Its timestamps are shown in `zone`. */
export function formatVariant(datum: Datum, zone: string | Zone): string {
  return viewAsJson(VariantView.of(datum), zoneOf(zone));
}
