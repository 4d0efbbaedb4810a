/** Decides the outcome of one case. */
import type { Answer, Case, Row, Table } from './cases.ts';
import { ORDER_DEPENDENT } from './order-dependent.ts';
import { isClose, rowDifference } from './rows.ts';

export const OUTCOMES = ['passed', 'unsupported', 'misnamed', 'wrong'] as const;
export type Outcome = (typeof OUTCOMES)[number];

export interface Verdict {
  readonly outcome: Outcome;
  readonly expected?: string;
  readonly got?: string;
}

/** What the runner records for a case that does not end in time. */
export const TIMED_OUT = 'TIMED_OUT';

const FLOAT_TEXT = /(-?\d+\.\d+(?:E-?\d+)?)/;

/** Equal but for the last digits of the floats in them. Zero's sign counts. */
function sameFloats(expected: string, actual: string): boolean {
  const [left, right] = [expected.split(FLOAT_TEXT), actual.split(FLOAT_TEXT)];
  const samePart = (part: string, index: number): boolean =>
    part === right[index] ||
    (index % 2 === 1 && Number(part) !== Number(right[index]) && isClose(Number(part), Number(right[index]), 1e-12));
  return left.length === right.length && left.every(samePart);
}

/** Whether the query spells this column name out, as opposed to Spark making it up from an expression. */
function isGivenName(name: string, sql: string): boolean {
  return /^[a-z_]\w*$/i.test(name) && !/^(null|true|false)$/i.test(name) && !new RegExp(`['"]${name}['"]`).test(sql);
}

function describe(answer: Answer): string {
  if ('error' in answer) return answer.message ?? answer.error;
  return `${answer.columns.map((column) => column.join(': ')).join(', ')} = ${JSON.stringify(answer.rows)}`;
}

function judgeTable(expected: Case & Table, actual: Table): Verdict {
  const part = (table: Table, index: number): string => JSON.stringify(table.columns.map((column) => column[index]));
  if (part(expected, 1) !== part(actual, 1))
    return { outcome: 'wrong', expected: part(expected, 1), got: part(actual, 1) };
  const floating = expected.columns.map(([, type]) => /\b(double|float)\b/.test(type));
  const sameRow = (left: Row, right: Row): boolean =>
    left.every(
      (cell, i) =>
        cell === right[i] || (floating[i] && cell !== null && right[i] !== null && sameFloats(cell, right[i])),
    );
  const { missing, extra } = rowDifference(expected.rows, actual.rows, expected.ordered === true, sameRow);
  if (missing.length + extra.length > 0 && !(expected.id in ORDER_DEPENDENT)) {
    const some = (rows: readonly Row[], { rows: all }: Table): string =>
      `${rows.length} of ${all.length} rows ${JSON.stringify(rows)}`;
    return { outcome: 'wrong', expected: some(missing, expected), got: some(extra, actual) };
  }
  const renamed = expected.columns.filter(([name], index) => name !== actual.columns[index][0]);
  if (renamed.length === 0) return { outcome: 'passed' };
  const outcome = renamed.some(([name]) => isGivenName(name, expected.sql)) ? 'wrong' : 'misnamed';
  return { outcome, expected: part(expected, 0), got: part(actual, 0) };
}

export function judge(expected: Case, actual: Answer): Verdict {
  const verdict = (outcome: Outcome): Verdict => ({ outcome, expected: describe(expected), got: describe(actual) });
  if (!('error' in actual)) return 'error' in expected ? verdict('wrong') : judgeTable(expected, actual);
  if ('error' in expected && expected.error === actual.error) return { outcome: 'passed' };
  if (actual.error === 'NOT_IMPLEMENTED') return { outcome: 'unsupported', got: describe(actual) };
  return verdict('error' in expected && actual.error !== TIMED_OUT ? 'misnamed' : 'wrong');
}
