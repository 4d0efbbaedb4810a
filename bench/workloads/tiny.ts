import { startFaisca } from '../harness/faisca.ts';
import { workload } from '../harness/workload.ts';

export default workload({
  summary: '100 small queries, each with another text, one after another',
  prepare: async () => ({ count: 100 }),
  contestants: {
    async faisca({ count }) {
      const spark = await startFaisca();
      let next = 0;
      const run = async (): Promise<number> => {
        let sum = 0;
        for (const end = next + count; next < end; next++) {
          const [row] = await spark.sql(`select ${next} + count(*) as n from range(100)`).collect();
          sum += row.n as number;
        }
        return sum;
      };
      return [{ name: `${count} queries`, run }];
    },
  },
  pyspark: 'tiny.py',
});
