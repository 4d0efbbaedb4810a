import { MICROS_PER_DAY } from '../../core/datetime/calendar.ts';
import { isAnsiInterval, isDatetime, isIntegral } from '../../core/type-traits.ts';
import { ArrayType, CALENDAR_INTERVAL, type DataType, TIMESTAMP } from '../../core/types.ts';
import { ANY } from '../coercion/type-class.ts';
import { commonType } from '../coercion/widen.ts';
import { optional, type Scalar, scalar } from '../definition.ts';
import { sqlField, sqlStruct, sqlType } from '../sql/dialect.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { filterList, mapList, once, onceEach } from '../sql/lambda.ts';
import { whenTooLong } from './construct.ts';

function isInterval(type: DataType): boolean {
  return isAnsiInterval(type) || type.kind === 'interval';
}

function towards(start: string | Operand, stop: string | Operand): string {
  return `(CASE WHEN ${start} <= ${stop} THEN 1 ELSE -1 END)`;
}

/** `elements`, once it is sure that the step leads from the start to the stop in a bearable number of steps. */
function checked(start: string, stop: string, step: string, emit: Emitter, elements: string): string {
  const astray = emit.fail(
    '_LEGACY_ERROR_TEMP_3243',
    'The step of a sequence must lead from its start towards its stop.',
  );
  const length = `CAST(abs((CAST(${stop} AS DOUBLE) - ${start}) / ${step}) + 1 AS HUGEINT)`;
  return `(CASE WHEN ${start} IS NULL OR ${stop} IS NULL OR ${step} IS NULL THEN NULL
    WHEN (${start} < ${stop} AND ${step} <= 0) OR (${start} > ${stop} AND ${step} >= 0) THEN ${astray}
    WHEN ${start} = ${stop} OR abs(CAST(${stop} AS DOUBLE) - ${start}) < 1e9 THEN ${elements}
    ${whenTooLong(length, emit)} ELSE ${elements} END)`;
}

function integers(start: string, stop: string, step: string | undefined, emit: Emitter): string {
  return once(emit, step ?? towards(start, stop), (by) =>
    checked(start, stop, by, emit, `generate_series(${start}, ${stop}, CASE WHEN ${by} = 0 THEN 1 ELSE ${by} END)`),
  );
}

/** The months, days and microseconds of a step. */
function stepParts(step: string, type: DataType): [string, string, string] {
  if (type.kind === 'yearMonth') return [step, '0', '0'];
  if (type.kind === 'dayTime') return ['0', `(${step} // ${MICROS_PER_DAY})`, `(${step} % ${MICROS_PER_DAY})`];
  return [sqlField(step, 0), sqlField(step, 1), sqlField(step, 2)];
}

/** Each element is the start plus a multiple of the step, so that a short month does not shift the later ones. */
function instants(bounds: readonly Operand[], parts: readonly string[], emit: Emitter): string {
  const { type } = bounds[0];
  const [months, days, micros] = parts;
  const shortestStep = `((CAST(${months} AS BIGINT) * 28 + ${days}) * ${MICROS_PER_DAY} + ${micros})`;
  return onceEach(emit, [...bounds, shortestStep], (start, stop, step) => {
    const [from, to] = [`epoch_us(${start})`, `epoch_us(${stop})`];
    const nth = (n: string): string => {
      const interval = `CAST(${sqlStruct(parts.map((part) => `${n} * ${part}`))} AS ${sqlType(CALENDAR_INTERVAL)})`;
      return emit.call('+', emit.operand(start, type), emit.operand(interval, CALENDAR_INTERVAL)).sql;
    };
    // One more than the estimate, since a day may be short of 24 hours.
    const candidates = mapList(emit, `range(coalesce((${to} - ${from}) // nullif(${step}, 0) + 2, 1))`, nth);
    const within = (instant: string): string =>
      `CASE WHEN ${step} > 0 THEN ${instant} <= ${stop} ELSE ${instant} >= ${stop} END`;
    return once(
      emit,
      checked(from, to, step, emit, 'true'),
      (valid) => `(CASE WHEN ${valid} THEN ${filterList(emit, candidates, within)} END)`,
    );
  });
}

function dates(bounds: readonly Operand[], parts: readonly string[], emit: Emitter): string {
  const tooFine = emit.fail('_LEGACY_ERROR_TEMP_3242', 'The step of a sequence of dates must be at least a day.');
  const midnights = instants(
    bounds.map((bound) => emit.cast(bound, TIMESTAMP)),
    parts,
    emit,
  );
  const days = mapList(emit, midnights, (instant) => emit.cast(emit.operand(instant, TIMESTAMP), bounds[0].type).sql);
  return `(CASE WHEN ${parts[0]} = 0 AND ${parts[1]} = 0 THEN ${tooFine} ELSE ${days} END)`;
}

function sequenceSql(operands: readonly Operand[], emit: Emitter): string {
  const { type } = operands[0];
  return onceEach(emit, operands, (start, stop, step?: string) => {
    if (isIntegral(type)) return `CAST(${integers(start, stop, step, emit)} AS ${sqlType(type)}[])`;
    if (type.kind === 'date' && !step) {
      const offsets = once(emit, `(${stop} - ${start})`, (days) => integers('0', days, undefined, emit));
      return mapList(emit, offsets, (days) => `${start} + CAST(${days} AS INTEGER)`);
    }
    const parts = step ? stepParts(step, operands[2].type) : ['0', towards(start, stop), '0'];
    const bounds = [emit.operand(start, type), emit.operand(stop, type)];
    return (type.kind === 'date' ? dates : instants)(bounds, parts, emit);
  });
}

export const sequence = scalar({
  name: 'sequence',
  doc: 'The integers, dates or timestamps from `start` to `stop` inclusive, by default in steps of one or of a day.',
  args: { start: ANY, stop: ANY, step: optional(ANY) },
  resolve(args, call): Scalar {
    const stepsByInterval = args.length === 3 && isInterval(args[2].type);
    const alike = stepsByInterval ? args.slice(0, 2) : args;
    const type = commonType(
      alike.map((arg) => arg.type),
      call.env,
    );
    if (!type || !(isIntegral(type) ? !stepsByInterval : isDatetime(type) && alike.length === 2)) {
      const detail = 'it takes integers, or dates or timestamps with an interval as their step';
      throw call.mismatch('SEQUENCE_WRONG_INPUT_TYPES', detail);
    }
    const operands = args.map((arg, i) => (i < alike.length ? call.cast(arg, type) : arg));
    return { returns: new ArrayType(type, false), operands, sql: sequenceSql };
  },
});
