/** Text joined from parts. */
import { ArrayType, BINARY, INT, STRING } from '../../core/types.ts';
import { outOfBounds } from '../arrays/access.ts';
import type { Call } from '../call.ts';
import { ANY, exactly } from '../coercion/type-class.ts';
import { type Definition, literalArg, optional, rest, type Scalar, scalar } from '../definition.ts';
import { mapList, once, onceEach } from '../sql/lambda.ts';
import { unlessNull } from '../sql/nulls.ts';
import type { Typed } from '../typed.ts';

const TEXTS = new ArrayType(STRING);

/** Values that are all binary stay so. Otherwise each becomes text. */
function textOrBytes(values: readonly Typed[], call: Call): readonly Typed[] {
  return values.every(({ type }) => type.kind === 'binary')
    ? values
    : values.map((value) => call.coerce(value, STRING));
}

export const concatenation: readonly Definition[] = [
  scalar({
    name: 'concat',
    doc: 'These strings, binaries or arrays one after the other, or null if any is null.',
    args: { cols: rest(ANY) },
    resolve(args, call) {
      if (args.length === 0) return { returns: STRING, sql: () => "''" };
      const arrays = args.filter(({ type }) => type.kind === 'array').length;
      if (arrays > 0 && arrays < args.length)
        throw call.mismatch('DATA_DIFF_TYPES', 'an array joins only other arrays');
      const { type, values } = call.unify(arrays > 0 ? args : textOrBytes(args, call));
      return {
        returns: type,
        operands: values,
        sql: (parts) =>
          type.kind === 'string' && parts.every((part) => !part.nullable)
            ? `concat(${parts.join(', ')})`
            : `(${parts.join(' || ')})`,
      };
    },
  }),
  scalar({
    name: 'concat_ws',
    doc: 'These strings, or the strings in these arrays, with a separator between them and nulls left out.',
    args: { sep: literalArg(STRING), cols: rest(ANY) },
    resolve: ([separator, ...parts], call): Scalar => ({
      returns: STRING,
      nullable: separator.nullable,
      operands: [separator, ...parts.map((part) => call.coerce(part, part.type.kind === 'array' ? TEXTS : STRING))],
      sql: (operands) => `concat_ws(${operands.join(', ')}${parts.length === 0 ? ', NULL' : ''})`,
    }),
  }),
  scalar({
    name: 'array_join',
    doc: 'The elements of an array with a delimiter between them. Nulls are left out, unless they have a replacement.',
    args: {
      col: TEXTS,
      delimiter: literalArg(exactly(STRING)),
      null_replacement: optional(literalArg(exactly(STRING))),
    },
    returns: STRING,
    sql: ([array, delimiter, replacement], emit) =>
      once(emit, array, (list) => {
        if (!replacement) return unlessNull([array], `concat_ws(${delimiter}, ${list})`, [list]);
        const filled = mapList(emit, list, (element) => `coalesce(${element}, ${replacement})`);
        return unlessNull([array, replacement], `concat_ws(${delimiter}, ${filled})`, [list, replacement]);
      }),
  }),
  scalar({
    name: 'elt',
    doc: 'The `n`th of the inputs, counting from 1.',
    args: { n: INT, input: ANY, inputs: rest(ANY) },
    resolve([n, ...inputs], call): Scalar {
      const choices = textOrBytes(inputs, call);
      return {
        returns: choices[0].type.kind === 'binary' ? BINARY : STRING,
        nullable: true,
        operands: [n, ...choices],
        sql: ([index, ...values], emit) =>
          once(emit, index, (at) => {
            const branches = values.map((value, i) => `WHEN ${at} = ${i + 1} THEN ${value}`);
            const failure = outOfBounds('INVALID_ARRAY_INDEX', at, String(values.length), emit);
            return `(CASE ${branches.join(' ')} ${emit.env.ansi ? `WHEN ${at} IS NOT NULL THEN ${failure}` : ''} END)`;
          }),
      };
    },
  }),
  scalar({
    name: 'repeat',
    doc: 'The text, `n` times over.',
    args: { col: STRING, n: INT },
    returns: STRING,
    sql: (operands, emit) =>
      onceEach(emit, operands, (text, n) => {
        const tooLong = emit.fail('ARITHMETIC_OVERFLOW', 'The repeated text would be longer than the limit of 2 GB.');
        return `(CASE WHEN strlen(${text}) * ${n} >= ${2 ** 31} THEN ${tooLong} ELSE repeat(${text}, ${n}) END)`;
      }),
  }),
  scalar({
    name: 'space',
    doc: 'A string of `n` spaces.',
    args: { n: INT },
    returns: STRING,
    sql: ([n]) => `repeat(' ', ${n})`,
  }),
];
