// Counts the words of each batch with SQL.
//   faisca submit examples/streaming/sql.ts 127.0.0.1 9999
import { SparkSession } from 'faisca';
import { Seconds, StreamingContext } from 'faisca/streaming';

const [host, port] = process.argv.slice(2);
const spark = await SparkSession.builder.appName('word counts by SQL').getOrCreate();
const ssc = new StreamingContext(spark.sparkContext, Seconds(2));

ssc
  .socketTextStream(host, Number(port))
  .flatMap((line) => line.split(' '))
  .foreachRDD(async (words, time) => {
    await words.toDF('word string').createOrReplaceTempView('words');
    console.log(time);
    await spark.sql('SELECT word, count(*) AS total FROM words GROUP BY word ORDER BY total DESC, word').show();
  });

await ssc.start();
await ssc.awaitTermination();
