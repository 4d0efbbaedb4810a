import { Milliseconds, StreamingContext } from 'faisca/streaming';
import { zipfText } from '../data/words.ts';
import { startFaisca } from '../harness/faisca.ts';
import { workload } from '../harness/workload.ts';

const BATCHES = 10;
const INTERVAL = 125;

export default workload({
  summary: 'a DStream word count over a sliding window of three batches, with ten batches of text waiting',
  prepare: async ({ scale }) => ({ path: await zipfText(scale / BATCHES), batches: BATCHES }),
  contestants: {
    async faisca({ path, batches }) {
      const sc = (await startFaisca()).sparkContext;
      async function run(): Promise<number> {
        const ssc = new StreamingContext(sc, Milliseconds(INTERVAL));
        const totals: number[] = [];
        ssc
          .queueStream(Array.from({ length: batches }, () => sc.textFile(path)))
          .flatMap((line) => line.split(' '))
          .map((word) => [word, 1])
          .reduceByKeyAndWindow((a, b) => a + b, Milliseconds(3 * INTERVAL), Milliseconds(INTERVAL), 2)
          .foreachRDD(async (counts) => {
            if (totals.push(await counts.values().sum()) === batches) await ssc.stop(false);
          });
        await ssc.start();
        await ssc.awaitTermination();
        return totals.reduce((a, b) => a + b);
      }
      return [{ name: 'count', run }];
    },
  },
  pyspark: 'dstream_window.py',
});
