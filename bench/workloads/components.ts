import { graphSize, onRandomGraph } from '../data/graph.ts';
import { workload } from '../harness/workload.ts';

export default workload({
  summary: 'build the graph of the pagerank workload, connectedComponents, count the vertices of the first',
  prepare: graphSize,
  contestants: {
    faisca: onRandomGraph(async (graph) =>
      (await graph.connectedComponents()).vertices.filter(([, label]) => label === 0).count(),
    ),
  },
  scala: 'Components.scala',
});
