/** Batches in the format that both COPY and LOAD DATA read: tabs, line feeds, backslash escapes, and `\N` for null. */
import type { Batch, BytesVector, FixedVector, Vector } from '../../core/batch/batch.ts';
import { isValid } from '../../core/batch/layout.ts';
import { datumReader } from '../../core/batch/read.ts';
import { civilOf, SECONDS_PER_DAY } from '../../core/datetime/calendar.ts';
import type { DataType } from '../../core/types.ts';
import { safeIntegers } from '../safe-integers.ts';
import type { ByteWriter } from './byte-writer.ts';
import type { Column } from './dialect.ts';
import { floatingText, type TextStyle, valueText } from './value-text.ts';

type FieldWriter = (row: number) => void;

const [TAB, LINE_FEED, BACKSLASH, ZERO, MINUS, POINT, COLON, SPACE] = Buffer.from('\t\n\\0-.: ');

/** The letter that follows a backslash, by the byte that it stands for. */
const ESCAPES = new Uint8Array(256);
for (const [raw, letter] of ['\tt', '\nn', '\rr', '\\\\']) ESCAPES[raw.charCodeAt(0)] = letter.charCodeAt(0);

function writeEscaped(out: ByteWriter, source: Uint8Array, start: number, end: number): void {
  const bytes = out.reserve(2 * (end - start));
  let length = out.length;
  for (let at = start; at < end; at++) {
    const letter = ESCAPES[source[at]];
    if (letter !== 0) bytes[length++] = BACKSLASH;
    bytes[length++] = letter || source[at];
  }
  out.length = length;
}

/** Exactly `width` digits of a number below 2^31. */
function writeDigits(out: ByteWriter, value: number, width: number): void {
  const bytes = out.reserve(width);
  let rest = value | 0;
  for (let at = out.length + width - 1; at >= out.length; at--) {
    const next = (rest / 10) | 0;
    bytes[at] = ZERO + rest - 10 * next;
    rest = next;
  }
  out.length += width;
}

/** A safe integer that is not negative, in at least `width` digits. */
function writeNatural(out: ByteWriter, value: number, width: number): void {
  if (value >= 1e9) {
    const low = value % 1e9;
    writeNatural(out, (value - low) / 1e9, width - 9);
    writeDigits(out, low, 9);
    return;
  }
  let digits = 1;
  for (let bound = 10; value >= bound; bound *= 10) digits++;
  writeDigits(out, value, Math.max(digits, width));
}

function writeScaled(out: ByteWriter, unscaled: number, scale: number): void {
  if (unscaled < 0) out.byte(MINUS);
  writeNatural(out, Math.abs(unscaled), scale + 1);
  if (scale === 0) return;
  const bytes = out.reserve(1);
  const point = out.length - scale;
  for (let at = out.length++; at > point; at--) bytes[at] = bytes[at - 1];
  bytes[point] = POINT;
}

/** The days of the years 1 to 9999. */
const isPlainDay = (days: number): boolean => days >= -719_162 && days <= 2_932_896;

function writeDay(out: ByteWriter, days: number): void {
  const { year, month, day } = civilOf(days);
  writeDigits(out, year, 4);
  out.byte(MINUS);
  writeDigits(out, month, 2);
  out.byte(MINUS);
  writeDigits(out, day, 2);
}

function writeTimestamp(out: ByteWriter, seconds: number, micros: number): void {
  const days = Math.floor(seconds / SECONDS_PER_DAY);
  const second = seconds - days * SECONDS_PER_DAY;
  writeDay(out, days);
  out.byte(SPACE);
  writeDigits(out, second / 3600, 2);
  out.byte(COLON);
  writeDigits(out, (second / 60) % 60, 2);
  out.byte(COLON);
  writeDigits(out, second % 60, 2);
  if (micros === 0) return;
  out.byte(POINT);
  writeDigits(out, micros, 6);
}

/** The common values are written without making a string, and the others through `valueText`. */
function fieldWriter(out: ByteWriter, vector: Vector, type: DataType, column: Column, style: TextStyle): FieldWriter {
  // A binary is written as it is where the column takes text, as PostgreSQL's bit strings do.
  if (type.kind === 'string' || (type.kind === 'binary' && column.native === 'bit' && style.hexMark)) {
    const { bytes, offsets } = vector as BytesVector;
    return (row) => writeEscaped(out, bytes, offsets[row], offsets[row + 1]);
  }
  const read = datumReader(type, vector);
  const general: FieldWriter = (row) => {
    const text = Buffer.from(valueText(read(row), type, column, style));
    writeEscaped(out, text, 0, text.length);
  };
  const values = (vector as FixedVector).values as Float64Array;
  switch (type.kind) {
    case 'void':
      return () => out.ascii('\\N');
    case 'boolean':
    case 'tinyint':
    case 'smallint':
    case 'int':
      return (row) => writeScaled(out, values[row], 0);
    case 'float':
    case 'double':
      return (row) => out.ascii(floatingText(values[row]));
    case 'bigint':
    case 'decimal': {
      const safe = safeIntegers(vector as FixedVector, type.kind === 'decimal' ? 2 : 1);
      const scale = type.kind === 'decimal' ? type.scale : 0;
      return (row) => {
        const value = safe(row);
        if (Number.isNaN(value)) general(row);
        else writeScaled(out, value, scale);
      };
    }
    case 'date':
      return (row) => (isPlainDay(values[row]) ? writeDay(out, values[row]) : general(row));
    case 'timestamp':
    case 'timestamp_ntz': {
      if (type.kind === 'timestamp_ntz' && column.isInstant) return general;
      const safe = safeIntegers(vector as FixedVector);
      const isShifted = type.kind === 'timestamp' && !column.isInstant;
      const mark = (column.isInstant && style.utcMark) || '';
      return (row) => {
        const value = safe(row);
        if (Number.isNaN(value)) return general(row);
        const micros = ((value % 1e6) + 1e6) % 1e6;
        const seconds = Math.round((value - micros) / 1e6);
        writeTimestamp(out, isShifted ? seconds + style.zone.offsetAt(seconds) : seconds, micros);
        out.ascii(mark);
      };
    }
    default:
      return general;
  }
}

export function writeTabSeparated(out: ByteWriter, batch: Batch, columns: readonly Column[], style: TextStyle): void {
  const writers = batch.columns.map((vector, i) =>
    fieldWriter(out, vector, batch.schema.fields[i].dataType, columns[i], style),
  );
  const validities = batch.columns.map(({ validity }) => validity);
  for (let row = 0; row < batch.length; row++) {
    for (let i = 0; i < writers.length; i++) {
      if (isValid(validities[i], row)) writers[i](row);
      else out.ascii('\\N');
      out.byte(i + 1 < writers.length ? TAB : LINE_FEED);
    }
  }
}
