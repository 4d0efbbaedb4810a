// Ranks the pages of a small web. Run it with `faisca submit examples/page-rank/job.ts [iterations]`.
import { SparkSession } from 'faisca';

const iterations = Number(process.argv[2] ?? 10);
const DAMPING = 0.85;

const spark = await SparkSession.builder.appName('page rank').getOrCreate();

// The links are shuffled once and cached. The ranks share their partitioner, so no join below shuffles.
const links = spark.sparkContext
  .parallelize([
    ['home', 'docs'],
    ['home', 'blog'],
    ['blog', 'home'],
    ['blog', 'docs'],
    ['docs', 'home'],
  ])
  .groupByKey()
  .cache();

let ranks = links.mapValues(() => 1);
for (let iteration = 0; iteration < iterations; iteration++) {
  ranks = links
    .join(ranks)
    .flatMap(([, [targets, rank]]) => targets.map((target) => [target, rank / targets.length]))
    .reduceByKey((a, b) => a + b)
    .mapValues((received) => 1 - DAMPING + DAMPING * received);
}

for (const [page, rank] of await ranks.top(3, ([, rank]) => rank)) console.log(page, rank.toFixed(2));

await spark.stop();
