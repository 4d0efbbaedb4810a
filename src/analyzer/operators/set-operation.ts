/** UNION, INTERSECT and EXCEPT, by position or by name. */
import { SparkError } from '../../core/errors.ts';
import { type DataType, quoteName, StructField, StructType } from '../../core/types.ts';
import { widerType } from '../../functions/coercion/widen.ts';
import { constant } from '../../functions/constant.ts';
import { type Environment, sameName } from '../../functions/environment.ts';
import type { Attribute, Typed } from '../../functions/typed.ts';
import type { SetOperation } from '../../plan/plan.ts';
import { asColumns, castColumns } from '../build.ts';
import type { Context } from '../context.ts';
import { type Field, fieldsOf, rebuildStruct } from '../expressions/fields.ts';
import { columnOf, copyOf, type Frame, isRepeat, named, schemaOf, selectionOf } from '../frame.ts';
import type { Selection } from '../logical.ts';
import { checkComparable } from './rows.ts';

/** The fields of `a`, then those that only `b` has, at every level. */
function mergeByName(a: StructType, b: StructType, env: Environment): StructType {
  const fields = a.fields.map((field) => {
    const other = b.fields.find(({ name }) => sameName(name, field.name, env))?.dataType;
    const nested = field.dataType.kind === 'struct' && other?.kind === 'struct';
    return nested ? new StructField(field.name, mergeByName(field.dataType, other, env)) : field;
  });
  return new StructType([
    ...fields,
    ...b.fields.filter(({ name }) => !a.fields.some((field) => sameName(field.name, name, env))),
  ]);
}

function alignByName(fields: readonly Field[], target: StructType, allowMissing: boolean, env: Environment): Field[] {
  return target.fields.map(({ name, dataType }): Field => {
    const found = fields.filter(([candidate]) => sameName(candidate, name, env));
    if (found.length > 1)
      throw new SparkError('COLUMN_ALREADY_EXISTS', `A union by name has two columns named ${quoteName(name)}.`);
    if (found.length === 0) {
      if (allowMissing) return [name, constant(null, dataType)];
      const known = fields.map(([candidate]) => candidate).join(', ');
      throw new SparkError(
        'UNRESOLVED_COLUMN_AMONG_FIELD_NAMES',
        `There is no column named ${quoteName(name)} among (${known}).`,
      );
    }
    const [[, value]] = found;
    if (
      value.type.kind !== 'struct' ||
      dataType.kind !== 'struct' ||
      value.type.simpleString() === dataType.simpleString()
    )
      return [name, value];
    return [name, rebuildStruct(value, alignByName(fieldsOf(value, env), dataType, allowMissing, env), env)];
  });
}

function matchByName(sides: readonly Selection[], allowMissing: boolean, env: Environment): Selection[] {
  const target = mergeByName(schemaOf(sides[0].output), schemaOf(sides[1].output), env);
  return sides.map(({ plan, output }) => {
    const fields = alignByName(
      output.map((column) => [column.label, column]),
      target,
      allowMissing,
      env,
    );
    const aligned = asColumns(
      plan,
      fields.map(([, value]): Typed => value),
    );
    return { plan: aligned.plan, output: aligned.output.map((column, i) => named(column, fields[i][0])) };
  });
}

function checkCounts(operator: string, [left, right]: readonly Selection[]): void {
  if (left.output.length === right.output.length) return;
  const message = `${operator.toUpperCase()} needs as many columns on each side, but has ${left.output.length} and ${right.output.length}.`;
  throw new SparkError('NUM_COLUMNS_MISMATCH', message);
}

export function commonColumnTypes(operator: string, sides: readonly Selection[], env: Environment): DataType[] {
  checkCounts(operator, sides);
  return sides[0].output.map(({ type, label }, i) => {
    const other = sides[1].output[i].type;
    const common = widerType(type, other, env);
    if (common) return common;
    const message = `${operator.toUpperCase()} cannot combine "${type.sql()}" with "${other.sql()}" in column ${i + 1} (${quoteName(label)}).`;
    throw new SparkError('INCOMPATIBLE_COLUMN_TYPE', message);
  });
}

function isNullable(operator: SetOperation['operator'], left: Attribute, right: Attribute): boolean {
  if (operator === 'except') return left.nullable;
  return operator === 'union' ? left.nullable || right.nullable : left.nullable && right.nullable;
}

export function resolveSetOperation(node: SetOperation, left: Frame, context: Context): Frame {
  const { env } = context;
  const { operator, all } = node;
  const written = [selectionOf(left), selectionOf(context.resolve(node.right, context))];
  if (!node.allowMissingColumns) checkCounts(operator, written);
  const sides = node.byName ? matchByName(written, node.allowMissingColumns ?? false, env) : written;
  const types = commonColumnTypes(operator, sides, env);
  const [first, second] = sides.map((side) => castColumns(side, types, env));
  // The result keeps the identity of the left side's columns. A column listed twice there needs a second identity.
  const output = first.output.map((column, i) => {
    const own = {
      ...named(column, sides[0].output[i].label),
      type: types[i],
      nullable: isNullable(operator, column, second.output[i]),
    };
    return {
      ...(isRepeat(first.output, i) ? copyOf(own) : own),
      repeated: column.repeated || isRepeat(sides[0].output, i),
    };
  });
  if (operator !== 'union' || !all) checkComparable(output);
  const previous = first.plan;
  const chained =
    operator === 'union' &&
    previous.kind === 'setOperation' &&
    previous.operator === operator &&
    (previous.all || !all) &&
    previous.output.length === first.output.length &&
    previous.output.every(({ id }, i) => id === first.output[i].id);
  const inputs = [...(chained ? previous.inputs : [first]), second];
  return {
    plan: { kind: 'setOperation', operator, all, inputs, output },
    columns: output.map((column, i) => columnOf(column, left.columns[i]?.qualifier)),
  };
}
