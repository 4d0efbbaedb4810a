/** Brings equal keys together, unless they already are. */
import type { Settings } from '../../core/settings.ts';
import { chosenParallelism } from '../../engine/job-settings.ts';
import type { Code, Routing } from '../../executor/stage.ts';
import { isPlainObject, wrongArgument } from '../dataframe/arguments.ts';
import { keywords, partitionsArgument } from './arguments.ts';
import { Lineage } from './lineage.ts';
import { FunctionPartitioner, HashPartitioner, Partitioner, RangePartitioner, routingOf } from './partitioner.ts';
import type { Partitioning, ShuffleOptions } from './typing.ts';

const LABEL = 'ShuffledRDD';

export function isPartitionedBy({ partitioner }: Lineage, wanted: Partitioner): boolean {
  return partitioner !== undefined && partitioner.numPartitions === wanted.numPartitions && partitioner.equals(wanted);
}

export function shuffled(parent: Lineage, partitioner: Partitioner, combiner?: Code): Lineage {
  const partitions = partitioner.numPartitions;
  const definition = (routing: Routing) =>
    ({ kind: 'shuffle', parent, output: { kind: 'shuffle', partitions, routing, combiner } }) as const;
  if (!(partitioner instanceof RangePartitioner)) {
    return new Lineage(LABEL, partitions, definition(routingOf(partitioner)), { partitioner });
  }
  const lineage = new Lineage(LABEL, partitions, definition({ kind: 'hash' }), { partitioner });
  return lineage.needs(
    async (action) => {
      lineage.definition = definition(await partitioner.routing(action));
    },
    ...(partitioner.source ? [partitioner.source] : []),
  );
}

export function partitioned(lineage: Lineage, partitioner: Partitioner): Lineage {
  return isPartitionedBy(lineage, partitioner) ? lineage : shuffled(lineage, partitioner);
}

export function dealt(parent: Lineage, partitions: number): Lineage {
  const output = { kind: 'shuffle', partitions, routing: { kind: 'roundRobin' } } as const;
  return new Lineage(LABEL, partitions, { kind: 'shuffle', parent, output });
}

export function defaultPartitions(settings: Settings, inputs: readonly Lineage[]): number {
  return chosenParallelism(settings) ?? Math.max(1, ...inputs.map(({ partitions }) => partitions));
}

/** Spark's rule: the largest partitioner among the inputs, unless it has under a tenth of the partitions needed. */
function defaultPartitioner(settings: Settings, inputs: readonly Lineage[]): Partitioner {
  const [largest] = inputs
    .flatMap(({ partitioner }) => partitioner ?? [])
    .sort((a, b) => b.numPartitions - a.numPartitions);
  const count = defaultPartitions(settings, inputs);
  const most = Math.max(...inputs.map(({ partitions }) => partitions));
  const isEnough = largest && (largest.numPartitions * 10 > most || largest.numPartitions >= count);
  return isEnough ? largest : new HashPartitioner(count);
}

export function partitionerFor(
  how: Partitioning | undefined,
  settings: Settings,
  inputs: readonly Lineage[],
): Partitioner {
  if (how === undefined || how === null) return defaultPartitioner(settings, inputs);
  if (typeof how === 'number') return new HashPartitioner(how);
  if (how instanceof Partitioner) {
    partitionsArgument(how.numPartitions);
    return how;
  }
  if (!isPlainObject(how)) throw wrongArgument('NOT_INT', 'numPartitions', 'a number or a Partitioner', how);
  const options = keywords<ShuffleOptions>([how], 'numPartitions', 'partitioner', 'partitionFunc');
  const { numPartitions, partitioner, partitionFunc } = options;
  if (!partitionFunc) return partitionerFor(partitioner ?? numPartitions, settings, inputs);
  return new FunctionPartitioner(numPartitions ?? defaultPartitions(settings, inputs), partitionFunc);
}
