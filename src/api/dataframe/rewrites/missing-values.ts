/** `dropna`, `fillna` and `replace`. To all three, NaN is as missing as null. */
import { SparkError } from '../../../core/errors.ts';
import { isFloating, isNumeric } from '../../../core/type-traits.ts';
import { BOOLEAN, type DataType, INT, quoteName, type StructField, VOID } from '../../../core/types.ts';
import { call, literal } from '../../../plan/build.ts';
import type { Expression, Literal } from '../../../plan/expression.ts';
import type { Plan } from '../../../plan/plan.ts';
import { named } from '../column.ts';
import { byPosition, cast, fieldsOf, filter, int, mapColumns, type Probe } from './probe.ts';

/** Joins terms as a balanced tree, which stays shallow on a frame of thousands of columns. */
function combine(operator: string, terms: readonly Expression[], none: Expression): Expression {
  if (terms.length < 2) return terms[0] ?? none;
  const half = terms.length >> 1;
  return call(operator, combine(operator, terms.slice(0, half), none), combine(operator, terms.slice(half), none));
}

function isPresent(value: Expression, type: DataType): Expression {
  const notNull = call('isnotnull', value);
  return isFloating(type) ? call('and', notNull, call('not', call('isnan', value))) : notNull;
}

/** Keeps the rows that have a value in at least `least` of these columns. Both default to all. */
export async function dropMissing(
  probe: Probe,
  input: Plan,
  least?: number,
  subset?: readonly string[],
): Promise<Plan> {
  const condition = (columns: readonly Expression[], fields: readonly StructField[]): Expression => {
    const tests = columns.map((value, index) => isPresent(value, fields[index].dataType));
    if (least === undefined || least === tests.length) return combine('and', tests, literal(true, BOOLEAN));
    return call(
      '>=',
      combine(
        '+',
        tests.map((test) => cast(test, INT)),
        int(0),
      ),
      int(least),
    );
  };
  if (subset) {
    const columns = subset.map((name) => named(name));
    return filter(input, condition(columns, await fieldsOf(probe, input, columns)));
  }
  const { plan, columns, fields, restore } = await byPosition(probe, input);
  return restore(filter(plan, condition(columns, fields)));
}

/** The frame's own spelling of these names, which must be whole columns. */
async function topLevelNames(probe: Probe, input: Plan, names: readonly string[]): Promise<string[]> {
  const [schema, fields] = await Promise.all([
    probe.analyze(input),
    fieldsOf(
      probe,
      input,
      names.map((name) => named(name)),
    ),
  ]);
  const own = schema.fieldNames();
  return fields.map(({ name }, index) => {
    const reference = named(names[index]);
    const find = (wanted: string) =>
      own.find((each) => each === wanted) ?? own.find((each) => each.toLowerCase() === wanted.toLowerCase());
    const holder = reference.kind === 'column' && reference.parts.length > 1 && find(reference.parts.at(-2)!);
    const found = holder ? undefined : find(name);
    if (found !== undefined) return found;
    throw new SparkError(
      'UNSUPPORTED_FEATURE.REPLACE_NESTED_COLUMN',
      `${quoteName(names[index])} is a nested field, and only whole columns can be filled or replaced.`,
    );
  });
}

/** A number only touches numeric columns, a string string columns, and a boolean boolean columns. */
function suits(value: Literal, type: DataType): boolean {
  return isNumeric(value.type) ? isNumeric(type) : value.type.kind === type.kind;
}

function filled(value: Expression, { dataType }: StructField, fill: Literal): Expression {
  return call(
    'coalesce',
    isFloating(dataType) ? call('nanvl', value, literal(null, VOID)) : value,
    cast(fill, dataType),
  );
}

export async function fillMissing(probe: Probe, input: Plan, fill: Literal, subset?: readonly string[]): Promise<Plan> {
  const names = subset && (await topLevelNames(probe, input, subset));
  return mapColumns(probe, input, (value, field) =>
    suits(fill, field.dataType) && (names?.includes(field.name) ?? true) ? filled(value, field, fill) : undefined,
  );
}

/** Each value is cast to the type of its column. */
export async function fillMissingByName(
  probe: Probe,
  input: Plan,
  fills: readonly (readonly [string, Literal])[],
): Promise<Plan> {
  const names = await topLevelNames(
    probe,
    input,
    fills.map(([name]) => name),
  );
  return mapColumns(probe, input, (value, field) =>
    names.includes(field.name) ? filled(value, field, fills[names.lastIndexOf(field.name)][1]) : undefined,
  );
}

export async function replaceValues(
  probe: Probe,
  input: Plan,
  replacements: readonly (readonly [from: Literal, to: Literal])[],
  subset?: readonly string[],
): Promise<Plan> {
  const names = subset && (await topLevelNames(probe, input, subset));
  return mapColumns(probe, input, (value, { name, dataType }) => {
    const fitting = (names?.includes(name) ?? true) ? replacements.filter(([from]) => suits(from, dataType)) : [];
    const branches = fitting.flatMap(([from, to]) => [call('=', value, from), cast(to, dataType)]);
    return branches.length > 0 ? { kind: 'call', name: 'when', args: [...branches, value] } : undefined;
  });
}
