/** The conditions that every new row must meet. They are tested on the written files, before these join the table. */
import { notImplemented, SparkError } from '../../core/errors.ts';
import { BOOLEAN, type DataType, INT, quoteName, type StructField } from '../../core/types.ts';
import type { TableHost } from '../../engine/table-format.ts';
import { parseExpression } from '../../parser/index.ts';
import { call, literal } from '../../plan/build.ts';
import type { Expression } from '../../plan/expression.ts';
import type { Plan } from '../../plan/plan.ts';
import type { Snapshot } from './snapshot.ts';

export interface Constraint {
  /** A row breaks it where this is false or null. */
  readonly test: string;
  readonly condition: string;
  /** Completes "A row …". */
  readonly problem: string;
}

export function failsTest(test: string): Expression {
  return call('not', call('coalesce', parseExpression(test), literal(false, BOOLEAN)));
}

function check(test: string, name: string): Constraint {
  return { test, condition: 'DELTA_VIOLATE_CONSTRAINT_WITH_VALUES', problem: `breaks ${name} (${test})` };
}

function notNull(value: string, type: DataType, nullable: boolean, path: string): Constraint[] {
  const problem = `has a null in ${path}, which is NOT NULL`;
  const own = nullable
    ? []
    : [{ test: `${value} IS NOT NULL`, condition: 'DELTA_NOT_NULL_CONSTRAINT_VIOLATED', problem }];
  const each = (list: string, of: DataType, mayBeNull: boolean): Constraint[] =>
    notNull('e', of, mayBeNull, path).map((inner) => ({ ...inner, test: `forall(${list}, e -> ${inner.test})` }));
  let inside: Constraint[] = [];
  if (type.kind === 'array') inside = each(value, type.elementType, type.containsNull);
  if (type.kind === 'map') inside = each(`map_values(${value})`, type.valueType, type.valueContainsNull);
  if (type.kind === 'struct') {
    inside = type.fields.flatMap(({ name, dataType, nullable: mayBeNull }) =>
      notNull(`${value}.${quoteName(name)}`, dataType, mayBeNull, `${path}.${quoteName(name)}`),
    );
  }
  return [...own, ...inside.map((inner) => ({ ...inner, test: `(${value} IS NULL OR ${inner.test})` }))];
}

function invariants({ name, dataType, metadata }: StructField): Constraint[] {
  const json = metadata?.['delta.invariants'];
  const own =
    typeof json === 'string'
      ? [check(JSON.parse(json).expression.expression, `the invariant of ${quoteName(name)}`)]
      : [];
  return dataType.kind === 'struct' ? [...own, ...dataType.fields.flatMap(invariants)] : own;
}

function lengthLimit({ name, metadata }: StructField): Constraint[] {
  const declared = metadata?.__CHAR_VARCHAR_TYPE_STRING;
  if (typeof declared !== 'string') return [];
  const limit = /^varchar\((\d+)\)$/.exec(declared)?.[1];
  if (!limit) throw notImplemented(`Writing the column ${quoteName(name)} of type ${declared} to a Delta table`);
  const problem = `has more than ${limit} characters in ${quoteName(name)}`;
  return [
    {
      test: `coalesce(length(${quoteName(name)}), 0) <= ${limit}`,
      condition: 'DELTA_EXCEED_CHAR_VARCHAR_LIMIT',
      problem,
    },
  ];
}

export function constraintsOf({ schema, metadata }: Pick<Snapshot, 'schema' | 'metadata'>): Constraint[] {
  const named = Object.entries(metadata.configuration ?? {}).flatMap(([key, test]) => {
    const name = /^delta\.constraints\.(.*)/is.exec(key)?.[1];
    return name && test ? check(test, `the constraint ${name}`) : [];
  });
  const ofField = (field: StructField): Constraint[] => [
    ...notNull(quoteName(field.name), field.dataType, field.nullable, quoteName(field.name)),
    ...invariants(field),
    ...lengthLimit(field),
  ];
  return [...schema.fields.flatMap(ofField), ...named];
}

export async function enforce(constraints: readonly Constraint[], input: Plan, host: TableHost): Promise<void> {
  if (constraints.length === 0) return;
  const firstBroken = call('when', ...constraints.flatMap(({ test }, i) => [failsTest(test), literal(i, INT)]));
  const [[index]] = await host.rowsOf({ kind: 'project', input, select: [call('min', firstBroken)] });
  if (index === null) return;
  const { condition, problem } = constraints[index as number];
  throw new SparkError(condition, `A row ${problem}. Nothing was written.`);
}
