/** `describe`, `summary` and the methods of `df.stat`. */
import { SparkError } from '../../../core/errors.ts';
import { isNumeric } from '../../../core/type-traits.ts';
import { BIGINT, DOUBLE, quoteName, STRING, type StructField } from '../../../core/types.ts';
import { alias, call, column, literal, sortOrder } from '../../../plan/build.ts';
import type { Expression, Literal } from '../../../plan/expression.ts';
import type { Plan } from '../../../plan/plan.ts';
import { named } from '../column.ts';
import { pivotValues } from './grouping.ts';
import { fillMissing } from './missing-values.ts';
import { aggregate, byPosition, cast, fieldsOf, filter, int, limit, type Probe, project, text } from './probe.ts';

const DESCRIPTION = ['count', 'mean', 'stddev', 'min', 'max'];
const SUMMARY = ['count', 'mean', 'stddev', 'min', '25%', '50%', '75%', 'max'];
const MOST_ACCURATE = 2 ** 31 - 1;

function double(value: number): Literal {
  return literal(value, DOUBLE);
}

function statistic(name: string, value: Expression, { dataType }: StructField): Expression {
  const number = dataType.kind === 'string' ? cast(value, DOUBLE, 'try') : value;
  const key = name.toLowerCase();
  if (['count', 'approx_count_distinct', 'min', 'max'].includes(key)) return call(key, value);
  if (key === 'count_distinct') return { ...call('count', value), distinct: true };
  if (key === 'mean' || key === 'stddev') return call(key, number);
  const share = /^\d*\.?\d+%$/.test(key) ? Number.parseFloat(key) / 100 : Number.NaN;
  if (share <= 1) return call('percentile_approx', number, double(share));
  const known = 'count, count_distinct, approx_count_distinct, mean, stddev, min, max, or a percentile from 0% to 100%';
  throw new SparkError('UNRECOGNIZED_STATISTIC', `The statistic '${name}' is unknown. Use ${known}.`);
}

/** One row for each statistic, of every numeric and string column, all as text and from one pass. */
export async function summary(probe: Probe, input: Plan, chosen: readonly string[]): Promise<Plan> {
  const statistics = chosen.length > 0 ? chosen : SUMMARY;
  const { plan, fields, columns } = await byPosition(probe, input);
  const described = [...fields.keys()].filter(
    (at) => isNumeric(fields[at].dataType) || fields[at].dataType.kind === 'string',
  );
  const cells = statistics.flatMap((name, row) =>
    described.map((at) => alias(cast(statistic(name, columns[at], fields[at]), STRING), `_${row}_${at}`)),
  );
  const rows = statistics.map((name, row) =>
    call('struct', alias(text(name), 'summary'), ...described.map((at) => alias(column(`_${row}_${at}`), `_${at}`))),
  );
  const table = project(cells.length > 0 ? aggregate(plan, [], cells) : { kind: 'oneRow' }, [
    call('inline', call('array', ...rows)),
  ]);
  return { kind: 'nameColumns', input: table, names: ['summary', ...described.map((at) => fields[at].name)] };
}

export function describe(probe: Probe, input: Plan, names: readonly string[]): Promise<Plan> {
  return summary(
    probe,
    names.length > 0
      ? project(
          input,
          names.map((name) => named(name)),
        )
      : input,
    DESCRIPTION,
  );
}

async function asDoubles(probe: Probe, input: Plan, names: readonly string[]): Promise<Expression[]> {
  const columns = names.map((name) => named(name));
  const other = (await fieldsOf(probe, input, columns)).find((field) => !isNumeric(field.dataType));
  if (!other) return columns.map((each) => cast(each, DOUBLE));
  const message = `This statistic takes numeric columns, and ${quoteName(other.name)} is ${other.dataType.sql()}.`;
  throw new SparkError('DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE', message);
}

/** One double. Unlike the aggregate functions, `stat.corr` and `stat.cov` read a null as 0. */
export async function association(
  probe: Probe,
  input: Plan,
  measure: 'corr' | 'cov',
  names: readonly [string, string],
): Promise<Plan> {
  const pair = (await asDoubles(probe, input, names)).map((value) => call('coalesce', value, double(0)));
  const [name, undefinedAs] = measure === 'corr' ? ['corr', Number.NaN] : ['covar_samp', 0];
  return aggregate(input, [], [alias(call('coalesce', call(name, ...pair), double(undefinedAs)), measure)]);
}

/** One row with an array of quantiles for each column, or null where it has only nulls and NaNs. */
export async function quantiles(
  probe: Probe,
  input: Plan,
  names: readonly string[],
  probabilities: readonly number[],
  relativeError: number,
): Promise<Plan> {
  const accuracy = int(Math.min(MOST_ACCURATE, Math.ceil(1 / relativeError)));
  const wanted = call('array', ...probabilities.map(double));
  const of = (value: Expression): Expression =>
    call('percentile_approx', call('nanvl', value, literal(null, DOUBLE)), wanted, accuracy);
  return aggregate(input, [], (await asDoubles(probe, input, names)).map(of));
}

export async function crosstab(probe: Probe, input: Plan, rowName: string, columnName: string): Promise<Plan> {
  const label = (name: string): Expression => call('coalesce', cast(named(name), STRING), text('null'));
  const labels = project(input, [
    alias(label(rowName), 'row'),
    alias(call('replace', label(columnName), text('`'), text('')), 'heading'),
  ]);
  const heading = column('heading');
  const values = await pivotValues(probe, labels, heading);
  const groupBy = [alias(column('row'), `${rowName}_${columnName}`)];
  const counts: Plan = {
    kind: 'pivot',
    input: labels,
    groupBy,
    column: heading,
    values,
    aggregates: [call('count', int(1))],
  };
  return fillMissing(probe, counts, literal(0n, BIGINT));
}

/** The `1 / support` commonest values of each column, among which is every value with at least that share. */
export function frequentItems(input: Plan, names: readonly string[], support: number): Plan {
  const itemsOf = (name: string): Plan => {
    const counts = aggregate(
      project(input, [alias(named(name), 'item')]),
      [column('item')],
      [alias(call('count', int(1)), 'n')],
    );
    const top = limit(
      { kind: 'sort', input: counts, order: [sortOrder(column('n'), true)], global: true },
      Math.floor(1 / support),
    );
    // The struct keeps a null item, which collect_list would drop.
    const items: Expression = {
      kind: 'extract',
      child: call('collect_list', call('struct', column('item'))),
      key: text('item'),
    };
    return aggregate(top, [], [alias(items, `${name}_freqItems`)]);
  };
  return names.map(itemsOf).reduce((left, right) => ({ kind: 'join', left, right, type: 'cross' }));
}

export function stratifiedSample(
  input: Plan,
  stratum: Expression,
  fractions: readonly (readonly [Literal, number])[],
  seed: bigint,
): Plan {
  const branches = fractions.flatMap(([value, fraction]) => [call('<=>', stratum, value), double(fraction)]);
  const share = branches.length > 0 ? call('when', ...branches, double(0)) : double(0);
  return filter(input, call('<', call('rand', literal(seed, BIGINT)), share));
}
