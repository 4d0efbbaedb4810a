// Every 10 seconds, the most frequent words of the last 30.
//   faisca submit examples/streaming/window.ts 127.0.0.1 9999
import { SparkSession } from 'faisca';
import { Seconds, StreamingContext } from 'faisca/streaming';

const [host, port] = process.argv.slice(2);
const spark = await SparkSession.builder.appName('windowed word count').getOrCreate();
const ssc = new StreamingContext(spark.sparkContext, Seconds(2));

ssc
  .socketTextStream(host, Number(port))
  .flatMap((line) => line.split(' '))
  .map((word) => [word, 1])
  .reduceByKeyAndWindow((a, b) => a + b, Seconds(30), Seconds(10))
  .transform((counts) => counts.sortBy(([word, count]) => [-count, word]))
  .print();

await ssc.start();
await ssc.awaitTermination();
