/** How `faisca sql` prints a result. Every format but the table streams all rows. */
import { once } from 'node:events';
import { escapeControls } from '../api/dataframe/display/schema-tree.ts';
import { jsonLines } from '../api/dataframe/rewrites/json-lines.ts';
import { datumsOf } from '../core/batch/read.ts';
import { TIME_ZONE } from '../core/settings.ts';
import { formatDatum } from '../core/text/index.ts';
import type { DataFrame } from '../index.ts';

type Cells = readonly (string | null)[];
type Printer = (frame: DataFrame, maxRows: number) => Promise<void>;

function printLines({ runtime, plan }: DataFrame, lineOf: (cells: Cells) => string, hasHeader = false): Promise<void> {
  return runtime.run(async (signal) => {
    const { schema, batches } = await runtime.execute(plan, signal);
    const style = { timeZone: runtime.engine.settings.read(TIME_ZONE), style: 'show' } as const;
    // The header waits for the first rows, so that a query that fails at once prints nothing.
    let header = hasHeader ? `${lineOf(schema.fieldNames())}\n` : '';
    for await (const batch of batches) {
      const rows = datumsOf(batch).map((row) =>
        row.map((value, at) => (value === null ? null : formatDatum(value, schema.fields[at].dataType, style))),
      );
      const isDrained = process.stdout.write(header + rows.map((cells) => `${lineOf(cells)}\n`).join(''));
      header = '';
      if (!isDrained) await once(process.stdout, 'drain', { signal });
    }
    process.stdout.write(header);
  });
}

/** As RFC 4180 has it. Empty text is quoted, which tells it from a null. */
function csvField(cell: string | null): string {
  return cell === null ? '' : /^$|[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}

export const PRINTERS = new Map<string, Printer>([
  ['table', (frame, maxRows) => frame.show(maxRows, false)],
  ['csv', (frame) => printLines(frame, (cells) => cells.map(csvField).join(','), true)],
  ['tsv', (frame) => printLines(frame, (cells) => cells.map((cell) => escapeControls(cell ?? 'NULL')).join('\t'))],
  ['json', (frame) => printLines(frame.rewrite(jsonLines), ([line]) => line!)],
]);
