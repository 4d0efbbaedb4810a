import { RDD } from '../../api/rdd/rdd.ts';
import type { SparkContext } from '../../api/rdd/spark-context.ts';
import { pack, unpack } from '../packed.ts';
import type { Input, Reader } from './input.ts';
import { ReceivedLog, recordsIn } from './received-log.ts';

export type QueueItem<T> = RDD<T> | readonly T[];

type Dequeue = () => RDD<unknown> | undefined;

function plainReader(dequeue: Dequeue): Reader<number> {
  let rdd: RDD<unknown> | undefined;
  return {
    async next(start = 0) {
      rdd = dequeue();
      return rdd && start + 1;
    },
    read: async () => ({ rdd: rdd! }),
  };
}

/** A checkpoint holds no lineage, so the records themselves are logged. */
function loggingReader(sc: SparkContext, dequeue: Dequeue, log: ReceivedLog): Reader<number> {
  return {
    async next(start = 0) {
      const rdd = log.last === start && dequeue();
      if (rdd) await log.append(await pack(rdd));
      return log.last;
    },
    async read(start = 0, end) {
      const packed = log.take(start, end);
      return { rdd: unpack(sc, packed), records: recordsIn(packed) };
    },
    release: (end) => log.release(end),
  };
}

export function queueInput<T>(queue: QueueItem<T>[], oneAtATime: boolean, fallback?: QueueItem<T>): Input<number> {
  return {
    shape: 'queueStream',
    async open(context) {
      const { sc } = context;
      const rddOf = (item: QueueItem<T>): RDD<unknown> =>
        item instanceof RDD ? item : sc.parallelize(item as never[]);
      const dequeue: Dequeue = () => {
        const rdds = queue.splice(0, oneAtATime ? 1 : queue.length).map(rddOf);
        return rdds.length > 1 ? sc.union(rdds) : (rdds[0] ?? (fallback && rddOf(fallback)));
      };
      return context.checkpoint ? loggingReader(sc, dequeue, await ReceivedLog.open(context)) : plainReader(dequeue);
    },
  };
}
