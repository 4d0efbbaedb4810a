/** `faisca/streaming`: DStreams, on RDDs and so on both engines. */
export { type Clock, ManualClock } from './clock.ts';
export { StreamingContext } from './context.ts';
export { DStream, type MapWithStateDStream } from './dstream/dstream.ts';
export { Duration, type DurationLike, Milliseconds, Minutes, Seconds } from './duration.ts';
export type { IterableContext } from './inputs/iterable.ts';
export type { KafkaRecord } from './inputs/kafka.ts';
export type { BatchInfo, CompletedBatchInfo, StreamingListener } from './listener.ts';
export { State } from './state/state.ts';
export { StateSpec } from './state/state-spec.ts';
