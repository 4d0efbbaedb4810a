/** What a grouped aggregation must learn from its input first. */
import { SparkError } from '../../../core/errors.ts';
import { integerSetting } from '../../../core/settings.ts';
import { isNumeric } from '../../../core/type-traits.ts';
import { quoteName } from '../../../core/types.ts';
import { alias, call, column, literal, sortOrder } from '../../../plan/build.ts';
import type { Expression } from '../../../plan/expression.ts';
import type { Plan } from '../../../plan/plan.ts';
import { collectDatums, fieldsOf, limit, type Probe, project } from './probe.ts';

const PIVOT_MAX_VALUES = integerSetting('spark.sql.pivotMaxValues', '10000');

/** The function `name` over each of these columns, which must be numeric, or over every numeric column. */
export async function numericAggregates(
  probe: Probe,
  input: Plan,
  name: string,
  columns: readonly Expression[],
): Promise<Expression[]> {
  if (columns.length === 0) {
    const { fields } = await probe.analyze(input);
    return fields.filter((field) => isNumeric(field.dataType)).map((field) => call(name, column(field.name)));
  }
  const other = (await fieldsOf(probe, input, columns)).find((field) => !isNumeric(field.dataType));
  if (!other) return columns.map((each) => call(name, each));
  const message = `${name}() takes numeric columns, and ${quoteName(other.name)} is ${other.dataType.sql()}.`;
  throw new SparkError('DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE', `${message} Use agg() for other types.`);
}

/** The distinct values of a pivot column, in order. */
export async function pivotValues(probe: Probe, input: Plan, pivot: Expression): Promise<Expression[]> {
  const most = probe.settings.read(PIVOT_MAX_VALUES);
  const distinct = limit({ kind: 'distinct', input: project(input, [alias(pivot, 'value')]) }, most + 1);
  const sorted: Plan = { kind: 'sort', input: distinct, order: [sortOrder(column('value'))], global: true };
  const { schema, rows } = await collectDatums(probe, sorted);
  if (rows.length <= most) return rows.map(([value]) => literal(value, schema.fields[0].dataType));
  const message = `The pivot column has more than ${most} values. List them, or raise "${PIVOT_MAX_VALUES.key}".`;
  throw new SparkError('PIVOT_EXCEED_VALUE_LIMIT', message);
}
