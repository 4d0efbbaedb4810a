// Drops the clicks of blacklisted users in two ways. Run it with `faisca submit examples/blacklist/job.ts`.
import { SparkSession } from 'faisca';

const spark = await SparkSession.builder.appName('blacklist').getOrCreate();
const sc = spark.sparkContext;

const clicks = sc.parallelize([
  { user: 'u1', page: '/home' },
  { user: 'bot7', page: '/prices' },
  { user: 'u2', page: '/docs' },
  { user: 'bot9', page: '/login' },
]);
const blacklist = ['bot7', 'bot9'];

// A join suits a list of any size. A click with no match has null on the right.
const byJoin = clicks
  .keyBy((click) => click.user)
  .leftOuterJoin(sc.parallelize(blacklist).map((user) => [user, true]))
  .filter(([, [, isListed]]) => isListed === null)
  .map(([, [click]]) => click.page);
console.log('By join:', (await byJoin.collect()).sort().join(' '));

// A list that fits in memory can go to each executor once instead.
const banned = sc.broadcast(new Set(blacklist));
const byBroadcast = clicks.filter((click) => !banned.value.has(click.user)).map((click) => click.page);
console.log('By broadcast:', (await byBroadcast.collect()).sort().join(' '));

await spark.stop();
