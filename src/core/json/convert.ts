/** JSON as the values of a type. */
import { fitsLong } from '../datetime/calendar.ts';
import type { Datum } from '../datum.ts';
import type { RecordOptions } from '../records/options.ts';
import { datetimeReader, intervalReader, readDecimal, readInteger, type TextReader } from '../records/scalars.ts';
import { type DataType, type MapType, SMALLINT, type StructType } from '../types.ts';
import { variantOfJson } from '../variant/encode.ts';
import { nonNumeric } from './parse.ts';
import { jsonAsText } from './print.ts';
import { type Json, JsonNumber, JsonObject } from './tree.ts';

/** Set where a field of a struct did not fit and became null. */
export interface Conversion {
  partial: boolean;
}

/** Gives `undefined` where the value as a whole does not fit the type. */
export type JsonConverter = (json: Json, conversion: Conversion) => Datum | undefined;

function structConverter({ fields }: StructType, options: RecordOptions): JsonConverter {
  const converters = fields.map((field) => jsonConverter(field.dataType, options));
  const positions = new Map(fields.map((field, i) => [field.name, i]));
  const blank: readonly Datum[] = fields.map(() => null);
  return (json, conversion) => {
    if (!(json instanceof JsonObject)) return undefined;
    const row = blank.slice();
    for (let i = 0; i < json.keys.length; i++) {
      const position = positions.get(json.keys[i]);
      if (position === undefined) continue;
      const value = converters[position](json.values[i], conversion);
      if (value === undefined) conversion.partial = true;
      else row[position] = value;
    }
    return row;
  };
}

function listConverter(element: JsonConverter): JsonConverter {
  return (json, conversion) => {
    const items = Array.isArray(json) ? json.map((item) => element(item, conversion)) : undefined;
    return items?.includes(undefined) ? undefined : (items as Datum[] | undefined);
  };
}

function mapConverter({ valueType }: MapType, options: RecordOptions): JsonConverter {
  const convertAll = listConverter(jsonConverter(valueType, options));
  return (json, conversion) => {
    if (!(json instanceof JsonObject)) return undefined;
    return (convertAll(json.values, conversion) as Datum[] | undefined)?.map((value, i) => [json.keys[i], value]);
  };
}

function fromText(read: TextReader): (json: Json) => Datum | undefined {
  return (json) => (typeof json === 'string' && json !== '' ? read(json) : undefined);
}

function fromWhole(read: TextReader): (json: Json) => Datum | undefined {
  return (json) => (json instanceof JsonNumber && json.whole ? read(json.text) : undefined);
}

/** Spark's JSON reader takes 128 to 255 for the byte with the same bits. */
function readByte(text: string): Datum | undefined {
  const value = readInteger(text, SMALLINT) as number | undefined;
  return value !== undefined && value >= -128 && value <= 255 ? (value << 24) >> 24 : undefined;
}

function readEpochSeconds(text: string): Datum | undefined {
  return fitsLong(BigInt(text)) ? BigInt.asIntN(64, BigInt(text) * 1_000_000n) : undefined;
}

function readBase64(json: Json): Datum | undefined {
  const valid = typeof json === 'string' && json.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(json);
  return valid ? Buffer.from(json, 'base64') : undefined;
}

function presentConverter(type: DataType, options: RecordOptions): JsonConverter {
  switch (type.kind) {
    case 'void':
      return () => null;
    case 'boolean':
      return (json) => (typeof json === 'boolean' ? json : undefined);
    case 'tinyint':
      return fromWhole(readByte);
    case 'smallint':
    case 'int':
    case 'bigint':
      return fromWhole((text) => readInteger(text, type));
    case 'float':
    case 'double': {
      const spelled = fromText(options.flag('allowNonNumericNumbers', true) ? nonNumeric : () => undefined);
      const narrow = type.kind === 'float' ? Math.fround : Number;
      return (json) => (json instanceof JsonNumber ? narrow(Number(json.text)) : spelled(json));
    }
    case 'decimal':
      return (json) => fromText((text) => readDecimal(text, type))(json instanceof JsonNumber ? json.text : json);
    case 'string':
      return jsonAsText;
    case 'binary':
      return readBase64;
    case 'timestamp': {
      const [text, seconds] = [fromText(datetimeReader(type, options)), fromWhole(readEpochSeconds)];
      return (json) => text(json) ?? seconds(json);
    }
    case 'date': {
      const read = datetimeReader(type, options);
      // Spark 1.5 wrote a date as its days since 1970, in a string.
      const takesDays = options.pattern(type) === undefined;
      return fromText(
        (text) => read(text) ?? (takesDays && /^(?:\d{1,9}|-\d{1,5})$/.test(text) ? Number(text) : undefined),
      );
    }
    case 'timestamp_ntz':
      return fromText(datetimeReader(type, options));
    case 'variant':
      return variantOfJson;
    case 'array':
      return listConverter(jsonConverter(type.elementType, options));
    case 'map':
      return mapConverter(type, options);
    case 'struct':
      return structConverter(type, options);
    default:
      return fromText(intervalReader(type));
  }
}

export function jsonConverter(type: DataType, options: RecordOptions): JsonConverter {
  const convert = presentConverter(type, options);
  return type.kind === 'variant' ? convert : (json, conversion) => (json === null ? null : convert(json, conversion));
}
