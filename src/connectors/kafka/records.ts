/** Reads a range of a partition as rows. */
import type { RecordsBatch } from '@platformatic/kafka';
import type { Batch } from '../../core/batch/batch.ts';
import { batchOfDatums } from '../../core/batch/build.ts';
import type { Datum } from '../../core/datum.ts';
import { SparkError } from '../../core/errors.ts';
import type { StructType } from '../../core/types.ts';
import type { Brokers, Fetched } from './brokers.ts';
import { EARLIEST, partitionKey, type Range } from './offsets.ts';
import { ALL_COLUMNS } from './read-options.ts';

const [LOG_APPEND_TIME, TRANSACTIONAL, CONTROL] = [1 << 3, 1 << 4, 1 << 5];
const DEFAULT_PATIENCE_MS = 120_000;

/** A producer's batches are aborted from the first offset that the broker lists up to its next marker. */
function* visibleBatches({ records = [], abortedTransactions }: Fetched): Iterable<RecordsBatch> {
  const ahead = (abortedTransactions ?? []).toSorted((a, b) => Number(b.firstOffset - a.firstOffset));
  const aborting = new Set<bigint>();
  for (const batch of records) {
    const last = batch.firstOffset + BigInt(batch.lastOffsetDelta);
    while (ahead.length > 0 && ahead.at(-1)!.firstOffset <= last) aborting.add(ahead.pop()!.producerId);
    if (batch.attributes & CONTROL) aborting.delete(batch.producerId);
    else if (!(batch.attributes & TRANSACTIONAL && aborting.has(batch.producerId))) yield batch;
  }
}

function rowsOf(fetched: Fetched, { topic, partition, from, until }: Range): Datum[][] {
  const rows: Datum[][] = [];
  for (const { records, firstOffset, firstTimestamp, maxTimestamp, attributes } of visibleBatches(fetched)) {
    const isAppendTime = (attributes & LOG_APPEND_TIME) !== 0;
    for (const { key, value, offsetDelta, timestampDelta, headers } of records) {
      const offset = firstOffset + BigInt(offsetDelta);
      if (offset < from || offset >= until) continue;
      const time = isAppendTime ? maxTimestamp : firstTimestamp + timestampDelta;
      const pairs = headers.length > 0 ? headers.map(([name, content]) => [String(name), content]) : null;
      rows.push([key, value, topic, partition, offset, time * 1000n, Number(isAppendTime), pairs]);
    }
  }
  return rows;
}

/** Where to go on after an offset that the partition does not have. */
async function skipLoss(brokers: Brokers, { topic, partition, from, until }: Range): Promise<number> {
  const key = partitionKey(topic, partition);
  const earliest = (await brokers.offsetsAt([key], EARLIEST)).get(key)!;
  const next = earliest > from ? Math.min(earliest, until) : until;
  brokers.dataLoss(
    'COULD_NOT_READ_OFFSET_RANGE',
    `The offsets ${from} to ${next - 1} of ${key} are not on the broker.`,
  );
  return next;
}

/** The columns of `schema`, which are any of the source's. Gaps from compaction and transactions are no loss. */
export async function* readRange(brokers: Brokers, range: Range, schema: StructType): AsyncIterable<Batch> {
  const { topic, partition, until } = range;
  const columns = schema.fieldNames().map((name) => ALL_COLUMNS.fieldNames().indexOf(name));
  const patience = brokers.options.integer('kafkaConsumer.pollTimeoutMs') ?? DEFAULT_PATIENCE_MS;
  for (let { from } = range, since = Date.now(); from < until; ) {
    const fetched = await brokers.fetch(topic, partition, from);
    const last = fetched?.records?.at(-1);
    if (fetched && !last) {
      if (Date.now() - since < patience) continue;
      const message = `The offset ${from} of ${partitionKey(topic, partition)} did not come within ${patience} ms.`;
      throw new SparkError('KAFKA_REQUEST_FAILED', message);
    }
    const rest = { ...range, from };
    from = last ? Number(last.firstOffset) + last.lastOffsetDelta + 1 : await skipLoss(brokers, rest);
    const rows = fetched ? rowsOf(fetched, rest) : [];
    if (rows.length > 0)
      yield batchOfDatums(
        schema,
        rows.map((row) => columns.map((column) => row[column])),
      );
    since = Date.now();
  }
}
