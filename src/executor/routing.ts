/** Chooses the partition of a key. */
import { revive } from '../closure/index.ts';
import { SparkError } from '../core/errors.ts';
import { decodeAll } from './codec/decode.ts';
import { compareKeys } from './keys/compare.ts';
import { hashPartition } from './keys/hash.ts';
import { preview } from './pairs.ts';
import type { ShuffleOutput } from './stage.ts';

export type Route = (key: unknown) => number;

export function rangeRoute(bounds: readonly unknown[], ascending: boolean): Route {
  return (key) => {
    let low = 0;
    let high = bounds.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      const bound = bounds[middle];
      if (typeof key === 'string' && typeof bound === 'string' ? key > bound : compareKeys(key, bound) > 0) {
        low = middle + 1;
      } else high = middle;
    }
    return ascending ? low : bounds.length - low;
  };
}

function checkedRoute(route: Route, partitions: number): Route {
  return (key) => {
    const partition = route(key);
    if (Number.isInteger(partition) && partition >= 0 && partition < partitions) return partition;
    const message = `The partitioner gave ${preview(partition)} for the key ${preview(key)}, and must give an integer from 0 to ${partitions - 1}.`;
    throw new SparkError('INVALID_PARTITION', message);
  };
}

export async function routeOf({ routing, partitions }: ShuffleOutput<Uint8Array>): Promise<Route> {
  if (routing.kind === 'range') return rangeRoute(decodeAll([routing.bounds]), routing.ascending);
  if (routing.kind !== 'custom') return (key) => hashPartition(key, partitions);
  const partitioner = (await revive(routing.code)) as { getPartition: Route };
  return checkedRoute((key) => partitioner.getPartition(key), partitions);
}
