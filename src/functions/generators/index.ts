import { asNullable, sameType } from '../../core/type-traits.ts';
import { INT, StructField, VOID } from '../../core/types.ts';
import { arrayType, ONLY_ARRAY } from '../arrays/element-type.ts';
import type { Call } from '../call.ts';
import { ANY, typeClass } from '../coercion/type-class.ts';
import { constant } from '../constant.ts';
import { type Definition, type Generator, generator, rest } from '../definition.ts';
import type { Typed } from '../typed.ts';

const COLLECTION = typeClass('ARRAY or MAP', ({ kind }) => kind === 'array' || kind === 'map');

function inline(structs: Typed, call: Call): Generator {
  const { elementType, containsNull } = arrayType(structs);
  if (elementType.kind !== 'struct') throw call.mismatch('UNEXPECTED_INPUT_TYPE', 'an array of structs is needed');
  return { elements: structs, columns: (containsNull ? asNullable(elementType) : elementType).fields, spread: true };
}

function explode(collection: Typed, call: Call): Generator {
  if (collection.type.kind === 'map') return inline(call.fn('map_entries', collection), call);
  const { elementType, containsNull } = arrayType(collection);
  return { elements: collection, columns: [new StructField('col', elementType, containsNull)] };
}

function posexplode(collection: Typed, call: Call): Generator {
  const exploded = explode(collection, call);
  return { ...exploded, position: true, columns: [new StructField('pos', INT, false), ...exploded.columns] };
}

/** A generator and its `_outer` form. */
function withOuter(name: string, doc: string, args: Definition['args'], build: typeof explode): Definition[] {
  return [
    generator({ name, doc, args, named: true, resolve: ([input], call) => build(input, call) }),
    generator({
      name: `${name}_outer`,
      doc: `As \`${name}\`, with one row of nulls where there is no element.`,
      args,
      named: true,
      resolve([input], call) {
        const inner = build(input, call);
        const columns = inner.columns.map(
          ({ name, dataType, metadata }) => new StructField(name, dataType, true, metadata),
        );
        return { ...inner, columns, outer: true };
      },
    }),
  ];
}

function stack([n, ...values]: readonly Typed[], call: Call): Generator {
  if (values.length === 0) throw call.wrongCount('at least 2');
  const height = call.constant(n) as number;
  if (height < 1) throw call.mismatch('VALUE_OUT_OF_RANGE', `the number of rows must be positive, not ${height}`);
  const width = Math.ceil(values.length / height);
  const columns = Array.from({ length: width }, (_, column) => {
    const types = values.flatMap(({ type }, i) => (i % width === column && type.kind !== 'void' ? [type] : []));
    const other = types.find((type) => !sameType(type, types[0]));
    if (!other) return new StructField(`col${column}`, types[0] ?? VOID);
    throw call.mismatch(
      'STACK_COLUMN_DIFF_TYPES',
      `column ${column} has both "${types[0].sql()}" and "${other.sql()}"`,
    );
  });
  const row = (index: number): Typed => {
    const cells = columns.map(({ dataType }, i) =>
      call.cast(values[index * width + i] ?? constant(null, VOID), dataType),
    );
    return call.fn('struct', ...cells.map((cell) => ({ ...cell, label: undefined }) as Typed));
  };
  const filled = Math.min(height, values.length);
  const rows = call.fn('array', ...Array.from({ length: filled }, (_, index) => row(index)));
  const padding = (): Typed => call.fn('array_repeat', row(filled), constant(height - filled, INT));
  return { elements: filled < height ? call.fn('concat', rows, padding()) : rows, columns, spread: true };
}

export const definitions: readonly Definition[] = [
  ...withOuter('explode', 'A row for each element of an array or entry of a map.', { collection: COLLECTION }, explode),
  ...withOuter(
    'posexplode',
    'As `explode`, with the position in a first column.',
    { collection: COLLECTION },
    posexplode,
  ),
  ...withOuter(
    'inline',
    'A row for each struct of an array, with a column for each field.',
    { input: ONLY_ARRAY },
    inline,
  ),
  generator({
    name: 'stack',
    doc: 'The values, laid out in `n` rows.',
    args: { n: typeClass('INT', ({ kind }) => kind === 'int'), cols: rest(ANY) },
    resolve: stack,
  }),
];
