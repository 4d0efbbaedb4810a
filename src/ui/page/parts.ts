/** The pieces that the views share. */
import type { ApplicationInfo, Timed } from '../model.ts';
import { type Child, html, nodesOf } from './dom.ts';
import { count } from './format.ts';

/** What a view knows: its application, and how to read and link below it. */
export interface Context {
  readonly application: ApplicationInfo;
  get<T>(path: string): Promise<T>;
  href(path: string): string;
  /** The present, or the last sign of life of an application that is over. */
  now(): number;
}

export type View = (context: Context, id: string | undefined) => Promise<Child>;

export const LISTED = 200;

export interface HasStatus {
  readonly status: string;
  readonly cancelled?: boolean;
}

const STATUSES: Readonly<Record<string, readonly [word: string, tone: string]>> = {
  RUNNING: ['Running', 'busy'],
  ACTIVE: ['Running', 'busy'],
  FAILED: ['Failed', 'bad'],
  KILLED: ['Cancelled', 'idle'],
  SKIPPED: ['Skipped', 'idle'],
  STOPPED: ['Stopped', 'idle'],
};

export function statusOf({ status, cancelled }: HasStatus): readonly [word: string, tone: string] {
  return STATUSES[cancelled ? 'KILLED' : status] ?? ['Done', 'good'];
}

export function pill(word: string, tone: string): HTMLElement {
  return html('span', `status ${tone}`, word);
}

export function status(item: HasStatus): HTMLElement {
  return pill(...statusOf(item));
}

export function elapsed(context: Context, { submissionTime, completionTime }: Timed): number {
  return (completionTime ?? context.now()) - submissionTime;
}

export function link(context: Context, path: string, text: string): HTMLElement {
  return html('a', { href: context.href(path) }, text);
}

export function faint(text: string | undefined | false): Child {
  return text && html('span', 'faint', ` ${text}`);
}

export function meter(fraction: number, tone: string): HTMLElement {
  const fill = html('span', 'fill');
  fill.style.width = `${Math.min(1, fraction || 0) * 100}%`;
  return html('span', `meter ${tone}`, fill);
}

export function taskProgress(item: HasStatus, done: number, total: number, failed: number): Child {
  return [
    meter(total === 0 ? 1 : done / total, statusOf(item)[1]),
    `${count(done)}/${count(total)} `,
    failed > 0 && pill(`${count(failed)} failed`, 'bad'),
  ];
}

export function errorBox(message: string | undefined): Child {
  return message && html('pre', 'card wrapped error', message);
}

export function firstLine(message: string | undefined): Child {
  return message && html('div', 'problem', message.split('\n')[0].slice(0, 200));
}

/** Facts with no value are left out. */
export function facts(entries: Readonly<Record<string, Child>>): HTMLElement {
  const known = Object.entries(entries).filter(([, value]) => value);
  return html(
    'dl',
    'card facts',
    known.map(([name, value]) => html('div', '', html('dt', '', name), html('dd', '', value))),
  );
}

export type Column<T> = readonly [title: string, cell: (row: T) => Child, style?: 'number' | 'wide'];

/** Columns with nothing in them are left out. */
export function table<T>(rows: readonly T[], columns: readonly Column<T>[], whenEmpty: string): Child {
  if (rows.length === 0) return html('p', 'card empty', whenEmpty);
  const shown = columns
    .map(([title, cell, style = '']) => ({ title, style, cells: rows.map((row) => nodesOf(cell(row))) }))
    .filter(({ cells }) => cells.some((cell) => cell.length > 0));
  const head = html(
    'tr',
    '',
    shown.map(({ title, style }) => html('th', style, title)),
  );
  const body = rows.map((_, at) =>
    html(
      'tr',
      '',
      shown.map(({ cells, style }) => html('td', style, cells[at])),
    ),
  );
  return html('div', 'card', html('table', '', html('thead', '', head), html('tbody', '', body)));
}

export function listTitle(title: string, rows: readonly unknown[]): HTMLElement {
  return html('h1', '', title, faint(rows.length === LISTED && `the latest ${LISTED}`));
}
