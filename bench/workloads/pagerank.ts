import { graphSize, onRandomGraph } from '../data/graph.ts';
import { workload } from '../harness/workload.ts';

export default workload({
  summary: 'build a graph of 500,000 vertices and 5 million edges, staticPageRank(10), count the ranks above 1',
  prepare: graphSize,
  contestants: {
    faisca: onRandomGraph(async (graph) =>
      (await graph.staticPageRank(10)).vertices.filter(([, rank]) => rank > 1).count(),
    ),
  },
  scala: 'Ranks.scala',
});
