import { ArrayType, INT, STRING, StructField, StructType } from '../../core/types.ts';
import { ANY } from '../coercion/type-class.ts';
import { type Definition, optional, rest, type Scalar, scalar } from '../definition.ts';
import { sqlField, sqlStruct } from '../sql/dialect.ts';
import { mapList } from '../sql/lambda.ts';
import type { Typed } from '../typed.ts';

/** A struct of these values. */
export function structOf(names: readonly string[], values: readonly Typed[]): Scalar {
  const fields = values.map((value, i) => new StructField(names[i], value.type, value.nullable, value.metadata));
  return {
    returns: new StructType(fields),
    nullable: false,
    operands: values,
    sql: (operands) => sqlStruct(operands.map(String)),
  };
}

export const definitions: readonly Definition[] = [
  scalar({
    name: 'struct',
    doc: 'A struct of these values, whose fields are named after the columns.',
    args: { cols: rest(ANY) },
    resolve: (values) =>
      structOf(
        values.map((value, i) => value.label ?? `col${i + 1}`),
        values,
      ),
  }),
  scalar({
    name: 'named_struct',
    doc: 'A struct of these names and values, given in turn.',
    args: { cols: rest(ANY) },
    resolve(args, call) {
      if (args.length % 2 !== 0) throw call.wrongCount('an even number of');
      const nameOf = (arg: Typed): string => {
        const name = arg.type.kind === 'string' ? call.tryConstant(arg) : undefined;
        if (name === null) throw call.mismatch('UNEXPECTED_NULL', 'the name of a field cannot be null');
        if (name !== undefined) return name as string;
        const detail = `the field name "${arg.text}" must be a constant string`;
        throw call.mismatch('CREATE_NAMED_STRUCT_WITHOUT_FOLDABLE_STRING', detail);
      };
      return structOf(
        args.filter((_, i) => i % 2 === 0).map(nameOf),
        args.filter((_, i) => i % 2 === 1),
      );
    },
  }),
  scalar({
    name: 'get_field',
    args: { child: ANY, position: INT, spelling: optional(STRING) },
    resolve([child, position, spelling], call): Scalar {
      const index = call.constant(position) as number;
      const { type } = child;
      const field = ((type.kind === 'array' ? type.elementType : type) as StructType).fields[index];
      const text = `${child.text}.${spelling ? call.constant(spelling) : field.name}`;
      const common = { text, operands: [child], variant: String(index) };
      if (type.kind !== 'array') {
        const nullable = child.nullable || field.nullable;
        return { ...common, returns: field.dataType, nullable, sql: ([struct]) => sqlField(struct.sql, index) };
      }
      return {
        ...common,
        returns: new ArrayType(field.dataType, type.containsNull || field.nullable),
        sql: ([list], emit) => mapList(emit, list, (struct) => sqlField(struct, index)),
      };
    },
  }),
];
