/** Percentiles. The approximate ones are exact here, which is within any accuracy that may be asked for. */
import { SparkError } from '../../core/errors.ts';
import { isAnsiInterval } from '../../core/type-traits.ts';
import {
  ArrayType,
  BIGINT,
  DATE,
  DAY_TIME,
  type DataType,
  DOUBLE,
  INT,
  StructType,
  YEAR_MONTH,
} from '../../core/types.ts';
import type { Call } from '../call.ts';
import { ANY, ANY_DAY_TIME, ANY_TIMESTAMP, ANY_YEAR_MONTH, INTEGRAL, NUMERIC } from '../coercion/type-class.ts';
import { constant } from '../constant.ts';
import { type Aggregate, aggregate, type Definition, optional } from '../definition.ts';
import { sqlLiteral, sqlStruct, sqlType } from '../sql/dialect.ts';
import type { AggregateEmitter, Operand } from '../sql/emitter.ts';
import { mapList, once } from '../sql/lambda.ts';
import type { Typed } from '../typed.ts';
import { listSql } from './collections.ts';
import { soleKey } from './within-group.ts';

const QUANTITY = [NUMERIC, ANY_YEAR_MONTH, ANY_DAY_TIME];
export const ON_A_SCALE = [...QUANTITY, DATE, ANY_TIMESTAMP];

const DOUBLES = new ArrayType(DOUBLE, false);
const WEIGHTED = new ArrayType(new StructType().add('value', DOUBLE).add('weight', BIGINT));

interface Shares {
  readonly values: readonly number[];
  /** They were given as an array, so the result is one. */
  readonly several: boolean;
}

/** A constant argument that may not be null. */
export function requiredConstant(value: Typed, call: Call): NonNullable<ReturnType<Call['constant']>> {
  const datum = call.constant(value);
  if (datum === null) throw call.mismatch('UNEXPECTED_NULL', `"${value.text}" must not be null`);
  return datum;
}

function sharesOf(percentage: Typed, call: Call): Shares {
  const several = percentage.type.kind === 'array';
  const datum = requiredConstant(call.coerce(percentage, several ? DOUBLES : DOUBLE), call);
  const values = (several ? datum : [datum]) as readonly (number | null)[];
  if (values.includes(null)) throw call.mismatch('UNEXPECTED_INPUT_TYPE', 'a percentage must not be null');
  if (values.some((share) => !(share! >= 0 && share! <= 1))) {
    throw call.mismatch('VALUE_OUT_OF_RANGE', 'a percentage must lie between 0.0 and 1.0');
  }
  return { values: values as readonly number[], several };
}

/** SQL for the list of a value's percentiles, which is null where there is no value. */
type ListSql = (operands: readonly Operand[], emit: AggregateEmitter) => string;

function percentilesOf(operands: readonly Typed[], type: DataType, shares: Shares, list: ListSql): Aggregate {
  const returns = shares.several ? new ArrayType(type, false) : type;
  return {
    returns,
    operands,
    variant: `${shares.values} ${shares.several}`,
    sql: (values, emit) => {
      if (shares.values.length === 0) return sqlLiteral(null, returns);
      const whole = (x: string): string => `CAST(trunc(${x}) AS ${sqlType(type)})`;
      const results = isAnsiInterval(type) ? mapList(emit, list(values, emit), whole) : list(values, emit);
      return `CAST(${shares.several ? results : `list_extract(${results}, 1)`} AS ${sqlType(returns)})`;
    },
  };
}

function interpolatedType({ type }: Typed): DataType {
  if (!isAnsiInterval(type)) return DOUBLE;
  return type.kind === 'dayTime' ? DAY_TIME : YEAR_MONTH;
}

/** From the greatest down, they are the opposites of the percentiles of the opposites. */
function interpolatedSql(value: Operand, { values }: Shares, descending: boolean, emit: AggregateEmitter): string {
  const double = `CAST(${value} AS DOUBLE)`;
  const list = emit.aggregate('quantile_cont', [descending ? `(- ${double})` : double, sqlLiteral(values, DOUBLES)]);
  return descending ? mapList(emit, list, (x) => `(0 - ${x})`) : list;
}

/** The values at the ranks `ceil(share * count)`. DuckDB's own differ where that product is a hair above a whole number. */
function rankedSql(value: Operand, shares: readonly number[], descending: boolean, emit: AggregateEmitter): string {
  if (emit.windowed) {
    const signed = shares.map((share) => (descending ? -Math.max(share, Number.EPSILON) : share));
    return emit.aggregate('quantile_disc', [value, sqlLiteral(signed, DOUBLES)]);
  }
  return once(emit, `list_sort(${listSql(value, emit)}, '${descending ? 'DESC' : 'ASC'}')`, (sorted) => {
    const at = (share: number): string =>
      `${sorted}[greatest(CAST(ceil(len(${sorted}) * ${sqlLiteral(share, DOUBLE)}) AS BIGINT), 1)]`;
    return `(CASE WHEN ${sorted} IS NOT NULL THEN [${shares.map(at).join(', ')}] END)`;
  });
}

