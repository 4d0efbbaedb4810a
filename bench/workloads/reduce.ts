import { startFaisca } from '../harness/faisca.ts';
import { workload } from '../harness/workload.ts';

export default workload({
  summary: 'reduceByKey of 20 million pairs of numbers into a million keys',
  prepare: async ({ scale }) => ({ records: Math.round(20e6 * scale) }),
  contestants: {
    async faisca({ records }) {
      const sc = (await startFaisca()).sparkContext;
      const run = (): Promise<number> =>
        sc
          .range(0, records, 1, 4)
          .map((i) => [(i * 7919) % 1000003, i * 0.5])
          .reduceByKey((a, b) => a + b)
          .count();
      return [{ name: 'count', run }];
    },
  },
  pyspark: 'reduce_by_key.py',
  scala: 'Reduce.scala',
});
