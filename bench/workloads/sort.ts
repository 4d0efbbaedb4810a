import { startFaisca } from '../harness/faisca.ts';
import { workload } from '../harness/workload.ts';

export default workload({
  summary: 'sortByKey of 5 million pairs with string keys, and a walk that counts those in order',
  prepare: async ({ scale }) => ({ records: Math.round(5e6 * scale) }),
  contestants: {
    async faisca({ records }) {
      const sc = (await startFaisca()).sparkContext;
      const run = (): Promise<number> =>
        sc
          .range(0, records, 1, 4)
          .map((i) => [String(1e9 + ((i * 7919) % 999999937)), i])
          .sortByKey()
          .mapPartitions((pairs) => {
            let previous = '';
            let inOrder = 0;
            for (const [key] of pairs) {
              if (previous <= key) inOrder++;
              previous = key;
            }
            return [inOrder];
          })
          .sum();
      return [{ name: 'walk', run }];
    },
  },
  pyspark: 'sort_by_key.py',
  scala: 'Sort.scala',
});
