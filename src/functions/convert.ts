/** Casts as typed expressions. */
import { SparkError } from '../core/errors.ts';
import { isNested } from '../core/type-traits.ts';
import type { DataType } from '../core/types.ts';
import { type CastMode, canCast, castMayGiveNull, castSql, tryCastMayGiveNull } from './cast/index.ts';
import type { Environment } from './environment.ts';
import type { Apply, Typed } from './typed.ts';

export function defaultCastMode({ ansi }: Pick<Environment, 'ansi'>): CastMode {
  return ansi ? 'ansi' : 'legacy';
}

function castNode(value: Typed, type: DataType, mode: CastMode, text: string): Apply {
  const unchanged = value.type.simpleString() === type.simpleString();
  return {
    kind: 'apply',
    name: 'cast',
    variant: mode,
    type,
    nullable:
      value.nullable || (!unchanged && (mode === 'try' ? tryCastMayGiveNull : castMayGiveNull)(value.type, type)),
    args: [value],
    text,
    sql: ([operand], emit) => (unchanged ? operand.sql : castSql(operand, type, mode, emit)),
  };
}

/** A cast that the user wrote. */
export function explicitCast(value: Typed, type: DataType, mode: CastMode): Apply {
  const text = `${mode === 'try' ? 'TRY_CAST' : 'CAST'}(${value.text} AS ${type.sql()})`;
  // Spark leaves a cast to a nested type out of a column's name.
  const shown = isNested(type) ? value.text : text;
  if (canCast(value.type, type, mode)) return castNode(value, type, mode, shown);
  const allowedWithoutAnsi = mode === 'ansi' && canCast(value.type, type, 'legacy');
  throw new SparkError(
    `DATATYPE_MISMATCH.${allowedWithoutAnsi ? 'CAST_WITH_CONF_SUGGESTION' : 'CAST_WITHOUT_SUGGESTION'}`,
    `Cannot resolve "${text}": "${value.type.sql()}" cannot be cast to "${type.sql()}"` +
      `${allowedWithoutAnsi ? ' while "spark.sql.ansi.enabled" is true' : ''}.`,
  );
}

/** A cast that analysis adds. It leaves no trace in a column's name. Of a lambda, it casts the result. */
export function implicitCast(value: Typed, type: DataType, mode: CastMode): Typed {
  if (value.type === type || value.type.simpleString() === type.simpleString()) return value;
  if (value.kind !== 'lambda') return castNode(value, type, mode, value.text);
  const body = implicitCast(value.args[0], type, mode);
  return { ...value, type, nullable: body.nullable, args: [body] };
}
