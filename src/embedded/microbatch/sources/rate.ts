/** The sources that count: `rate` by the clock, and `rate-micro-batch` by the batch. */
import { BIGINT, StructType, TIMESTAMP } from '../../../core/types.ts';
import type { SourceRows, StreamSource } from '../../../engine/stream-source.ts';
import type { Read } from '../../../plan/plan.ts';
import { FileOptions } from '../../files/options.ts';
import { selectRelation } from '../step.ts';
import type { SourceFormat } from '../stream-relation.ts';
import { countOption, durationOption, fixedSchema, missingOption } from './options.ts';

const SCHEMA = new StructType().add('timestamp', TIMESTAMP).add('value', BIGINT);
/** A `rate` query that has fallen behind catches up in batches of about this many rows. */
const BATCH_ROWS = 10_000_000;

/** The values from `first` up to `end`. `millis` is SQL over the value, `range`. */
function counted(first: number, end: number, millis: string): SourceRows {
  const select = `SELECT make_timestamp(CAST(${millis} AS BIGINT) * 1000) AS f0, range AS f1 FROM range(${first}, ${end})`;
  return {
    plan: { kind: 'external', schema: SCHEMA, source: selectRelation(SCHEMA, `(${select})`) },
    count: end - first,
  };
}

function rateOptions(read: Read): { rowsPerSecond: number; rampUp: number } {
  const options = new FileOptions(read.options);
  return {
    rowsPerSecond: countOption(options, 'rowsPerSecond', 1) ?? 1,
    rampUp: Math.floor((durationOption(options, 'rampUpTime', 's') ?? 0) / 1000),
  };
}

/** An offset is the whole seconds since the query's first start. */
export const rate: SourceFormat = {
  async schema(read) {
    rateOptions(read);
    return fixedSchema(read, SCHEMA);
  },
  async open(read, { checkpoint }): Promise<StreamSource> {
    const { rowsPerSecond, rampUp } = rateOptions(read);
    const stored = await checkpoint.read<number>('began');
    const began = stored?.value ?? Date.now();
    if (!stored) await checkpoint.write('began', began);
    const elapsed = (): number => Math.floor((Date.now() - began) / 1000);
    const rowsBy = (second: number): number => {
      const ramp = Math.min(second, rampUp);
      return (Math.floor(rowsPerSecond / (rampUp + 1)) * ramp * (ramp + 1)) / 2 + (second - ramp) * rowsPerSecond;
    };
    let last = Number.POSITIVE_INFINITY;
    return {
      description: `RateStreamV2[rowsPerSecond=${rowsPerSecond}, rampUpTimeSeconds=${rampUp}]`,
      async nextOffset(start = 0) {
        const end = Math.min(elapsed(), last, Number(start) + Math.ceil(BATCH_ROWS / rowsPerSecond));
        return end > Number(start) ? end : undefined;
      },
      async read(start = 0, end) {
        const [from, to] = [Number(start), Number(end)];
        const [first, past] = [rowsBy(from), rowsBy(to)];
        const apart = ((to - from) * 1000) / Math.max(past - first, 1);
        return counted(
          first,
          past,
          `${began + from * 1000} + floor((range - ${first}) * CAST(${apart} AS DOUBLE) + 0.5)`,
        );
      },
      async freeze() {
        last = elapsed();
      },
    };
  },
};

type BatchOffset = { readonly offset: number; readonly timestamp: number };

function batchOptions(read: Read): { rowsPerBatch: number; advance: number; initial: BatchOffset } {
  const options = new FileOptions(read.options);
  return {
    rowsPerBatch: countOption(options, 'rowsPerBatch', 1) ?? missingOption(read, 'rowsPerBatch'),
    advance: countOption(options, 'advanceMillisPerBatch', 0) ?? 1000,
    initial: { offset: 0, timestamp: countOption(options, 'startTimestamp', 0) ?? 0 },
  };
}

export const rateMicroBatch: SourceFormat = {
  async schema(read) {
    batchOptions(read);
    return fixedSchema(read, SCHEMA);
  },
  async open(read): Promise<StreamSource> {
    const { rowsPerBatch, advance, initial } = batchOptions(read);
    let last = Number.POSITIVE_INFINITY;
    return {
      description: `RatePerMicroBatchStream[rowsPerBatch=${rowsPerBatch}, advanceMsPerBatch=${advance}]`,
      async nextOffset(start = initial) {
        const { offset, timestamp } = start as BatchOffset;
        return offset < last ? { offset: offset + rowsPerBatch, timestamp: timestamp + advance } : undefined;
      },
      async read(start = initial, end) {
        const { offset, timestamp } = start as BatchOffset;
        return counted(offset, (end as BatchOffset).offset, String(timestamp));
      },
      async freeze(start = initial) {
        last = (start as BatchOffset).offset + rowsPerBatch;
      },
    };
  },
};
