import { type Column, type DataFrame, functions as F } from 'faisca';
import { tpch } from '../data/tpch.ts';
import { frameStep, startFaisca } from '../harness/faisca.ts';
import { duckDbQueries } from '../harness/query-sets.ts';
import { workload } from '../harness/workload.ts';

const { col } = F;

const day = (text: string): Column => F.lit(text).cast('date');
const during = (name: string, from: string, until: string): Column =>
  col(name)
    .geq(day(from))
    .and(col(name).lt(day(until)));
const equal = (left: string, right: string): Column => col(left).equalTo(col(right));
const discounted = (): Column => col('l_extendedprice').multiply(F.lit(1).minus(col('l_discount')));
const revenue = (): Column => F.sum(discounted()).alias('revenue');
const countOf = (test: Column): Column => F.sum(F.when(test, 1).otherwise(0));

/** The peers run the SQL of these names, so the constants are those of the SQLBench-H queries. */
const FRAMES: Record<string, (table: (name: string) => DataFrame) => DataFrame> = {
  q01: (table) =>
    table('lineitem')
      .where(col('l_shipdate').leq(F.date_sub(day('1998-12-01'), 68)))
      .groupBy('l_returnflag', 'l_linestatus')
      .agg(
        F.sum('l_quantity').alias('sum_qty'),
        F.sum('l_extendedprice').alias('sum_base_price'),
        F.sum(discounted()).alias('sum_disc_price'),
        F.sum(discounted().multiply(F.lit(1).plus(col('l_tax')))).alias('sum_charge'),
        F.avg('l_quantity').alias('avg_qty'),
        F.avg('l_extendedprice').alias('avg_price'),
        F.avg('l_discount').alias('avg_disc'),
        F.count('*').alias('count_order'),
      )
      .orderBy('l_returnflag', 'l_linestatus'),
  q03: (table) =>
    table('customer')
      .where(col('c_mktsegment').equalTo('BUILDING'))
      .join(table('orders').where(col('o_orderdate').lt(day('1995-03-15'))), equal('c_custkey', 'o_custkey'))
      .join(table('lineitem').where(col('l_shipdate').gt(day('1995-03-15'))), equal('l_orderkey', 'o_orderkey'))
      .groupBy('l_orderkey', 'o_orderdate', 'o_shippriority')
      .agg(revenue())
      .select('l_orderkey', 'revenue', 'o_orderdate', 'o_shippriority')
      .orderBy(col('revenue').desc(), 'o_orderdate')
      .limit(10),
  q05: (table) =>
    table('customer')
      .join(table('orders'), equal('c_custkey', 'o_custkey'))
      .join(table('lineitem'), equal('l_orderkey', 'o_orderkey'))
      .join(table('supplier'), equal('l_suppkey', 's_suppkey').and(equal('c_nationkey', 's_nationkey')))
      .join(table('nation'), equal('s_nationkey', 'n_nationkey'))
      .join(table('region'), equal('n_regionkey', 'r_regionkey'))
      .where(
        col('r_name')
          .equalTo('AFRICA')
          .and(during('o_orderdate', '1994-01-01', '1995-01-01')),
      )
      .groupBy('n_name')
      .agg(revenue())
      .orderBy(col('revenue').desc()),
  q06: (table) =>
    table('lineitem')
      .where(during('l_shipdate', '1994-01-01', '1995-01-01'))
      .where(col('l_discount').between(F.expr('0.03'), F.expr('0.05')).and(col('l_quantity').lt(24)))
      .agg(F.sum(col('l_extendedprice').multiply(col('l_discount'))).alias('revenue')),
  q10: (table) =>
    table('customer')
      .join(table('orders').where(during('o_orderdate', '1993-07-01', '1993-10-01')), equal('c_custkey', 'o_custkey'))
      .join(table('lineitem').where(col('l_returnflag').equalTo('R')), equal('l_orderkey', 'o_orderkey'))
      .join(table('nation'), equal('c_nationkey', 'n_nationkey'))
      .groupBy('c_custkey', 'c_name', 'c_acctbal', 'c_phone', 'n_name', 'c_address', 'c_comment')
      .agg(revenue())
      .select('c_custkey', 'c_name', 'revenue', 'c_acctbal', 'n_name', 'c_address', 'c_phone', 'c_comment')
      .orderBy(col('revenue').desc())
      .limit(20),
  q12: (table) => {
    const urgent = col('o_orderpriority').isin('1-URGENT', '2-HIGH');
    return table('orders')
      .join(table('lineitem'), equal('o_orderkey', 'l_orderkey'))
      .where(
        col('l_shipmode')
          .isin('FOB', 'SHIP')
          .and(during('l_receiptdate', '1995-01-01', '1996-01-01')),
      )
      .where(
        col('l_commitdate')
          .lt(col('l_receiptdate'))
          .and(col('l_shipdate').lt(col('l_commitdate'))),
      )
      .groupBy('l_shipmode')
      .agg(countOf(urgent).alias('high_line_count'), countOf(urgent.not()).alias('low_line_count'))
      .orderBy('l_shipmode');
  },
};

export default workload({
  summary: 'six queries derived from TPC-H, in the DataFrame API, against their SQL on the peers',
  prepare: (options) => tpch(options, Object.keys(FRAMES)),
  contestants: {
    async faisca({ tables }) {
      const spark = await startFaisca(tables);
      return Object.entries(FRAMES).map(([name, build]) => frameStep(name, () => build((table) => spark.table(table))));
    },
    duckdb: duckDbQueries,
  },
  pyspark: 'queries.py',
});
