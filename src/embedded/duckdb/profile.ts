/** DuckDB's account of a statement, in the words of `explain`. Its expressions name our columns, and are left out. */
import type { OperatorProfile } from '../../core/events.ts';

export type OperatorInfo = Readonly<Record<string, string | string[] | undefined>>;

interface ProfiledOperator {
  readonly type: string;
  readonly extra_info: OperatorInfo;
  readonly intermediate_rows: number;
  /** In seconds. */
  readonly timing: number;
  readonly children?: readonly ProfiledOperator[];
}

export interface Profile {
  readonly root: OperatorProfile;
  readonly elapsed: number;
  readonly bytesSpilled: number;
}

const SHOWN_DEPTH = 60;
const WRAPPERS = /RESULT_COLLECTOR|EXECUTE/;
const PLAIN_NAMES: readonly [RegExp, string][] = [
  [/^PROJECTION$/, 'Project'],
  [/CREATE_TABLE_AS|INSERT/, 'Store'],
  [/COPY_TO_FILE/, 'Write'],
];

export function operatorTitle(type: string, info: OperatorInfo): string {
  const words = type.trim().toLowerCase().split('_');
  const title = info.Function ? 'Scan' : words.map((word) => word[0].toUpperCase() + word.slice(1)).join('');
  return info['Join Type'] ? `${title} ${info['Join Type'].toString().toLowerCase()}` : title;
}

function nameOf({ type, extra_info: info }: ProfiledOperator): string {
  if (type === 'TABLE_SCAN')
    return `Scan ${/parquet|csv|json|range/i.exec(String(info.Function))?.[0].toLowerCase() ?? 'stored rows'}`;
  return PLAIN_NAMES.find(([pattern]) => pattern.test(type))?.[1] ?? operatorTitle(type, info);
}

function operatorOf(node: ProfiledOperator, depth = 0): OperatorProfile {
  const below = depth < SHOWN_DEPTH ? (node.children ?? []) : [];
  if (WRAPPERS.test(node.type) && below.length === 1) return operatorOf(below[0], depth);
  const children = below.map((child) => operatorOf(child, depth + 1));
  const [name, time] = [nameOf(node), node.timing * 1000];
  if (name === 'Project' && children[0]?.name === name) return { ...children[0], time: children[0].time + time };
  // A statement that stores rows answers with one row, their count.
  const rows = name === 'Store' || name === 'Write' ? (children[0]?.rows ?? 0) : node.intermediate_rows;
  return { name, rows, time, children };
}

/** Nothing where the profile is of another statement, as it is after `sql` was left half read. */
export function parseProfile(json: string, sql: string): Profile | undefined {
  const { operator, query, system } = JSON.parse(json);
  if (!operator?.[0] || query.sql.trim() !== sql.trim()) return undefined;
  return { root: operatorOf(operator[0]), elapsed: query.total_time * 1000, bytesSpilled: system.peak_temp_dir_size };
}
