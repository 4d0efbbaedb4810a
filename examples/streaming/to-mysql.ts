// Writes each batch's word counts to MySQL or MariaDB, through one pool for each executor.
//   npm install mysql2
//   MYSQL_URL=mysql://user:password@127.0.0.1/shop faisca submit examples/streaming/to-mysql.ts 127.0.0.1 9999
import { batches, perExecutor, SparkSession } from 'faisca';
import { Seconds, StreamingContext } from 'faisca/streaming';
import mysql from 'mysql2/promise';

const [host, port] = process.argv.slice(2);
const spark = await SparkSession.builder.appName('word counts to MySQL').getOrCreate();
const ssc = new StreamingContext(spark.sparkContext, Seconds(1));

const setup = await mysql.createConnection(process.env.MYSQL_URL!);
await setup.query(`CREATE TABLE IF NOT EXISTS word_counts (
  batch_time BIGINT, word VARCHAR(200) COLLATE utf8mb4_bin, n INT NOT NULL, PRIMARY KEY (batch_time, word))`);
await setup.end();

const pool = perExecutor(
  () => mysql.createPool(process.env.MYSQL_URL!),
  (made) => made.end(),
);

ssc
  .socketTextStream(host, Number(port))
  .flatMap((line) => line.match(/\S{1,200}/g) ?? [])
  .countByValue()
  .foreachRDD((counts, time) =>
    counts.foreachPartition(async (pairs) => {
      for (const some of batches(pairs, 500)) {
        // With the batch's time in the key, a task or a batch that runs twice writes the same rows twice.
        const rows = some.map(([word, count]) => [time.getTime(), word, count]);
        await pool.get().execute(`REPLACE INTO word_counts VALUES ${rows.map(() => '(?, ?, ?)')}`, rows.flat());
      }
    }),
  );

await ssc.start();
await ssc.awaitTermination();
