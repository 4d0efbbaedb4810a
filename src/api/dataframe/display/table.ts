/** Lays out rows of text as `show` prints them. */
import { escapeControls } from './schema-tree.ts';

export interface TableLayout {
  /** The most characters in a cell, or 0 for no limit. Limited cells are aligned right. */
  readonly truncate: number;
  readonly vertical: boolean;
  /** Whether the frame has rows beyond these. */
  readonly hasMore: boolean;
}

const LEAST_WIDTH = 3;

/** The blocks that Spark counts as two columns wide. */
const WIDE =
  /[\u1100-\u115F\u2E80-\uA4CF\uAC00-\uD7A3\uF900-\uFAFF\uFE10-\uFE19\uFE30-\uFE6F\uFF00-\uFF60\uFFE0-\uFFE6]/g;

function widthOf(text: string): number {
  return text.length + (text.match(WIDE)?.length ?? 0);
}

function widest(texts: readonly string[]): number {
  return texts.reduce((width, text) => Math.max(width, widthOf(text)), LEAST_WIDTH);
}

function pad(text: string, width: number, alignRight = false): string {
  const room = ' '.repeat(width - widthOf(text));
  return alignRight ? room + text : text + room;
}

function shorten(text: string, limit: number): string {
  if (limit <= 0 || text.length <= limit) return text;
  return limit < 4 ? text.slice(0, limit) : `${text.slice(0, limit - 3)}...`;
}

function grid(names: string[], rows: string[][], alignRight: boolean): string[] {
  const widths = names.map((name, index) => widest([name, ...rows.map((row) => row[index])]));
  const rule = `+${widths.map((width) => '-'.repeat(width)).join('+')}+`;
  const line = (cells: string[]): string => `|${cells.map((cell, at) => pad(cell, widths[at], alignRight)).join('|')}|`;
  return [rule, line(names), rule, ...rows.map(line), rule];
}

function records(names: string[], rows: string[][]): string[] {
  const nameWidth = widest(names);
  const valueWidth = widest(rows.flat());
  return rows.flatMap((row, index) => [
    `-RECORD ${index}`.padEnd(nameWidth + valueWidth + 5, '-'),
    row.map((cell, at) => ` ${pad(names[at], nameWidth)} | ${pad(cell, valueWidth)} `).join('\n'),
  ]);
}

function escapeHtml(text: string): string {
  const entities: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
  return text.replace(/[&<>"]/g, (character) => entities[character]);
}

/** The table that a notebook shows. */
export function formatHtml(header: readonly string[], cells: readonly string[][], layout: TableLayout): string {
  const line = (tag: string, texts: readonly string[]): string =>
    `<tr>${texts.map((text) => `<${tag}>${escapeHtml(text)}</${tag}>`).join('')}</tr>\n`;
  const rows = cells.map((row) =>
    line(
      'td',
      row.map((cell) => shorten(escapeControls(cell), layout.truncate)),
    ),
  );
  const footer = layout.hasMore ? `only showing top ${rows.length} ${rows.length === 1 ? 'row' : 'rows'}\n` : '';
  return `<table border='1'>\n${line('th', header.map(escapeControls))}${rows.join('')}</table>\n${footer}`;
}

export function formatTable(header: readonly string[], cells: readonly string[][], layout: TableLayout): string {
  const names = header.map(escapeControls);
  const rows = cells.map((row) => row.map((cell) => shorten(escapeControls(cell), layout.truncate)));
  if (layout.vertical && rows.length === 0) return '(0 rows)';
  const lines = layout.vertical ? records(names, rows) : grid(names, rows, layout.truncate > 0);
  const footer = layout.hasMore ? `only showing top ${rows.length} ${rows.length === 1 ? 'row' : 'rows'}` : '';
  return `${lines.join('\n')}\n${footer}`;
}
