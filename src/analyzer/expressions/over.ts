/** Window expressions. */
import { SparkError } from '../../core/errors.ts';
import { isAnsiInterval, isDatetime, isIntegral, isNumeric, isOrderable, isTimestamp } from '../../core/type-traits.ts';
import { BIGINT, type DataType } from '../../core/types.ts';
import type { SortKey } from '../../functions/call.ts';
import { defaultCastMode, implicitCast } from '../../functions/convert.ts';
import type { Environment } from '../../functions/environment.ts';
import { type AggregateCall, isFoldable, type Typed, type WindowCall } from '../../functions/typed.ts';
import type { Expression, FrameBound, WindowFrame } from '../../plan/expression.ts';

function mismatch(subClass: string, detail: string): SparkError {
  return new SparkError(`DATATYPE_MISMATCH.${subClass}`, `The window frame is invalid: ${detail}.`);
}

export function sortText({ value, descending, nullsFirst }: SortKey): string {
  return `${value.text} ${descending ? 'DESC' : 'ASC'} NULLS ${nullsFirst ? 'FIRST' : 'LAST'}`;
}

function fitsRange(key: DataType, offset: DataType): boolean {
  if (key.kind === 'date') return offset.kind === 'yearMonth' || offset.simpleString() === 'interval day';
  if (isTimestamp(key)) return isAnsiInterval(offset) || offset.kind === 'interval';
  return isNumeric(key)
    ? isNumeric(offset) || offset.kind === 'string'
    : isAnsiInterval(key) && key.kind === offset.kind;
}

function typedOffset(offset: Typed, frame: WindowFrame, order: readonly SortKey[], env: Environment): Typed {
  if (!isFoldable(offset))
    throw mismatch('SPECIFIED_WINDOW_FRAME_WITHOUT_FOLDABLE', `"${offset.text}" is not a constant`);
  if (frame.unit === 'rows') {
    if (isIntegral(offset.type) && Math.abs(Number(env.evaluate(offset))) < 2 ** 31)
      return implicitCast(offset, BIGINT, 'ansi');
    throw mismatch('SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE', `"${offset.text}" is not a whole number of rows`);
  }
  if (order.length > 1) throw mismatch('RANGE_FRAME_MULTI_ORDER', 'a range with an offset needs exactly one sort key');
  const key = order[0].value.type;
  const days = key.kind === 'date' && isIntegral(offset.type);
  if (!days && !fitsRange(key, offset.type)) {
    throw mismatch(
      'RANGE_FRAME_INVALID_TYPE',
      `an offset of type "${offset.type.sql()}" does not fit a key of type "${key.sql()}"`,
    );
  }
  return isDatetime(key) ? offset : implicitCast(offset, key, defaultCastMode(env));
}

function boundText(unit: WindowFrame['unit'], bound: FrameBound, offset: Typed | undefined): string {
  // Spark holds `n PRECEDING` as a negation, which shows once it has been cast to the key's type.
  if (offset && bound.kind === 'preceding' && offset.kind === 'apply' && offset.name === 'cast' && unit === 'range')
    return `(- ${offset.text}) FOLLOWING`;
  return `${offset ? `${offset.text} ` : ''}${bound.kind.replace(/[A-Z]/, ' $&').toUpperCase()}`;
}

function position(bound: FrameBound, offset: Typed | undefined, env: Environment): number {
  if (!offset) return { unboundedPreceding: -Infinity, unboundedFollowing: Infinity }[bound.kind as string] ?? 0;
  return Number(env.evaluate(offset)) * (bound.kind === 'preceding' ? -1 : 1);
}

function defaultFrameText(call: AggregateCall, ordered: boolean): string {
  if (call.window === 'offset') {
    const rows = call.name === 'lag' ? -Number(call.args[1]?.text ?? 1) : Number(call.args[1]?.text ?? 1);
    return `ROWS BETWEEN ${rows} FOLLOWING AND ${rows} FOLLOWING`;
  }
  if (!ordered) return 'ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING';
  const unit = call.window === 'ranking' && call.name !== 'cume_dist' ? 'ROWS' : 'RANGE';
  return `${unit} BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW`;
}

