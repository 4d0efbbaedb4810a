import type { SparkContext } from '../api/rdd/spark-context.ts';
import { SparkError } from '../core/errors.ts';
import type { VertexId } from './blocks.ts';
import { Graph } from './graph.ts';

export interface EdgeListOptions {
  /** Makes each edge point from the lower id to the higher. */
  readonly canonicalOrientation?: boolean;
  readonly numEdgePartitions?: number;
}

export const GraphLoader = {
  /**
   * Reads lines of two vertex ids, apart from blank ones and those that start with `#`. All attributes are 1.
   *
   * @example
   * const graph = GraphLoader.edgeListFile(sc, 'followers.txt');
   */
  edgeListFile(
    sc: SparkContext,
    path: string,
    { canonicalOrientation, numEdgePartitions }: EdgeListOptions = {},
  ): Graph<number, number> {
    const edges = sc
      .textFile(path, { minPartitions: numEdgePartitions })
      .filter((line) => !/^\s*(#|$)/.test(line))
      .map((line): [VertexId, VertexId] => {
        const ids = /^\s*(-?\d+)\s+(-?\d+)(\s|$)/.exec(line);
        if (!ids)
          throw new SparkError(
            'MALFORMED_RECORD_IN_PARSING',
            `The line '${line.slice(0, 80)}' of ${path} is not two vertex ids with space between.`,
          );
        const [src, dst] = [Number(ids[1]), Number(ids[2])];
        return canonicalOrientation && src > dst ? [dst, src] : [src, dst];
      });
    return Graph.fromEdgeTuples(edges, 1);
  },
};
