/** Numbers to and from text, by a format. */
import type { Datum } from '../../core/datum.ts';
import { SparkError } from '../../core/errors.ts';
import { isDatetime, isFloating, isIntegral } from '../../core/type-traits.ts';
import { type DataType, DecimalType, INT, MAX_PRECISION, STRING } from '../../core/types.ts';
import { Decimal } from '../../core/values/decimal.ts';
import type { Call } from '../call.ts';
import { ANY, ANY_DECIMAL, exactly, NUMERIC } from '../coercion/type-class.ts';
import { type Definition, literalArg, type Scalar, scalar } from '../definition.ts';
import { via } from '../resolve.ts';
import type { Operand } from '../sql/emitter.ts';
import { nativeOrJs } from '../sql/fallback.ts';
import { compiledOnce } from '../sql/row-sql.ts';
import { isFoldable, type Typed } from '../typed.ts';
import { formatByPattern, parseDecimalPattern } from './decimal-pattern.ts';
import { formatByTemplate, type NumberTemplate, parseTemplate, templateReader } from './number-template.ts';

const GROUPED = '#,##0';
/** Java prints no more digits of a double after the point. */
const MOST_FRACTION_DIGITS = 340;

function templateOf(format: Typed, call: Call): NumberTemplate | undefined {
  const text = call.constant(format) as string | null;
  return text === null ? undefined : parseTemplate(text);
}

function toNumber(name: string, doc: string, strict: boolean): Definition {
  return scalar({
    name,
    doc,
    args: { col: STRING, format: STRING },
    resolve: ([, format], call): Scalar => {
      const template = templateOf(format, call);
      if (template && template.precision > MAX_PRECISION) {
        const message = `The format '${template.text}' has more than the ${MAX_PRECISION} digits of a decimal.`;
        throw new SparkError('DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION', message);
      }
      const read = template && templateReader(template);
      return {
        returns: new DecimalType(template?.precision, template?.scale),
        nullable: strict ? undefined : true,
        js: (text: string) => {
          const unscaled = read?.(text);
          if (unscaled !== undefined || !strict) return unscaled ?? null;
          const message = `The text '${text}' does not match the number format '${template?.text}'.`;
          throw new SparkError('INVALID_FORMAT.MISMATCH_INPUT', message);
        },
      };
    },
  });
}

function bytesAsText(bytes: Typed, format: Typed, call: Call): Typed {
  if (format.type.kind !== 'string' || !isFoldable(format)) {
    throw new SparkError('NON_FOLDABLE_ARGUMENT', `The format of \`${call.name}\` must be a constant string.`);
  }
  const name = (call.constant(format) as string | null)?.trim().toLowerCase();
  if (name === 'hex' || name === 'base64') return call.fn(name, bytes);
  if (name === 'utf-8') return call.fn('decode', bytes, format);
  const message = `\`${call.name}\` prints bytes as 'base64', 'hex' or 'utf-8', not as ${format.text}.`;
  throw new SparkError(`INVALID_PARAMETER_VALUE.${name === undefined ? 'NULL' : 'BINARY_FORMAT'}`, message);
}

function toChar([value, format]: readonly Typed[], call: Call): Scalar {
  if (isDatetime(value.type) || value.type.kind === 'binary') {
    const result = isDatetime(value.type) ? call.fn('date_format', value, format) : bytesAsText(value, format, call);
    const keepsName = value.type.kind === 'binary' && call.name === 'to_varchar';
    return { ...via(result), text: keepsName ? result.text.replace(/^\w+/, call.name) : result.text };
  }
  const operands = [call.coerce(value, ANY_DECIMAL), call.coerce(format, STRING)];
  const template = templateOf(operands[1], call);
  const { scale } = operands[0].type as DecimalType;
  return {
    returns: STRING,
    operands,
    text: call.text(operands, 'to_char'),
    js: (unscaled: bigint) => formatByTemplate(new Decimal(unscaled, scale), template!),
  };
}

function numberOf(value: Datum, type: DataType): Decimal | number {
  return isFloating(type) ? (value as number) : new Decimal(BigInt(value as bigint), 'scale' in type ? type.scale : 0);
}

/** DuckDB, like Java, rounds a double by its binary value. Java stops at the shortest digits, so both must be few. */
function groupedSql(value: Operand, digits: Datum | undefined): string | undefined {
  if (typeof digits !== 'number' || digits < 0 || digits > 14) return undefined;
  const { type } = value;
  const asDouble = (number: string): string =>
    `CASE WHEN abs(${value}) < 1e${14 - digits} THEN format('{:,.${digits}f}', CAST(${number} AS DOUBLE)) END`;
  if (isIntegral(type) || isFloating(type)) return asDouble(value.sql);
  // A negative number that rounds to zero keeps its sign.
  return `CASE WHEN ${value} >= 0 OR ${value} <= -1 THEN ${asDouble(`round_even(${value}, ${digits})`)} END`;
}

function formatNumber([value]: readonly Typed[]): Scalar {
  const patternOf = compiledOnce(parseDecimalPattern);
  const print = (datum: Datum, format: number | string): string | null => {
    if (typeof format === 'number' && format < 0) return null;
    const fraction =
      typeof format === 'number' && format > 0 ? `.${'0'.repeat(Math.min(format, MOST_FRACTION_DIGITS))}` : '';
    return formatByPattern(
      numberOf(datum, value.type),
      patternOf((typeof format === 'string' && format) || GROUPED + fraction),
    );
  };
  return {
    returns: STRING,
    nullable: true,
    sql: (operands, emit) =>
      nativeOrJs(groupedSql(operands[0], operands[1].traits.value), operands, STRING, print, emit),
  };
}

export const numberText: readonly Definition[] = [
  toNumber('to_number', "The decimal that a text stands for in a format such as '$9,999.99'.", true),
  toNumber('try_to_number', 'As `to_number`, but null where the text does not match the format.', false),
  scalar({
    name: 'to_char',
    aliases: ['to_varchar'],
    doc: "A number, datetime or binary value as text, in a format such as '$9,999.99', 'yyyy-MM' or 'hex'.",
    args: { col: ANY, format: ANY },
    resolve: toChar,
  }),
  scalar({
    name: 'format_number',
    doc: "The number with thousands separators and `d` digits after the point, or in a pattern such as '#,##0.0#'.",
    args: { col: exactly(NUMERIC), d: literalArg(exactly([INT, STRING])) },
    resolve: formatNumber,
  }),
];
