/** Moments, correlation and linear regression. */
import { BIGINT, DOUBLE } from '../../core/types.ts';
import { NUMERIC } from '../coercion/type-class.ts';
import { type Aggregate, aggregate, type Definition } from '../definition.ts';
import type { AggregateEmitter, Operand } from '../sql/emitter.ts';
import type { AggregateSql } from '../typed.ts';
import { average } from './sums.ts';

const NAN = "CAST('nan' AS DOUBLE)";

function ofOne(name: string, aliases: string[], doc: string, sql?: AggregateSql): Definition {
  return aggregate({
    name,
    aliases,
    doc,
    args: { col: DOUBLE },
    returns: DOUBLE,
    sql: sql ?? ((values, emit) => emit.aggregate(name, values)),
  });
}

/** DuckDB gives 0 for the spread of a single value, even NaN or infinity. `sample` is any one of the values. */
function orNaN(spread: string, sample: string): string {
  return `(${spread} + (${sample} - ${sample}))`;
}

function populationSql(native: string): AggregateSql {
  return (values, emit) => orNaN(emit.aggregate(native, values), emit.aggregate('max', values, { distinct: false }));
}

/** A measure of shape. DuckDB's fail on NaN and infinity, so they see only the finite values. */
function shapeSql(native: string, adjust: (measure: string, count: string) => string): AggregateSql {
  return ([value], emit) => {
    const variance = populationSql('var_pop')([value], emit);
    const measure = emit.aggregate(native, [value], { filter: `(abs(${value}) < 1e75)` });
    const adjusted = adjust(measure, emit.aggregate('count', [value]));
    return `(CASE WHEN NOT isfinite(${variance}) THEN ${NAN} WHEN ${variance} > 0 THEN ${adjusted} END)`;
  };
}

/** DuckDB gives the sample's skewness, and Spark the population's. */
const skewnessSql = shapeSql(
  'skewness',
  (sample, n) => `CASE WHEN ${n} = 2 THEN 0 ELSE ${sample} * (${n} - 2) / sqrt(${n} * (${n} - 1e0)) END`,
);

/** The statistics of the rows where both values are there, by DuckDB's name without its `regr_`. */
type Pairs = (statistic: 'count' | 'avgx' | 'avgy' | 'sxx' | 'syy' | 'sxy') => string;

function pairs(values: readonly Operand[], emit: AggregateEmitter): Pairs {
  const native: Pairs = (statistic) => emit.aggregate(`regr_${statistic}`, values);
  return (statistic) => {
    if (statistic === 'sxx') return orNaN(native(statistic), native('avgx'));
    return statistic === 'syy' ? orNaN(native(statistic), native('avgy')) : native(statistic);
  };
}

function ofPairs(name: string, doc: string, sql: (of: Pairs, emit: AggregateEmitter) => string): Definition {
  const args: Definition['args'] = name.startsWith('regr_') ? { y: DOUBLE, x: DOUBLE } : { col1: DOUBLE, col2: DOUBLE };
  return aggregate({ name, doc, args, returns: DOUBLE, sql: (values, emit) => sql(pairs(values, emit), emit) });
}

function correlationSql(of: Pairs, emit: AggregateEmitter): string {
  const spread = emit.operand(`sqrt(${of('sxx')} * ${of('syy')})`, DOUBLE);
  return `(CASE WHEN ${of('count')} > 1 THEN ${emit.call('/', emit.operand(of('sxy'), DOUBLE), spread)} END)`;
}

function slopeSql(of: Pairs): string {
  return `(${of('sxy')} / nullif(${of('sxx')}, 0))`;
}

function determinationSql(of: Pairs): string {
  const correlation = `${of('sxy')} / sqrt(${of('sxx')} * ${of('syy')})`;
  return `(CASE WHEN ${of('sxx')} = 0 THEN NULL WHEN ${of('syy')} = 0 THEN 1 ELSE pow(${correlation}, 2) END)`;
}

function meanOfPairs(name: string, side: 0 | 1, doc: string): Definition {
  return aggregate({
    name,
    doc,
    args: { y: NUMERIC, x: NUMERIC },
    resolve: (args, call): Aggregate => {
      const paired = call.fn('when', call.fn('isnotnull', args[1 - side]), args[side]);
      return average(paired, call);
    },
  });
}

export const statistics: readonly Definition[] = [
  ofOne('stddev_samp', ['stddev', 'std'], 'The standard deviation of a sample.'),
  ofOne('stddev_pop', [], 'The standard deviation of a whole population.', populationSql('stddev_pop')),
  ofOne('var_samp', ['variance'], 'The variance of a sample.'),
  ofOne('var_pop', [], 'The variance of a whole population.', populationSql('var_pop')),
  ofOne('skewness', [], 'How lopsided the distribution of the values is.', skewnessSql),
  ofOne(
    'kurtosis',
    [],
    'How much heavier the tails are than those of a normal distribution.',
    shapeSql('kurtosis_pop', (measure) => measure),
  ),
  ofOne('product', [], 'The product of the values.'),
  ofPairs('covar_pop', 'The covariance of a whole population.', (of) => `(${of('sxy')} / ${of('count')})`),
  ofPairs('covar_samp', 'The covariance of a sample.', (of) => `(${of('sxy')} / nullif(${of('count')} - 1e0, 0))`),
  ofPairs('corr', "Pearson's correlation coefficient.", correlationSql),
  ofPairs('regr_slope', 'The slope of the least-squares line.', slopeSql),
  ofPairs(
    'regr_intercept',
    'Where the least-squares line meets the y axis.',
    (of) => `(${of('avgy')} - ${slopeSql(of)} * ${of('avgx')})`,
  ),
  ofPairs('regr_r2', 'The share of the variance of y that the least-squares line explains.', determinationSql),
  ofPairs('regr_sxx', 'The sum of the squared deviations of x, over the rows that have both values.', (of) =>
    of('sxx'),
  ),
  ofPairs('regr_syy', 'The sum of the squared deviations of y, over the rows that have both values.', (of) =>
    of('syy'),
  ),
  ofPairs('regr_sxy', 'The sum of the products of the deviations of x and y.', (of) => of('sxy')),
  meanOfPairs('regr_avgx', 1, 'The mean of x, over the rows that have both values.'),
  meanOfPairs('regr_avgy', 0, 'The mean of y, over the rows that have both values.'),
  aggregate({
    name: 'regr_count',
    doc: 'The number of rows that have both values.',
    args: { y: NUMERIC, x: NUMERIC },
    returns: BIGINT,
    nullable: false,
    sql: (values, emit) => `CAST(${pairs(values, emit)('count')} AS BIGINT)`,
  }),
];
