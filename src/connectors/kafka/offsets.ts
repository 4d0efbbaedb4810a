/** Positions in the partitions of topics. */

/** By `partitionKey`. An offset is that of the next record to read. */
export type Offsets = ReadonlyMap<string, number>;

/** Spark's form: `{"topic":{"0":23}}`. */
export type OffsetsJson = Readonly<Record<string, Readonly<Record<string, number>>>>;

export const LATEST = -1;
export const EARLIEST = -2;

export interface Range {
  readonly topic: string;
  readonly partition: number;
  readonly from: number;
  readonly until: number;
}

export function partitionKey(topic: string, partition: number | string): string {
  return `${topic}-${partition}`;
}

export function partitionOfKey(key: string): { topic: string; partition: number } {
  const dash = key.lastIndexOf('-');
  return { topic: key.slice(0, dash), partition: Number(key.slice(dash + 1)) };
}

export function offsetsOfJson(json: OffsetsJson): Offsets {
  return new Map(
    Object.entries(json).flatMap(([topic, partitions]) =>
      Object.entries(partitions).map(([partition, offset]) => [partitionKey(topic, partition), offset] as const),
    ),
  );
}

export function jsonOfOffsets(offsets: Offsets): OffsetsJson {
  const topics = new Map<string, Record<string, number>>();
  for (const [key, offset] of offsets) {
    const { topic, partition } = partitionOfKey(key);
    topics.set(topic, Object.assign(topics.get(topic) ?? {}, { [partition]: offset }));
  }
  return Object.fromEntries(topics);
}

/** A partition that is new since `start` is read from its first offset. */
export function rangesOf(start: Offsets, end: Offsets): Range[] {
  const ranges = [...end].map(([key, until]) => ({ ...partitionOfKey(key), from: start.get(key) ?? 0, until }));
  return ranges.filter(({ from, until }) => from < until);
}

export function sizeOf(ranges: readonly Range[]): number {
  return ranges.reduce((sum, { from, until }) => sum + until - from, 0);
}

/** Spark's rule: each partition gets its share of the limit, and none that has records is left out. */
export function limited(start: Offsets, latest: Offsets, limit: number): Offsets {
  const ranges = rangesOf(start, latest);
  const total = sizeOf(ranges);
  const end = new Map(latest);
  for (const { topic, partition, from, until } of total > limit ? ranges : []) {
    end.set(partitionKey(topic, partition), from + Math.max(1, Math.floor((limit * (until - from)) / total)));
  }
  return end;
}

/** Cuts a range into equal parts of at most `most` offsets. */
export function cut(range: Range, most: number): Range[] {
  const size = range.until - range.from;
  const length = Math.max(1, Math.ceil(size / most));
  const at = (part: number): number => range.from + Math.floor((size * part) / length);
  return Array.from({ length }, (_, part) => ({ ...range, from: at(part), until: at(part + 1) }));
}