const WHOLE_PARTITION_ONLY = new Set(['percentile_cont', 'percentile_disc', 'median']);

function checkFunction(call: AggregateCall, order: readonly SortKey[], frame: WindowFrame | undefined): void {
  if (call.distinct)
    throw new SparkError('DISTINCT_WINDOW_FUNCTION_UNSUPPORTED', `"${call.text}" cannot be DISTINCT over a window.`);
  if (call.window && call.window !== 'framed' && order.length === 0) {
    throw new SparkError('WINDOW_FUNCTION_FRAME_NOT_ORDERED', `"${call.text}" needs a window with ORDER BY.`);
  }
  const running = frame?.lower.kind === 'unboundedPreceding' && frame.upper.kind === 'currentRow';
  if (frame && (call.window === 'offset' || (call.window === 'ranking' && !running))) {
    throw new SparkError('WINDOW_FUNCTION_AND_FRAME_MISMATCH', `"${call.text}" takes no window frame.`);
  }
  const whole = !frame || (frame.lower.kind === 'unboundedPreceding' && frame.upper.kind === 'unboundedFollowing');
  if (WHOLE_PARTITION_ONLY.has(call.name) && (order.length > 0 || !whole)) {
    throw new SparkError(
      'INVALID_WINDOW_SPEC_FOR_AGGREGATION_FUNC',
      `"${call.text}" takes no ORDER BY or frame in its window.`,
    );
  }
}

interface TypedSpec {
  readonly partitionBy: readonly Typed[];
  readonly order: readonly SortKey[];
  readonly frame?: WindowFrame;
}

export function windowCall(
  call: Typed,
  spec: TypedSpec,
  resolve: (offset: Expression) => Typed,
  env: Environment,
): WindowCall {
  if (call.kind !== 'aggregate') {
    throw new SparkError(
      'UNSUPPORTED_EXPR_FOR_WINDOW',
      `"${call.text}" is neither an aggregate nor a window function.`,
    );
  }
  const { partitionBy, order, frame } = spec;
  checkFunction(call, order, frame);
  const unordered = partitionBy.find((key) => !isOrderable(key.type));
  if (unordered)
    throw new SparkError('EXPRESSION_TYPE_IS_NOT_ORDERABLE', `A window cannot be partitioned by "${unordered.text}".`);
  const bounds = frame ? [frame.lower, frame.upper] : [];
  const unbounded = bounds.every(({ kind }) => kind.startsWith('unbounded'));
  if (frame?.unit === 'range' && order.length === 0 && !unbounded)
    throw mismatch('RANGE_FRAME_WITHOUT_ORDER', 'a range needs ORDER BY');
  const offsets = bounds.map((bound) =>
    'offset' in bound ? typedOffset(resolve(bound.offset), frame!, order, env) : undefined,
  );
  const [from, to] = bounds.map((bound, i) => position(bound, offsets[i], env));
  const comparable = bounds.every(({ kind }) => kind !== 'currentRow');
  if (from === Infinity || to === -Infinity || (comparable && from > to)) {
    throw mismatch('SPECIFIED_WINDOW_FRAME_WRONG_COMPARISON', 'it starts after it ends');
  }
  const args = [
    ...call.args,
    ...partitionBy,
    ...order.map(({ value }) => value),
    ...offsets.filter((offset) => offset !== undefined),
  ];
  const clauses = [
    partitionBy.length > 0 && `PARTITION BY ${partitionBy.map(({ text }) => text).join(', ')}`,
    order.length > 0 && `ORDER BY ${order.map(sortText).join(', ')}`,
    frame
      ? `${frame.unit.toUpperCase()} BETWEEN ${bounds.map((bound, i) => boundText(frame.unit, bound, offsets[i])).join(' AND ')}`
      : defaultFrameText(call, order.length > 0),
  ];
  const text = `${call.text} OVER (${clauses.filter(Boolean).join(' ')})`;
  const directions = order.map(({ descending, nullsFirst }) => ({ descending, nullsFirst }));
  return {
    kind: 'window',
    call,
    partitionKeys: partitionBy.length,
    order: directions,
    frame,
    args,
    type: call.type,
    nullable: call.nullable,
    text,
  };
}
