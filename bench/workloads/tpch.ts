import { tpch } from '../data/tpch.ts';
import { duckDbQueries, faiscaQueries } from '../harness/query-sets.ts';
import { workload } from '../harness/workload.ts';

export default workload({
  summary: '22 queries derived from TPC-H, over Parquet, collected',
  prepare: (options) => tpch(options),
  contestants: { faisca: faiscaQueries, duckdb: duckDbQueries },
  pyspark: 'queries.py',
});
