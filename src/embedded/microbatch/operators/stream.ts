/** What the operators of a streaming plan are to each other. */
import type { Logical } from '../../../analyzer/logical.ts';
import { SparkError } from '../../../core/errors.ts';
import type { DataType } from '../../../core/types.ts';
import type { StateOperatorProgress } from '../../../engine/stream.ts';
import type { OutputMode } from '../../../engine/stream-source.ts';
import type { Environment } from '../../../functions/environment.ts';
import { fieldName, sqlField } from '../../../functions/sql/dialect.ts';
import type { Attribute, Typed } from '../../../functions/typed.ts';
import type { StateTable } from '../state/table.ts';
import type { Step } from '../step.ts';
import { unsupported } from '../stream-relation.ts';

/** The columns that hold an event time, by id, each with its watermark's delay in milliseconds. */
export type EventTimes = ReadonlyMap<number, number>;

/** A node of the plan that has a streaming source beneath it. */
export interface Stream {
  readonly eventTimes: EventTimes;
  /** An aggregate lies at or beneath it. */
  readonly aggregated: boolean;
  /** How far its rows have come when the query's watermark is here. A join holds rows back, and so lags. */
  watermark(global: number): number | undefined;
  /** Does the stateful work at and beneath it, and gives a batch plan for the rows that it passes on. */
  run(step: Step): Promise<Logical>;
}

/** What an operator may ask while the plan is compiled. */
export interface Compilation {
  readonly env: Environment;
  readonly mode: OutputMode;
  /** The columns of a node's rows that something above it reads. */
  columnsOf(node: Logical): Attribute[];
  /** A column or expression as a checkpoint remembers it. */
  describe(value: Typed): string;
  /** Declares a table of state. A checkpoint is refused where the descriptions differ. */
  state(description: string, types: readonly DataType[]): (step: Step) => StateTable;
  /** Asks for a batch whenever the watermark has moved, even with no new rows. */
  expiresState(): void;
}

/** The functions whose result is still the event time of their first argument. */
const CARRIERS = new Set(['identity', 'time_windows', 'session_bounds', 'window_time']);

export function delayOf(value: Typed, times: EventTimes): number | undefined {
  if (value.kind === 'attribute') return times.get(value.id);
  const carries = value.kind === 'generator' || (value.kind === 'apply' && CARRIERS.has(value.name));
  return carries ? delayOf(value.args[0], times) : undefined;
}

/** The position of the one event time among the columns, or -1. */
export function eventTimeAmong(columns: readonly Attribute[], times: EventTimes): number {
  const found = columns.filter(({ id }) => times.has(id));
  if (found.length <= 1) return columns.indexOf(found[0]);
  const names = found.map(({ label }) => label).join(', ');
  throw new SparkError('_LEGACY_ERROR_TEMP_3077', `A stateful step takes one event time, and has several: ${names}.`);
}

/** SQL for whether a time, or the end of a window, lies at or before a watermark. */
export function reachedBy(watermarkMs: number, time: string, type: DataType): string {
  const instant = type.kind === 'struct' ? sqlField(time, 1) : time;
  return `coalesce(${instant} <= make_timestamp(CAST(${BigInt(watermarkMs) * 1000n} AS BIGINT)), false)`;
}

/** The same for the column at a position, which is never reached where the position is -1. */
export function columnReachedBy(watermarkMs: number, columns: readonly Attribute[], position: number): string {
  return position < 0 ? 'false' : reachedBy(watermarkMs, fieldName(position), columns[position].type);
}

export function watermarksOf(input: Pick<Stream, 'watermark'>, step: Step): { late: number; eviction: number } {
  const { late, eviction } = step.inputs.watermarks;
  return { late: Math.max(input.watermark(late) ?? 0, 0), eviction: Math.max(input.watermark(eviction) ?? 0, 0) };
}

/** The watermark of rows that come from several inputs. */
export function slowest(inputs: readonly Stream[]): Stream['watermark'] {
  return (global) => {
    const marks = inputs.flatMap((input) => input.watermark(global) ?? []);
    return marks.length > 0 ? Math.min(...marks) : undefined;
  };
}

/** SQL for whether the tables `s` and `n` agree in these pairs of positions, nulls included. */
export function sameKeys(pairs: readonly (readonly [s: number, n: number])[]): string {
  return pairs.map(([s, n]) => `s.${fieldName(s)} IS NOT DISTINCT FROM n.${fieldName(n)}`).join(' AND ') || 'true';
}

export function fieldList(columns: readonly unknown[], table = ''): string[] {
  return columns.map((_, i) => `${table && `${table}.`}${fieldName(i)}`);
}

/** Adds an operator's entry to the batch's report. Spark lists them from the top of the plan down. */
export function report(step: Step, operatorName: string): StateOperatorProgress {
  const progress = {
    operatorName,
    numRowsTotal: 0,
    numRowsUpdated: 0,
    numRowsRemoved: 0,
    numRowsDroppedByWatermark: 0,
  };
  step.operators.unshift(progress);
  return progress;
}

/** Outside append mode an aggregate gives a group again and again, which a stateful step would take for new rows. */
export function checkSettled(input: Stream, { mode }: Compilation): void {
  if (!input.aggregated || mode === 'append') return;
  throw unsupported(`In ${mode} mode, no step that keeps state can follow an aggregate. Use append mode.`);
}

export function wrongMode(mode: OutputMode, problem: string): SparkError {
  return new SparkError('STREAMING_OUTPUT_MODE.UNSUPPORTED_OPERATION', `The output mode ${mode} ${problem}`);
}
