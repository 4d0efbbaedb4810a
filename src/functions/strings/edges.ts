/** Trimming and padding. */
import { BINARY, INT, STRING } from '../../core/types.ts';
import { ANY } from '../coercion/type-class.ts';
import { constant } from '../constant.ts';
import { type Definition, literalArg, optional, type Scalar, scalar } from '../definition.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { once, onceEach } from '../sql/lambda.ts';
import { unlessNull } from '../sql/nulls.ts';

type Trim = 'trim' | 'ltrim' | 'rtrim';

function trimSql(name: Trim, [text, characters]: readonly Operand[], emit: Emitter): string {
  if (characters) return `${name}(${text}, ${characters})`;
  // By itself DuckDB would trim other kinds of space too, and it is slow to trim given characters.
  return once(
    emit,
    text,
    (s) => `(CASE WHEN prefix(${s}, ' ') OR suffix(${s}, ' ') THEN ${name}(${s}, ' ') ELSE ${s} END)`,
  );
}

/** With two arguments, SQL has the characters first. */
function trimming(name: Trim, side: string, where: string): Definition {
  return scalar({
    name,
    doc: `The text without the spaces, or the given characters, at ${where}.`,
    args: { col: STRING, trim: optional(STRING) },
    resolve: (args, call) => ({
      returns: STRING,
      text: args.length === 1 ? call.text(args) : `TRIM(${side} ${args[0].text} FROM ${args[1].text})`,
      operands: args.toReversed(),
      sql: (operands, emit) => trimSql(name, operands, emit),
    }),
  });
}

function padBytes(bytes: Uint8Array, length: number, pad: Uint8Array, left: boolean): Uint8Array {
  if (length <= bytes.length || pad.length === 0) return bytes.subarray(0, Math.max(length, 0));
  const filling = Buffer.alloc(length - bytes.length, pad);
  return Buffer.concat(left ? [filling, bytes] : [bytes, filling]);
}

function padding(name: 'lpad' | 'rpad', side: string): Definition {
  const padText = (operands: readonly Operand[], emit: Emitter): string => {
    if (operands[2].traits.value) return `${name}(${operands.join(', ')})`;
    return onceEach(emit, operands, (text, length, pad) => {
      const cut = unlessNull([operands[1]], `left(${text}, greatest(${length}, 0))`, [length]);
      return `(CASE WHEN ${pad} = '' THEN ${cut} ELSE ${name}(${text}, ${length}, ${pad}) END)`;
    });
  };
  return scalar({
    name,
    doc: `The text or binary filled up on the ${side}, or cut, to the length \`len\`.`,
    args: { col: ANY, len: INT, pad: optional(literalArg(ANY)) },
    resolve([value, length, pad], call): Scalar {
      if (value.type.kind === 'binary' && (!pad || pad.type.kind === 'binary')) {
        const operands = [value, length, pad ?? constant(new Uint8Array(1), BINARY, "X'00'")];
        return {
          returns: BINARY,
          operands,
          text: call.text(operands),
          js: (a, n, b) => padBytes(a, n, b, name === 'lpad'),
        };
      }
      const operands = [call.coerce(value, STRING), length, call.coerce(pad ?? constant(' ', STRING), STRING)];
      return { returns: STRING, operands, text: call.text(operands), sql: padText };
    },
  });
}

export const edges: readonly Definition[] = [
  trimming('trim', 'BOTH', 'either end'),
  trimming('ltrim', 'LEADING', 'its start'),
  trimming('rtrim', 'TRAILING', 'its end'),
  scalar({
    name: 'btrim',
    doc: 'The text without the spaces, or the characters of `trim`, at either end.',
    args: { str: STRING, trim: optional(STRING) },
    returns: STRING,
    sql: (operands, emit) => trimSql('trim', operands, emit),
  }),
  padding('lpad', 'left'),
  padding('rpad', 'right'),
];
