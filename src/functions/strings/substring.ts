/** Parts of text and of binaries, by position. */
import { BINARY, INT, STRING } from '../../core/types.ts';
import { constant } from '../constant.ts';
import { type Definition, optional, scalar } from '../definition.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { once, onceEach } from '../sql/lambda.ts';
import { unlessNull } from '../sql/nulls.ts';

const TO_THE_END = 2 ** 31 - 1;
export const TEXT_OR_BYTES = [STRING, BINARY];

export function lengthSql(value: string | Operand, binary: boolean): string {
  return `${binary ? 'octet_length' : 'length'}(${value})`;
}

/** Spark counts from 1, takes 0 for 1, and lets a start before the beginning use up part of the length. */
function substringSql(operands: readonly Operand[], emit: Emitter): string {
  const binary = operands[0].type.kind === 'binary';
  const [from, count] = operands.slice(1).map(({ traits }) => traits.value);
  if (!binary && typeof from === 'number' && typeof count === 'number' && from >= 0) {
    return `substring(${operands[0]}, ${Math.max(from, 1)}, ${Math.max(count, 0)})`;
  }
  return onceEach(emit, operands, (value, pos, len) => {
    const skipped = `(CASE WHEN ${pos} < 0 THEN ${lengthSql(value, binary)} + ${pos} ELSE greatest(${pos}, 1) - 1 END)`;
    const part = once(emit, skipped, (start) => {
      const [first, last] = [`greatest(${start}, 0) + 1`, `greatest(${start} + ${len}, 0)`];
      return `array_slice(${value}, ${first}, ${last})`;
    });
    return unlessNull(operands.slice(1), part, [pos, len]);
  });
}

export const substrings: readonly Definition[] = [
  scalar({
    name: 'substring',
    aliases: ['substr'],
    doc: 'The part of `len` characters or bytes that starts at `pos`, which counts from 1, or back from -1.',
    args: { str: TEXT_OR_BYTES, pos: INT, len: optional(INT, constant(TO_THE_END, INT)) },
    returns: ([value]) => value.type,
    sql: substringSql,
  }),
  scalar({
    name: 'left',
    doc: 'The first `len` characters or bytes.',
    args: { str: TEXT_OR_BYTES, len: INT },
    returns: ([value]) => value.type,
    sql: ([value, len], emit) => substringSql([value, emit.literal(1, INT), len], emit),
  }),
  scalar({
    name: 'right',
    doc: 'The last `len` characters.',
    args: { str: STRING, len: INT },
    returns: STRING,
    nullable: true,
    sql: ([text, len], emit) =>
      `right(${text}, ${once(emit, len, (n) => `(CASE WHEN ${n} < 0 THEN 0 ELSE ${n} END)`)})`,
  }),
  scalar({
    name: 'overlay',
    doc: 'The text with `len` characters from `pos` replaced; by default as many as the replacement has.',
    args: { src: TEXT_OR_BYTES, replace: TEXT_OR_BYTES, pos: INT, len: optional(INT, constant(-1, INT)) },
    resolve([source, replacement], call) {
      if (source.type.kind !== replacement.type.kind)
        throw call.mismatch('DATA_DIFF_TYPES', 'it cannot mix text and bytes');
      const { type } = source;
      return {
        returns: type,
        sql: (operands, emit) =>
          onceEach(emit, operands, (value, inset, pos, len) => {
            const part = (...bounds: Operand[]): string => substringSql([emit.operand(value, type), ...bounds], emit);
            const covered = `(CASE WHEN ${len} < 0 THEN ${lengthSql(inset, type.kind === 'binary')} ELSE ${len} END)`;
            const before = part(emit.literal(1, INT), emit.operand(`(CAST(${pos} AS BIGINT) - 1)`, INT));
            const after = part(emit.operand(`(${pos} + ${covered})`, INT), emit.literal(TO_THE_END, INT));
            return `(${before} || ${inset} || ${after})`;
          }),
      };
    },
  }),
];
