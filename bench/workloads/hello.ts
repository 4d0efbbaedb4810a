import { functions as F } from 'faisca';
import { frameStep, startFaisca } from '../harness/faisca.ts';
import { workload } from '../harness/workload.ts';

export default workload({
  summary: 'a whole process: start, count 1,000 rows in three groups, exit',
  wholeProcess: true,
  prepare: async () => ({}),
  contestants: {
    async faisca() {
      const spark = await startFaisca();
      return [frameStep('process', () => spark.range(1000).groupBy(F.col('id').mod(3).alias('key')).count())];
    },
  },
  pyspark: 'hello.py',
});
