// Running totals that outlast the process. Kill it, change its code if you like, and start it again.
//   faisca submit examples/streaming/recoverable.ts 127.0.0.1 9999 ./checkpoint
import { SparkSession } from 'faisca';
import { Seconds, StreamingContext } from 'faisca/streaming';

const [host, port, checkpoint] = process.argv.slice(2);
const { sparkContext: sc } = await SparkSession.builder.appName('recoverable word count').getOrCreate();

const ssc = await StreamingContext.getOrCreate(checkpoint, () => {
  const context = new StreamingContext(sc, Seconds(1));
  const blacklist = sc.broadcast(new Set(['a', 'the']));
  const dropped = sc.accumulator(0);
  context
    .socketTextStream(host, Number(port))
    .flatMap((line) => line.split(' '))
    .filter((word) => {
      if (!blacklist.value.has(word)) return true;
      dropped.add(1);
      return false;
    })
    .map((word) => [word, 1])
    .updateStateByKey((counts, total = 0) => counts.reduce((a, b) => a + b, total))
    .setName('totals')
    .foreachRDD(async (totals) => {
      const top = await totals.takeOrdered(10, ([word, total]) => [-total, word]);
      console.log(`${JSON.stringify(top)}, and ${dropped.value} dropped since this start`);
    });
  return context;
});

await ssc.start();
await ssc.awaitTermination();
