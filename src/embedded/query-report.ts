/** Publishes one query: its plan at the start, its progress, and each operator's rows and time at the end. */
import type { Analyzed } from '../analyzer/analyze.ts';
import { userCall } from '../core/errors.ts';
import { endingOf, isWatched, isWatchedInDetail, publish } from '../core/events.ts';
import type { ExecuteOptions } from '../engine/engine.ts';
import type { Plan } from '../plan/plan.ts';
import type { Profile } from './duckdb/profile.ts';
import type { Query } from './duckdb/query.ts';
import { logicalTree } from './explain.ts';

const PLAN_LINES = 300;
const KEPT_PASSES = 8;
/** Details cost a tiny query a good part of its time, so a flood of queries has them only at this rate. */
const DETAILED_A_SECOND = 5;
const DETAILED_AT_ONCE = 25;

let nextQueryId = 0;
const allowance = { left: DETAILED_AT_ONCE, at: 0 };

function affordsDetails(): boolean {
  const now = performance.now();
  allowance.left = Math.min(DETAILED_AT_ONCE, allowance.left + ((now - allowance.at) / 1000) * DETAILED_A_SECOND);
  allowance.at = now;
  if (allowance.left < 1) return false;
  allowance.left--;
  return true;
}

/** The statement that the plan was built on, if it was built on one. */
function sqlOf(plan: Plan | undefined): string | undefined {
  for (let step = plan; step; step = 'input' in step ? step.input : undefined) {
    if (step.kind === 'sql') return step.text;
    if (step.origin?.kind === 'sql') return step.origin.text;
  }
  return undefined;
}

export class QueryReport {
  readonly #queryId = nextQueryId++;
  #passes: Profile[] = [];
  #rows?: number;
  #failure?: unknown;

  /** Nothing while nobody listens. The report ends when the query is closed. */
  static start(
    query: Query,
    analyzed: Analyzed,
    plan: Plan | undefined,
    { origin }: ExecuteOptions,
  ): QueryReport | undefined {
    if (!isWatched()) return undefined;
    const report = new QueryReport();
    const queryId = report.#queryId;
    const isDetailed = isWatchedInDetail() && affordsDetails();
    const { method = 'query', place } = isDetailed ? userCall(origin) : {};
    const tree = isDetailed ? logicalTree(analyzed, undefined, PLAN_LINES).join('\n') : undefined;
    publish('queryStart', { queryId, description: method, place, sql: sqlOf(plan), plan: tree });
    query.watch({
      onProgress: (fraction) => publish('queryProgress', { queryId, fraction }),
      onProfile: isDetailed ? (profile) => report.#add(profile) : undefined,
    });
    query.defer(() => report.#end());
    return report;
  }

  count(rows: number): void {
    this.#rows = (this.#rows ?? 0) + rows;
  }

  fail(error: unknown): void {
    this.#failure = error;
  }

  #add(profile: Profile): void {
    if (profile.root.children.length === 0 && !profile.root.name.startsWith('Scan')) return;
    this.#passes.push(profile);
    if (this.#passes.length <= KEPT_PASSES) return;
    const quickest = this.#passes.reduce((a, b) => (b.elapsed < a.elapsed ? b : a));
    this.#passes = this.#passes.filter((pass) => pass !== quickest);
  }

  #end(): void {
    publish('queryEnd', {
      queryId: this.#queryId,
      ...endingOf(this.#failure),
      rows: this.#rows,
      operators: this.#passes.map(({ root }) => root),
      bytesSpilled: Math.max(0, ...this.#passes.map(({ bytesSpilled }) => bytesSpilled)),
    });
  }
}
