import type { Datum } from '../../core/datum.ts';
import { SparkError } from '../../core/errors.ts';
import { isIntegral } from '../../core/type-traits.ts';
import { type DataType, DOUBLE, INT, STRING } from '../../core/types.ts';
import { ANY } from '../coercion/type-class.ts';
import { type Definition, literalArg, type ParameterSpec, rest, type Scalar, scalar } from '../definition.ts';
import { sqlString } from '../sql/dialect.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { once } from '../sql/lambda.ts';
import { formatError, parseFormat, type Specifier } from './format-specifier.ts';
import { formatValue } from './format-value.ts';

function argumentFor<T>({ index, source }: Specifier, args: readonly T[]): T {
  if (index < 0 || index >= args.length) throw formatError(source, 'has no argument');
  return args[index];
}

/** For a number small enough that a double holds all its digits. Java rounds as Spark's `round` does. */
function fixedPointSql(value: string, places: number, emit: Emitter): string {
  const rounded = emit.call('round', emit.operand(`abs(${value})`, DOUBLE), emit.literal(places, INT));
  return `(CASE WHEN signbit(${value}) THEN '-' ELSE '' END || printf('%.${places}f', ${rounded}))`;
}

function specifierSql(specifier: Specifier, value: Operand, emit: Emitter): string {
  const { conversion, flags, width, precision, upperCase } = specifier;
  const { type } = value;
  const ofNull = sqlString(formatValue(null, type, specifier));
  if (
    conversion === 's' &&
    !width &&
    precision === undefined &&
    !upperCase &&
    (type.kind === 'string' || isIntegral(type))
  ) {
    return `coalesce(CAST(${value} AS VARCHAR), ${ofNull})`;
  }
  if (conversion === 'd' && isIntegral(type) && /^[-0]?$/.test(flags)) {
    return `coalesce(${width ? `printf('%${flags}${width}d', ${value})` : `CAST(${value} AS VARCHAR)`}, ${ofNull})`;
  }
  const exact = (sql: string): string =>
    emit.js([emit.operand(sql, type)], STRING, (datum) => formatValue(datum, type, specifier), { nulls: true });
  if (conversion !== 'f' || type.kind !== 'double' || flags || width || (precision ?? 6) > 6) return exact(value.sql);
  return once(
    emit,
    value,
    (x) => `(CASE WHEN abs(${x}) < 1e8 THEN ${fixedPointSql(x, precision ?? 6, emit)} ELSE ${exact(x)} END)`,
  );
}

function formatRow(format: string | null, values: readonly Datum[], types: readonly DataType[]): string | null {
  const show = (part: string | Specifier): string =>
    typeof part === 'string' ? part : formatValue(argumentFor(part, values), types[part.index], part);
  return format && parseFormat(format).map(show).join('');
}

function formatSql([format, ...values]: readonly Operand[], emit: Emitter): string {
  const known = format.traits.value;
  if (typeof known !== 'string') {
    const types = values.map((value) => value.type);
    return emit.js([format, ...values], STRING, (text, ...row) => formatRow(text, row, types), { nulls: true });
  }
  const parts = parseFormat(known).map((part) =>
    typeof part === 'string' ? sqlString(part) : specifierSql(part, argumentFor(part, values), emit),
  );
  return `concat(${parts.join(', ') || "''"})`;
}

function formatter(name: string, format: ParameterSpec): Definition {
  return scalar({
    name,
    doc: "The values laid out by a format such as `%s: %.2f`, in the syntax of Java's `Formatter`.",
    args: { format, cols: rest(ANY) },
    resolve([text]): Scalar {
      if (text.kind === 'constant' && String(text.value).includes('%0$')) {
        throw new SparkError(
          'INVALID_PARAMETER_VALUE.ZERO_INDEX',
          'The arguments of a format count from `%1$`, not `%0$`.',
        );
      }
      return { returns: STRING, nullable: text.nullable, sql: formatSql };
    },
  });
}

export const formatters: readonly Definition[] = [
  formatter('format_string', literalArg(STRING)),
  formatter('printf', STRING),
];
