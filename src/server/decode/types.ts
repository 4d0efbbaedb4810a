/** The forms in which a client sends a type. */
import { typeFromJson } from '../../core/type-json.ts';
import { type DataType, StructType } from '../../core/types.ts';
import { parseTypeOrSchema, withoutLengthLimits } from '../../parser/index.ts';
import { decodeType } from '../../protocol/data-types.ts';
import type { DataType as TypeMessage } from '../../protocol/generated/types_pb.ts';

export function typeOfMessage(message: TypeMessage | undefined): DataType {
  return decodeType(message, typeOfText);
}

/** JSON or DDL, in which a schema may also be written as the inside of a struct: `id: int, name: string`. */
export function typeOfText(text: string): DataType {
  if (/^\s*[{"]/.test(text)) return typeFromJson(JSON.parse(text));
  return parseTypeOrSchema(/^\s*(\w+|`[^`]*`)\s*:|^[^<]*,\s*\w+\s*:/.test(text) ? `struct<${text}>` : text);
}

/** The schema of a frame. Any other type than a struct stands for one column, `value`. */
export function structOf(type: DataType): StructType {
  return withoutLengthLimits(type.kind === 'struct' ? type : new StructType().add('value', type)) as StructType;
}
