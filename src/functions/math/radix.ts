/** Numbers written in other bases. */
import { SparkError } from '../../core/errors.ts';
import { BIGINT, BINARY, INT, STRING } from '../../core/types.ts';
import { type Definition, type Scalar, scalar } from '../definition.ts';
import { nativeOrJs } from '../sql/fallback.ts';

const GREATEST_UNSIGNED = 2n ** 64n - 1n;

function isRadix(base: number): boolean {
  return base >= 2 && base <= 36;
}

/** The value of the leading digits, as 64 unsigned bits. */
function readUnsigned(digits: string, base: number, ansi: boolean): bigint {
  let value = 0n;
  for (const character of digits) {
    const digit = Number.parseInt(character, base);
    if (Number.isNaN(digit)) break;
    value = value * BigInt(base) + BigInt(digit);
    if (value <= GREATEST_UNSIGNED) continue;
    if (!ansi) return GREATEST_UNSIGNED;
    throw new SparkError('ARITHMETIC_OVERFLOW', 'The number given to conv does not fit in 64 bits.');
  }
  return value;
}

/** A negative `to` asks for a signed result. */
function convertBase(written: string, from: number, to: number, ansi: boolean): string | null {
  const text = written.replace(/^ +/, '');
  if (!isRadix(from) || !isRadix(Math.abs(to)) || text === '') return null;
  const negative = text[0] === '-';
  const bits = readUnsigned(negative ? text.slice(1) : text, from, ansi);
  const signed = BigInt.asIntN(64, bits);
  const print = (value: bigint): string => BigInt.asUintN(64, value).toString(Math.abs(to)).toUpperCase();
  if (to < 0) return `${negative || signed < 0n ? '-' : ''}${print(signed < 0n ? -signed : signed)}`;
  if (!negative) return print(bits);
  return print(signed < 0n ? -1n : -signed);
}

const READ_BY_DUCKDB: Readonly<Record<number, [prefix: string, digits: string]>> = {
  2: ['0b', '[01]{1,63}'],
  10: ['', '[0-9]{1,18}'],
  16: ['0x', '[0-9a-fA-F]{1,15}'],
};

export const radix: readonly Definition[] = [
  scalar({
    name: 'conv',
    doc: 'A number written in one base, written in another.',
    args: { col: STRING, fromBase: INT, toBase: INT },
    resolve: (_, { env }): Scalar => ({
      returns: STRING,
      nullable: true,
      sql: (operands, emit) => {
        const [text, from, to] = operands;
        const [prefix, digits] = READ_BY_DUCKDB[from.traits.value as number] ?? [];
        const native =
          digits && isRadix(to.traits.value as number)
            ? `CASE WHEN regexp_full_match(${text}, '${digits}') THEN to_base(TRY_CAST('${prefix}' || ${text} AS BIGINT), ${to}) END`
            : undefined;
        return nativeOrJs(native, operands, STRING, (number, a, b) => convertBase(number, a, b, env.ansi), emit);
      },
    }),
  }),
  scalar({
    name: 'bin',
    doc: "The integer's binary digits, in two's complement.",
    args: { col: BIGINT },
    returns: STRING,
    sql: ([value]) => `bin(${value})`,
  }),
  scalar({
    name: 'hex',
    doc: 'The hexadecimal digits of an integer, or of the bytes of a text or binary value.',
    args: { col: [BIGINT, BINARY, STRING] },
    returns: STRING,
    sql: ([value]) => `hex(${value})`,
  }),
  scalar({
    name: 'unhex',
    doc: 'The bytes that hexadecimal digits stand for, or null where the text has other characters.',
    args: { col: STRING },
    returns: BINARY,
    nullable: true,
    sql: ([text]) => `unhex(CASE WHEN regexp_full_match(${text}, '[0-9a-fA-F]*') THEN ${text} END)`,
  }),
];
