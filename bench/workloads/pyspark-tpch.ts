import { tpch } from '../data/tpch.ts';
import { workload } from '../harness/workload.ts';

export default workload({
  summary: 'the 22 queries derived from TPC-H, from PySpark: on our server, on Spark and on Sail',
  prepare: (options) => tpch(options),
  pyspark: 'queries.py',
});
