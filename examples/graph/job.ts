// Who matters most in a small network of followers, and who is cut off from the rest?
import { SparkSession } from 'faisca';
import { Graph } from 'faisca/graph';

const spark = await SparkSession.builder.appName('followers').getOrCreate();
const sc = spark.sparkContext;

const accounts = sc.parallelize(['news', 'weather', 'sport', 'chess', 'go', 'poems'].map((name, id) => [id, name]));
const follows = sc.parallelize([
  [1, 0],
  [2, 0],
  [0, 1],
  [5, 0],
  [2, 1],
  [3, 4],
  [4, 3],
]);
const graph = Graph.fromEdgeTuples(follows, null);

const ranks = (await graph.pageRank(0.001)).vertices;
const circles = (await graph.connectedComponents()).vertices;

await accounts
  .join(ranks)
  .join(circles)
  .map(([, [[account, rank], circle]]) => ({ account, rank, circle }))
  .toDF()
  .selectExpr('account', 'round(rank, 2) AS rank', 'circle')
  .orderBy('circle', 'account')
  .show();

await spark.stop();
