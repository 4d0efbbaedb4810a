// Temp views live on the server, under their names. A frame must keep the views that it was built from, so a view that
// some frame has pinned is copied to a hidden name just before it is replaced, and that frame reads the copy.

import { notImplemented } from '../core/errors.ts';
import { quoteName } from '../core/types.ts';
import { parseTableName, splitStatements } from '../parser/index.ts';
import { tokenize } from '../parser/lexer.ts';
import type { Expression } from '../plan/expression.ts';
import type { Plan } from '../plan/plan.ts';
import type { PinnedViews } from '../protocol/encode-plan.ts';
import { tablePath } from '../protocol/messages.ts';

export const HIDDEN_PREFIX = '__faisca_view_';
export const GLOBAL_DATABASE = 'global_temp';

export interface ViewStore {
  copy(view: Plan, name: string): Promise<unknown>;
  drop(name: string): void;
}

/** The hidden copy of each version of a view that has been replaced. */
const copies = new WeakMap<Plan, string>();

export const viewKey = (name: readonly string[]): string => name.join('.').toLowerCase();

function mayName(text: string, key: string): boolean {
  const lower = text.toLowerCase();
  return lower.includes(key.replace(`${GLOBAL_DATABASE}.`, '').replaceAll('`', '``')) || /\bidentifier\b/.test(lower);
}

/** The table names and the SQL of a frame's own steps. The frames below it have pinned theirs. */
export function namesIn(step: Plan): string {
  const texts: string[] = [];
  const parts = new Set<object>([step]);
  for (const part of parts as Set<Plan | Expression>) {
    if (part.kind === 'table') texts.push(tablePath(part.name));
    else if (part.kind === 'sql' || part.kind === 'sqlExpression') texts.push(part.text);
    else if (!/^(literal|local|external|program)$/.test(part.kind)) {
      for (const inner of Object.values(part)) {
        const isNode = Array.isArray(inner) || (inner?.constructor === Object && inner.planId === undefined);
        if (isNode) parts.add(inner);
      }
    }
  }
  return texts.join(' ');
}

/** The temp views of one session. */
export class Views {
  readonly #store: ViewStore;
  /** By key: the name, and the plan that stands for its present version once a frame has pinned it. */
  #views = new Map<string, { readonly name: readonly string[]; pinned?: Plan }>();
  readonly #unused: FinalizationRegistry<string>;
  /** Requests that name views and that Spark has not resolved yet. */
  readonly #resolving = new Set<Promise<unknown>>();
  #changing: Promise<unknown> = Promise.resolve();

  constructor(store: ViewStore) {
    this.#store = store;
    this.#unused = new FinalizationRegistry((name) => store.drop(name));
  }

  /** `text` is the view's name as the user wrote it, perhaps in backticks. */
  add(text: string, database: string | undefined): void {
    const name = [...(database ? [database] : []), ...parseTableName(text)];
    this.#views.set(viewKey(name), { name });
  }

  /** Takes the server's list, after a statement that may have changed it. */
  reset(names: readonly (readonly string[])[]): void {
    this.#views = new Map(names.map((name) => [viewKey(name), this.#views.get(viewKey(name)) ?? { name }]));
  }

  /** The plan, fixed to the present versions of the views that the text may name. */
  pin(input: Plan, text: string): Plan {
    const views = new Map<string, Plan>();
    for (const [key, view] of this.#views) {
      if (!mayName(text, key)) continue;
      view.pinned ??= { kind: 'table', name: view.name };
      views.set(key, view.pinned);
    }
    return views.size > 0 ? { kind: 'withViews', input, views } : input;
  }

  /** Holds off changes until the returned function is called, so that a request is read as it was encoded. */
  async hold(): Promise<() => void> {
    for (let seen: unknown; seen !== this.#changing; await seen) seen = this.#changing;
    let release!: () => void;
    const held = new Promise<void>((resolve) => {
      release = resolve;
    });
    this.#resolving.add(held);
    return () => {
      this.#resolving.delete(held);
      release();
    };
  }

  /** Sets aside the pinned views that the text may name, ahead of a change to them. */
  retire(text: string): Promise<void> {
    const doomed = [...this.#views].filter(([key, { pinned }]) => pinned && mayName(text, key));
    const change = async (): Promise<void> => {
      if (doomed.length > 0) await Promise.all(this.#resolving);
      for (const [, view] of doomed) {
        const [version, hidden] = [view.pinned!, HIDDEN_PREFIX + crypto.randomUUID().replaceAll('-', '')];
        view.pinned = undefined;
        // A view that no longer resolves cannot be copied, and must still be replaceable.
        await this.#store.copy(version, hidden).catch(() => {});
        copies.set(version, hidden);
        this.#unused.register(version, hidden);
      }
    };
    const done = change();
    this.#changing = done;
    return done;
  }
}

export function pinnedTableName(name: readonly string[], views: PinnedViews): readonly string[] {
  const version = views.get(viewKey(name));
  const hidden = version && copies.get(version);
  return hidden ? [hidden] : name;
}

/** A WITH clause that gives the replaced views their names back, or nothing. */
function shadows(text: string, views: PinnedViews): string {
  const replaced = [...views].filter(([, version]) => copies.has(version));
  const words = new Set(replaced.length > 0 ? tokenize(text).map((token) => token.text.toLowerCase()) : []);
  const tables = replaced.flatMap(([key, version]) => {
    if (!key.startsWith(`${GLOBAL_DATABASE}.`)) return `${quoteName(key)} AS (TABLE ${copies.get(version)})`;
    if (!words.has(GLOBAL_DATABASE)) return [];
    throw notImplemented(`On a cluster, SQL that was written before the global view ${key} was replaced`);
  });
  return tables.length > 0 ? `WITH ${tables.join(', ')} ` : '';
}

export function pinnedQueryText(text: string, views: PinnedViews): string {
  const clause = shadows(text, views);
  return clause ? `${clause}(${splitStatements(text).join(';')}\n)` : text;
}

/** Puts the clause in front of each outermost subquery of an expression. */
export function pinnedExpressionText(text: string, views: PinnedViews): string {
  const clause = shadows(text, views);
  if (!clause) return text;
  const tokens = tokenize(text);
  let [result, written] = ['', 0];
  for (let index = 0; index < tokens.length - 1; index++) {
    if (tokens[index].key !== '(' || !/^(SELECT|WITH|TABLE|FROM)$/.test(tokens[index + 1].key)) continue;
    const [open, close] = [tokens[index], tokens[tokens[index].link]];
    result += `${text.slice(written, open.end)}${clause}${text.slice(open.offset, close.end)})`;
    [written, index] = [close.end, open.link];
  }
  return result + text.slice(written);
}
