import type { TableContent } from '../../analyzer/context.ts';
import { quotePath } from '../../analyzer/scope.ts';
import { SparkError } from '../../core/errors.ts';
import type { Plan, Table } from '../../plan/plan.ts';
import type { Session } from '../session.ts';

const GLOBAL = 'global_temp.';

/** The views and tables that one session can name. */
export class SessionCatalog {
  currentDatabase = 'default';
  readonly #session: Session;
  readonly #views = new Map<string, Plan>();

  constructor(session: Session) {
    this.#session = session;
  }

  temporaryView(key: string): Plan | undefined {
    return this.#views.get(key) ?? this.#session.host.globalViews.get(key);
  }

  table({ name }: Table): TableContent | Promise<TableContent> {
    throw new SparkError('TABLE_OR_VIEW_NOT_FOUND', `There is no table or view named ${quotePath(name)}.`);
  }

  /**
   * Fixes the temp views that a plan sees. It keeps only those that `text` may name, so that a view which is replaced
   * again and again does not keep its forerunners alive.
   */
  pin(
    input: Plan,
    text = input.kind === 'sql' ? input.text : input.kind === 'table' ? input.name.join('.') : undefined,
  ): Plan {
    const words =
      text === undefined || /identifier\s*\(/i.test(text) ? undefined : text.toLowerCase().replaceAll('``', '`');
    const named = ([key]: [string, Plan]): boolean => words?.includes(key.replace(GLOBAL, '')) ?? true;
    return {
      kind: 'withViews',
      input,
      views: new Map([...this.#views, ...this.#session.host.globalViews].filter(named)),
    };
  }

  async createTemporaryView(
    name: string,
    plan: Plan,
    { global, replace }: { global: boolean; replace: boolean },
  ): Promise<void> {
    const views = global ? this.#session.host.globalViews : this.#views;
    const key = `${global ? GLOBAL : ''}${name.toLowerCase()}`;
    if (!replace && views.has(key)) {
      throw new SparkError(
        'TEMP_TABLE_OR_VIEW_ALREADY_EXISTS',
        `The temporary view ${quotePath([name])} exists already.`,
      );
    }
    await this.#session.analyze(plan);
    views.set(key, plan);
  }
}
