import { BIGINT, DOUBLE, INT } from '../../core/types.ts';
import { ANY_DAY_TIME, ANY_YEAR_MONTH } from '../coercion/type-class.ts';
import { type Definition, type Scalar, scalar } from '../definition.ts';
import { unlessNull } from '../sql/nulls.ts';
import type { ScalarSql } from '../typed.ts';

const MEASURABLE = [DOUBLE, ANY_YEAR_MONTH, ANY_DAY_TIME];

const bucketSql: ScalarSql = (operands, emit) => {
  const [value, start, end] = operands.slice(0, 3).map((operand) => `CAST(${operand} AS DOUBLE)`);
  const count = operands[3];
  const valid = `${count} > 0 AND ${count} < 9223372036854775807 AND NOT isnan(${value}) AND ${start} <> ${end} AND isfinite(${start}) AND isfinite(${end})`;
  const share = emit.operand(`(${count} * abs(${value} - ${start}) / abs(${end} - ${start}))`, DOUBLE);
  return unlessNull(
    operands,
    `(CASE WHEN NOT (${valid}) THEN NULL
      WHEN CASE WHEN ${start} < ${end} THEN ${value} < ${start} ELSE ${value} > ${start} END THEN 0
      WHEN CASE WHEN ${start} < ${end} THEN ${value} >= ${end} ELSE ${value} <= ${end} END THEN ${count} + 1
      ELSE ${emit.cast(share, BIGINT, 'legacy')} + 1 END)`,
  );
};

export const discrete: readonly Definition[] = [
  scalar({
    name: 'factorial',
    doc: 'The factorial of a number from 0 to 20, and null for any other.',
    args: { col: INT },
    returns: BIGINT,
    nullable: true,
    sql: ([n]) => `CAST(factorial(CASE WHEN ${n} BETWEEN 0 AND 20 THEN ${n} END) AS BIGINT)`,
  }),
  scalar({
    name: 'width_bucket',
    doc: 'Which of `numBucket` equal parts of the range holds the value, counting from 1.',
    args: { v: MEASURABLE, min: MEASURABLE, max: MEASURABLE, numBucket: BIGINT },
    resolve: ([value, min, max], call): Scalar => {
      if (min.type.kind === value.type.kind && max.type.kind === value.type.kind) {
        return { returns: BIGINT, nullable: true, sql: bucketSql };
      }
      throw call.mismatch('DATA_DIFF_TYPES', 'the value and the ends of the range must have one type');
    },
  }),
];
