export type { VertexId } from './blocks.ts';
export { Graph, type PageRankOptions, type PregelOptions } from './graph.ts';
export { type EdgeListOptions, GraphLoader } from './graph-loader.ts';
export { type Edge, type EdgeContext, EdgeDirection, type EdgeTriplet } from './messages.ts';
