import { workload } from '../harness/workload.ts';
import collect from './collect.ts';

export default workload({
  summary: "PySpark's toPandas of a million rows: on our server, on Spark with Arrow and on Sail",
  prepare: collect.prepare,
  pyspark: 'to_pandas.py',
});
