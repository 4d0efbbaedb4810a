import { type DataType, isVectorType, type StructType } from '../../../core/types.ts';

const ESCAPES: Readonly<Record<string, string>> = {
  '\n': '\\n',
  '\r': '\\r',
  '\t': '\\t',
  '\f': '\\f',
  '\b': '\\b',
  '\v': '\\v',
  '\x07': '\\a',
};
const CONTROL = new RegExp(`[${Object.keys(ESCAPES).join('')}]`, 'g');

/** Spells out the characters that would break a line of output. */
export function escapeControls(text: string): string {
  return text.replace(CONTROL, (character) => ESCAPES[character]);
}

function branchesOf(type: DataType): [name: string, type: DataType, remark: string][] {
  switch (type.kind) {
    case 'struct':
      return type.fields.map((field) => [
        escapeControls(field.name),
        field.dataType,
        ` (nullable = ${field.nullable})`,
      ]);
    case 'array':
      return [['element', type.elementType, ` (containsNull = ${type.containsNull})`]];
    case 'map':
      return [
        ['key', type.keyType, ''],
        ['value', type.valueType, ` (valueContainsNull = ${type.valueContainsNull})`],
      ];
    default:
      return [];
  }
}

function linesOf(parent: DataType, prefix: string, levels: number): string[] {
  if (levels === 0 || isVectorType(parent)) return [];
  return branchesOf(parent).flatMap(([name, type, remark]) => [
    `${prefix}-- ${name}: ${type.typeName()}${remark}\n`,
    ...linesOf(type, `${prefix}    |`, levels - 1),
  ]);
}

/** The text of `printSchema`. A level that is not positive means all levels. */
export function schemaTree(schema: StructType, level = 0): string {
  return `root\n${linesOf(schema, ' |', level > 0 ? level : Number.POSITIVE_INFINITY).join('')}`;
}
