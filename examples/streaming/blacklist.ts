// Drops the clicks of banned users. Each line is "time user".
//   nc -lk 127.0.0.1 9999
//   faisca submit examples/streaming/blacklist.ts 127.0.0.1 9999
import { SparkSession } from 'faisca';
import { Seconds, StreamingContext } from 'faisca/streaming';

const [host, port] = process.argv.slice(2);
const { sparkContext: sc } = await SparkSession.builder.appName('blacklist').getOrCreate();
const ssc = new StreamingContext(sc, Seconds(1));

const blacklist = sc.parallelize(['mallory', 'trudy']).map((user) => [user, true]);

ssc
  .socketTextStream(host, Number(port))
  .map((click) => [click.split(' ')[1], click])
  .transform((clicks) =>
    clicks
      .leftOuterJoin(blacklist)
      .filter(([, [, isBanned]]) => !isBanned)
      .map(([, [click]]) => click),
  )
  .print();

await ssc.start();
await ssc.awaitTermination();
