// Prints the commonest words of a text. Run it with `faisca submit examples/word-count/job.ts [file, folder or glob]`.
import { fileURLToPath } from 'node:url';
import { SparkSession } from 'faisca';

const [path = fileURLToPath(new URL('harbour.txt', import.meta.url))] = process.argv.slice(2);
const spark = await SparkSession.builder.appName('word count').getOrCreate();

const shortest = 4;
const counts = spark.sparkContext
  .textFile(path)
  .flatMap((line) => line.toLowerCase().split(/\P{L}+/u))
  .filter((word) => word.length >= shortest)
  .map((word) => [word, 1])
  .reduceByKey((a, b) => a + b);

for (const [word, count] of await counts.takeOrdered(3, ([word, count]) => [-count, word])) console.log(word, count);

await spark.stop();
