import type { Slots } from '../blocks.ts';
import { type Blocks, type Topology, zipBlocks } from '../topology.ts';

/** How many edges start (`Out`), end (`In`) or do either at each vertex. One with none is absent, and has 0. */
export function degreeSlots(topology: Topology, direction: 'In' | 'Out' | 'Either'): Blocks<Slots<number>> {
  const counted = zipBlocks([topology.edges], ({ ids, src, dst }) => {
    const values = new Float64Array(ids.length);
    const present = new Uint8Array(ids.length);
    for (const ends of { In: [dst], Out: [src], Either: [src, dst] }[direction]) {
      for (let edge = 0; edge < ends.length; edge++) values[ends[edge]]++;
    }
    for (let i = 0; i < values.length; i++) present[i] = values[i] > 0 ? 1 : 0;
    return { values, present };
  });
  return topology.deliver<number>(counted, (a, b) => a + b);
}
