/** `withWatermark`: it passes its rows on, and notes the event times among them. */
import type { Logical, Watermark } from '../../../analyzer/logical.ts';
import { SparkError } from '../../../core/errors.ts';
import { parseCalendarInterval } from '../../../core/intervals/parse.ts';
import { DOUBLE, StructType } from '../../../core/types.ts';
import { sqlField } from '../../../functions/sql/dialect.ts';
import { references, type Typed } from '../../../functions/typed.ts';
import { scanOf } from '../step.ts';
import type { Compilation, Stream } from './stream.ts';

const RANGE = new StructType().add('min', DOUBLE).add('max', DOUBLE).add('avg', DOUBLE);
const DAYS_IN_LONGEST_MONTH = 31;

export function delayMsOf({ delay }: Watermark): number {
  const [months, days, micros] = parseCalendarInterval(delay);
  const total = (months * DAYS_IN_LONGEST_MONTH + days) * 864e5 + Number(micros / 1000n);
  if (total >= 0) return total;
  throw new SparkError('INVALID_PARAMETER_VALUE.INTERVAL', `The delay of a watermark cannot be negative: '${delay}'.`);
}

/**
 * `conditions` are the filters above it. Spark's optimizer moves those that do not read the event time below the
 * watermark, so the rows that they drop do not advance it.
 */
export function watermark(
  node: Watermark,
  number: number,
  input: Stream,
  conditions: readonly Typed[],
  compilation: Compilation,
): Stream {
  if (input.watermark(0) !== undefined)
    throw new SparkError('_LEGACY_ERROR_TEMP_3076', 'This stream has a watermark already, and cannot get another.');
  const { column } = node;
  const columns = compilation.columnsOf(node.input);
  const others = new Set(columns.map(({ id }) => id).filter((id) => id !== column.id));
  const applied = conditions.filter((condition) => references(condition).every(({ id }) => others.has(id)));
  const instant = `epoch_us(${column.type.kind === 'struct' ? sqlField('f0', 1) : 'f0'})`;
  return {
    eventTimes: new Map([[column.id, delayMsOf(node)]]),
    aggregated: input.aggregated,
    watermark: (global) => global,
    async run(step) {
      const arrived = await input.run(step);
      const rows =
        arrived.kind === 'scan'
          ? arrived
          : scanOf((await step.store({ plan: arrived, output: columns })).table, columns);
      const plan = applied.reduce(
        (kept: Logical, condition): Logical => ({ kind: 'filter', input: kept, condition }),
        rows,
      );
      const measures = ['min', 'max', 'avg'].map((name) => `trunc(${name}(${instant}) / 1000)`);
      const times = await step.execution.sql({ plan, output: [column] });
      const [[min, max, avg]] = (await step.execution.query.rows(
        `SELECT ${measures.join(', ')} FROM (${times})`,
        RANGE,
      )) as number[][];
      if (max !== null) step.eventTimes.set(number, { min, max, avg });
      return rows;
    },
  };
}