function weightedPercentiles(
  sorted: readonly (readonly [number, bigint])[],
  shares: readonly number[],
): number[] | null {
  let total = 0;
  const ends = sorted.map(([, weight]) => {
    if (weight < 0n)
      throw new SparkError('NEGATIVE_VALUES_IN_FREQUENCY_EXPRESSION', `The frequency ${weight} is negative.`);
    total += Number(weight);
    return total;
  });
  const valueAt = (rank: number): number => sorted[ends.findIndex((end) => end > rank)][0];
  if (total === 0) return null;
  return shares.map((share) => {
    const position = (total - 1) * share;
    const [lower, higher] = [Math.floor(position), Math.ceil(position)];
    const [below, above] = [valueAt(lower), valueAt(higher)];
    return below === above ? below : (higher - position) * below + (position - lower) * above;
  });
}

function weightedSql([value, weight]: readonly Operand[], { values }: Shares, emit: AggregateEmitter): string {
  const pair = sqlStruct([`CAST(${value} AS DOUBLE)`, `CAST(${weight} AS BIGINT)`]);
  const list = emit.aggregate('list', [pair], { filter: `(${value} IS NOT NULL AND ${weight} IS NOT NULL)` });
  return emit.js([emit.operand(`list_sort(${list})`, WEIGHTED)], DOUBLES, (sorted) =>
    weightedPercentiles(sorted, values),
  );
}

function interpolated(value: Typed, shares: Shares, descending = false): Aggregate {
  return percentilesOf([value], interpolatedType(value), shares, ([x], emit) =>
    interpolatedSql(x, shares, descending, emit),
  );
}

function ranked(value: Typed, shares: Shares, descending: boolean): Aggregate {
  return percentilesOf([value], interpolatedType(value), shares, ([x], emit) =>
    rankedSql(x, shares.values, descending, emit),
  );
}

function inverseDistribution(name: string, doc: string, build: typeof ranked): Definition {
  return aggregate({
    name,
    doc,
    withinGroup: true,
    args: { percentage: ANY },
    resolve: ([percentage], call) => {
      const { value, descending } = soleKey(call);
      const result = build(call.coerce(value, QUANTITY), sharesOf(percentage, call), descending);
      const text = `${call.text([percentage])} WITHIN GROUP (ORDER BY ${value.text}${descending ? ' DESC' : ''})`;
      return { ...result, text, variant: `${result.variant} ${descending}` };
    },
  });
}

export const percentiles: readonly Definition[] = [
  aggregate({
    name: 'percentile',
    doc: 'The value below which this share of the values lies, interpolated between neighbours.',
    args: { col: QUANTITY, percentage: ANY, frequency: optional(INTEGRAL, constant(1n, BIGINT)) },
    resolve: ([value, percentage, frequency], call) => {
      const shares = sharesOf(percentage, call);
      if (frequency.kind === 'constant' && Number(frequency.value) === 1) return interpolated(value, shares);
      return percentilesOf([value, frequency], interpolatedType(value), shares, (both, emit) =>
        weightedSql(both, shares, emit),
      );
    },
  }),
  aggregate({
    name: 'median',
    doc: 'The middle value, or the mean of the two in the middle.',
    args: { col: QUANTITY },
    resolve: ([value]) => interpolated(value, { values: [0.5], several: false }),
  }),
  inverseDistribution('percentile_cont', 'The interpolated percentile of the WITHIN GROUP key.', interpolated),
  inverseDistribution(
    'percentile_disc',
    'The first value of the WITHIN GROUP key that reaches the percentile.',
    ranked,
  ),
  aggregate({
    name: 'percentile_approx',
    aliases: ['approx_percentile'],
    doc: 'A value whose rank is within 1 / `accuracy` of the percentile.',
    args: { col: ON_A_SCALE, percentage: ANY, accuracy: optional(INTEGRAL, constant(10000, INT)) },
    resolve: ([value, percentage, accuracy], call) => {
      const steps = Number(requiredConstant(accuracy, call));
      if (steps <= 0 || steps >= 2 ** 31)
        throw call.mismatch('VALUE_OUT_OF_RANGE', 'the accuracy must be a positive INT');
      const shares = sharesOf(percentage, call);
      // Within the allowed error of either end, Spark gives that end.
      const values = shares.values.map((share) => (share <= 1 / steps ? 0 : share >= 1 - 1 / steps ? 1 : share));
      return percentilesOf([value], value.type, { ...shares, values }, ([x], emit) =>
        rankedSql(x, values, false, emit),
      );
    },
  }),
];
