/** A field of CSV to a typed value. */
import { notImplemented, SparkError } from '../../core/errors.ts';
import type { RecordOptions } from '../../core/records/options.ts';
import {
  datetimeReader,
  intervalReader,
  readDecimal,
  readDouble,
  readInteger,
  type TextReader,
} from '../../core/records/scalars.ts';
import { isDatetime, isFloating, isIntegral, isNested } from '../../core/type-traits.ts';
import type { DataType } from '../../core/types.ts';

function floatingReader(type: DataType, options: RecordOptions): TextReader {
  const spelled = new Map([
    [options.text('positiveInf') ?? 'Inf', Number.POSITIVE_INFINITY],
    [options.text('negativeInf') ?? '-Inf', Number.NEGATIVE_INFINITY],
    [options.text('nanValue') ?? 'NaN', Number.NaN],
  ]);
  return (text) => {
    const value = spelled.get(text) ?? readDouble(text);
    return value !== undefined && type.kind === 'float' ? Math.fround(value) : value;
  };
}

export function fieldReader(type: DataType, options: RecordOptions): TextReader {
  if (isNested(type) || type.kind === 'void')
    throw new SparkError('UNSUPPORTED_DATATYPE', `CSV cannot hold "${type.sql()}".`);
  if (isIntegral(type)) return (text) => readInteger(text, type);
  if (isFloating(type)) return floatingReader(type, options);
  if (isDatetime(type)) return datetimeReader(type, options);
  switch (type.kind) {
    case 'string':
      return (text) => text;
    case 'binary':
      return (text) => Buffer.from(text);
    case 'boolean':
      return (text) => (/^(?:true|false)$/i.test(text) ? text.length === 4 : undefined);
    case 'decimal':
      return (text) => readDecimal(text, type);
    case 'variant':
      throw notImplemented('Reading a variant from CSV');
    default:
      return intervalReader(type);
  }
}
