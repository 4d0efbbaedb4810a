import { TIME_ZONE } from '../../../core/settings.ts';
import { formatDatum } from '../../../core/text/index.ts';
import type { RunOptions } from '../../../engine/engine.ts';
import type { Plan } from '../../../plan/plan.ts';
import { integerArgument } from '../arguments.ts';
import { collectDatums, limit, type Probe } from '../rewrites/probe.ts';
import { formatTable } from './table.ts';

export interface ShowOptions extends RunOptions {
  /** The number of rows. The default is 20. */
  readonly n?: number;
  /** The most characters in a cell: 20 for true, which is the default, and no limit for false or 0. */
  readonly truncate?: boolean | number;
  /** Prints one line for each value. */
  readonly vertical?: boolean;
}

const DEFAULT_WIDTH = 20;
const MOST_ROWS = 2 ** 31 - 2;

export async function showString(
  probe: Probe,
  plan: Plan,
  options: ShowOptions,
  format = formatTable,
): Promise<string> {
  const { n = 20, truncate = true, vertical = false } = options;
  const count = integerArgument('n', typeof n === 'number' ? Math.min(Math.max(n, 0), MOST_ROWS) : n);
  const width =
    typeof truncate === 'boolean' ? Number(truncate) * DEFAULT_WIDTH : integerArgument('truncate', truncate);
  const { schema, rows } = await collectDatums(probe, limit(plan, count + 1));
  const style = { timeZone: probe.settings.read(TIME_ZONE), style: 'show' } as const;
  const cells = rows
    .slice(0, count)
    .map((row) => row.map((value, at) => formatDatum(value, schema.fields[at].dataType, style)));
  return format(schema.fieldNames(), cells, { truncate: width, vertical, hasMore: rows.length > count });
}
