/** `spark.read.format('kafka')` and `df.write.format('kafka')`. */
import { SparkError } from '../../core/errors.ts';
import type { Connector } from '../../engine/connector.ts';
import { SourceOptions } from '../../engine/options.ts';
import { Brokers } from './brokers.ts';
import { badOptions, clientOptions, loadLibrary, TASKS } from './client.ts';
import { cut, EARLIEST, LATEST, rangesOf, sizeOf } from './offsets.ts';
import { type Bound, boundOf, describe, positiveOption, schemaOf } from './read-options.ts';
import type { Split } from './tasks.entry.ts';
import { columnsToWrite } from './writer.ts';

function refuse(bound: Bound, value: number, word: string): Bound {
  const values = typeof bound.at === 'number' ? [bound.at] : [...bound.at.values()];
  if (values.includes(value)) throw badOptions(`The option ${bound.option} of a batch read cannot be ${word}.`);
  return bound;
}

async function splitsOf(options: SourceOptions, starting: Bound, ending: Bound): Promise<Split[]> {
  const brokers = await Brokers.open(options);
  try {
    const keys = await brokers.partitions();
    const [start, wanted] = [await brokers.resolve(starting, keys), await brokers.resolve(ending, keys)];
    const latest = await brokers.offsetsAt(keys, LATEST);
    for (const key of keys) {
      if (start.get(key)! > wanted.get(key)!) throw badOptions(`The read of ${key} would end before it starts.`);
      if (wanted.get(key)! <= latest.get(key)!) continue;
      brokers.dataLoss('COULD_NOT_READ_OFFSET_RANGE', `The offsets of ${key} from ${latest.get(key)} on do not exist.`);
    }
    const ranges = rangesOf(start, new Map(keys.map((key) => [key, Math.min(wanted.get(key)!, latest.get(key)!)])));
    const share = Math.ceil(sizeOf(ranges) / (positiveOption(options, 'minPartitions') ?? 1));
    const most = Math.min(share, positiveOption(options, 'maxRecordsPerPartition') ?? Infinity);
    return ranges.flatMap((range) => cut(range, most)).map((range) => ({ options: options.values, range }));
  } finally {
    await brokers.close();
  }
}

export const kafka: Connector = {
  async open(read) {
    const schema = schemaOf(read);
    const options = new SourceOptions(read.options);
    const starting = refuse(boundOf(options, 'starting', EARLIEST), LATEST, 'latest');
    const ending = refuse(boundOf(options, 'ending', LATEST), EARLIEST, 'earliest');
    return { schema, description: describe(options), tasks: TASKS, splits: () => splitsOf(options, starting, ending) };
  },

  async write({ mode, options: values }, schema) {
    if (mode !== 'append' && mode !== 'error') {
      throw new SparkError(
        'UNSUPPORTED_DATA_SOURCE_SAVE_MODE',
        `Kafka can only be appended to, and the mode is ${mode}.`,
      );
    }
    const options = new SourceOptions(values);
    clientOptions(options);
    columnsToWrite(schema, options);
    await loadLibrary();
    return { tasks: TASKS, job: async () => values, commit: async () => {}, abort: async () => {} };
  },
};
