/** What the options of a read ask for: which partitions, from where and up to where. */
import { SparkError } from '../../core/errors.ts';
import { ArrayType, BIGINT, BINARY, INT, STRING, StructType, TIMESTAMP } from '../../core/types.ts';
import { SourceOptions } from '../../engine/options.ts';
import type { Read } from '../../plan/plan.ts';
import { badOptions, clientOptions } from './client.ts';
import { EARLIEST, LATEST, type Offsets, offsetsOfJson, partitionKey } from './offsets.ts';

export type Subscription =
  | { readonly kind: 'subscribe'; readonly topics: readonly string[] }
  | { readonly kind: 'subscribePattern'; readonly pattern: RegExp }
  | { readonly kind: 'assign'; readonly partitions: readonly string[] };

/** One value for all partitions, or one for each. */
export interface Bound {
  readonly option: string;
  readonly isTime: boolean;
  readonly at: number | Offsets;
}

const RECORD = new StructType()
  .add('key', BINARY)
  .add('value', BINARY)
  .add('topic', STRING)
  .add('partition', INT)
  .add('offset', BIGINT)
  .add('timestamp', TIMESTAMP)
  .add('timestampType', INT);

export const HEADERS = new ArrayType(new StructType().add('key', STRING).add('value', BINARY));
export const ALL_COLUMNS = RECORD.add('headers', HEADERS);

/** As in Spark, since the source keeps its own offsets and gives bytes. */
const REFUSED = [
  'auto.offset.reset',
  'enable.auto.commit',
  'interceptor.classes',
  'key.deserializer',
  'value.deserializer',
];

function parsed<T>(options: SourceOptions, name: string, expected: string, parse: (text: string) => T | undefined): T {
  let value: T | undefined;
  try {
    value = parse(options.text(name)!);
  } catch {
    value = undefined;
  }
  return value ?? options.invalid(name, expected);
}

function assigned(text: string): string[] | undefined {
  const pairs = Object.entries<unknown[]>(JSON.parse(text)).flatMap(([topic, all]) =>
    all.map((one) => [topic, one] as const),
  );
  if (pairs.length === 0 || !pairs.every(([, partition]) => Number.isInteger(partition))) return undefined;
  return pairs.map(([topic, partition]) => partitionKey(topic, partition as number));
}

export function subscriptionOf(options: SourceOptions): Subscription {
  const given = (['subscribe', 'subscribePattern', 'assign'] as const).filter(
    (name) => options.text(name) !== undefined,
  );
  if (given.length !== 1)
    throw badOptions('Kafka needs exactly one of the options subscribe, subscribePattern and assign.');
  const [kind] = given;
  if (kind === 'assign') return { kind, partitions: parsed(options, kind, 'JSON such as {"topic":[0,1]}', assigned) };
  if (kind === 'subscribePattern') {
    return {
      kind,
      pattern: parsed(options, kind, 'a regular expression', (text) => new RegExp(`^(?:${text.trim()})$`)),
    };
  }
  const topics = new Set(
    options
      .text(kind)!
      .split(/\s*,\s*|^\s+|\s+$/)
      .filter(Boolean),
  );
  return topics.size > 0 ? { kind, topics: [...topics] } : options.invalid(kind, 'a list of topics');
}

function perPartition(text: string): Offsets | undefined {
  const offsets = offsetsOfJson(JSON.parse(text));
  return offsets.size > 0 && [...offsets.values()].every((at) => Number.isSafeInteger(at) && at >= EARLIEST)
    ? offsets
    : undefined;
}

/** A timestamp for all comes before timestamps by partition, and those before offsets. */
export function boundOf(options: SourceOptions, side: 'starting' | 'ending', fallback: number): Bound {
  const example = 'JSON such as {"topic":{"0":23}}';
  const [time, times, offsets] = [`${side}Timestamp`, `${side}OffsetsByTimestamp`, `${side}Offsets`];
  const at = options.integer(time);
  if (at !== undefined) return { option: time, isTime: true, at: at >= 0 ? at : options.invalid(time, 'at least 0') };
  if (options.text(times) !== undefined)
    return { option: times, isTime: true, at: parsed(options, times, example, perPartition) };
  const text = options.text(offsets)?.trim().toLowerCase();
  const named = text === undefined ? fallback : text === 'earliest' ? EARLIEST : text === 'latest' ? LATEST : undefined;
  return {
    option: offsets,
    isTime: false,
    at: named ?? parsed(options, offsets, `earliest, latest or ${example}`, perPartition),
  };
}

export function positiveOption(options: SourceOptions, name: string): number | undefined {
  const value = options.integer(name);
  return value === undefined || value > 0 ? value : options.invalid(name, 'a positive whole number');
}

/** Checks what needs no broker, and gives the columns. */
export function schemaOf(read: Read): StructType {
  const options = new SourceOptions(read.options);
  if (read.schema)
    throw new SparkError('UNSUPPORTED_FEATURE.SET_SCHEMA', 'Kafka has fixed columns, and takes no schema.');
  clientOptions(options);
  subscriptionOf(options);
  const refused = REFUSED.find((name) => options.text(`kafka.${name}`) !== undefined);
  if (refused)
    throw badOptions(`The option kafka.${refused} is not supported: reads keep their own offsets, and give bytes.`);
  return options.flag('includeHeaders') ? ALL_COLUMNS : RECORD;
}

export function describe(options: SourceOptions): string {
  const { kind } = subscriptionOf(options);
  return `Kafka ${kind} ${options.text(kind)}`;
}
