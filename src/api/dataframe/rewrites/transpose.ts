import { batchOfDatums } from '../../../core/batch/build.ts';
import { SparkError } from '../../../core/errors.ts';
import { integerSetting } from '../../../core/settings.ts';
import { isAtomic, isDatetime, isNumeric, sameType } from '../../../core/type-traits.ts';
import { type DataType, STRING, StructField, StructType } from '../../../core/types.ts';
import { call, sortOrder } from '../../../plan/build.ts';
import type { Expression } from '../../../plan/expression.ts';
import type { Plan } from '../../../plan/plan.ts';
import { byPosition, cast, collectDatums, fieldsOf, filter, limit, type Probe, project, sameName } from './probe.ts';

const MAX_VALUES = integerSetting('spark.sql.transposeMaxValues', '500');

/** Values may widen to meet, but never change their kind as a string would that became a number. */
function checkKinship(types: readonly DataType[]): void {
  const [first, ...others] = types.filter((type) => type.kind !== 'void');
  const akin = (type: DataType): boolean =>
    sameType(first, type) || [isNumeric, isDatetime].some((test) => test(first) && test(type));
  const stranger = others.find((type) => !akin(type));
  if (!stranger) return;
  const message = `Transposed columns need a common type, and ${first.sql()} and ${stranger.sql()} have none.`;
  throw new SparkError('TRANSPOSE_NO_LEAST_COMMON_TYPE', message);
}

/** The values of the index column, by default the first, become the column names. It reads all rows. */
export async function transpose(probe: Probe, input: Plan, index?: Expression): Promise<Plan> {
  const { plan, fields, columns } = await byPosition(probe, input);
  if (fields.length === 0) return { kind: 'local', schema: new StructType(), batches: [] };
  const [chosen] = index ? await fieldsOf(probe, input, [index]) : fields;
  const at = fields.findIndex(({ name }) => sameName(probe, name, chosen.name));
  if (at < 0 || !isAtomic(chosen.dataType)) {
    throw new SparkError(
      'TRANSPOSE_INVALID_INDEX_COLUMN',
      'The index must be a column of the frame, of a simple type.',
    );
  }
  const [others, values] = [fields.toSpliced(at, 1), columns.toSpliced(at, 1)];
  checkKinship(others.map(({ dataType }) => dataType));
  const type = values.length > 0 ? (await fieldsOf(probe, plan, [call('coalesce', ...values)]))[0].dataType : STRING;

  const most = probe.settings.read(MAX_VALUES);
  const present = filter(plan, call('isnotnull', columns[at]));
  const sorted = limit({ kind: 'sort', input: present, order: [sortOrder(columns[at])], global: true }, most + 1);
  const { rows } = await collectDatums(
    probe,
    project(sorted, [cast(columns[at], STRING), ...values.map((value) => cast(value, type))]),
  );
  if (rows.length > most) {
    const message = `The frame has more than ${most} rows to transpose. Raise "${MAX_VALUES.key}" to allow that.`;
    throw new SparkError('TRANSPOSE_EXCEED_ROW_LIMIT', message);
  }
  const schema = new StructType([
    new StructField('key', STRING, false),
    ...rows.map(([name]) => new StructField(name as string, type)),
  ]);
  const transposed = others.map(({ name }, position) => [name, ...rows.map((row) => row[position + 1])]);
  return { kind: 'local', schema, batches: [batchOfDatums(schema, transposed)] };
}
