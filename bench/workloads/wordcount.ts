import { zipfText } from '../data/words.ts';
import { startFaisca } from '../harness/faisca.ts';
import { workload } from '../harness/workload.ts';

export default workload({
  summary: 'count the words of a text file with flatMap, map and reduceByKey',
  prepare: async ({ scale }) => ({ path: await zipfText(scale) }),
  contestants: {
    async faisca({ path }) {
      const sc = (await startFaisca()).sparkContext;
      const run = (): Promise<number> =>
        sc
          .textFile(path)
          .flatMap((line) => line.split(' '))
          .map((word) => [word, 1])
          .reduceByKey((a, b) => a + b)
          .count();
      return [{ name: 'count', run }];
    },
  },
  pyspark: 'wordcount.py',
  scala: 'WordCount.scala',
});
