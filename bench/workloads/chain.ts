import { type DataFrame, functions as F } from 'faisca';
import { frameStep, startFaisca } from '../harness/faisca.ts';
import { workload } from '../harness/workload.ts';

export default workload({
  summary: '500 chained withColumn calls, built and collected',
  prepare: async () => ({ calls: 500 }),
  contestants: {
    async faisca({ calls }) {
      const spark = await startFaisca();
      const chain = (source: (call: number) => string): DataFrame => {
        let frame: DataFrame = spark.range(100).toDF('c0');
        for (let call = 1; call <= calls; call++) frame = frame.withColumn(`c${call}`, F.col(source(call)).plus(call));
        return frame;
      };
      return [
        frameStep('from the first column', () => chain(() => 'c0')),
        frameStep('from the one before', () => chain((call) => `c${call - 1}`)),
      ];
    },
  },
  pyspark: 'chain.py',
});
