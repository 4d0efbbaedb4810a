/** One session's names: its temp views and current database, over what all sessions of the engine share. */

import type { TableContent } from '../../analyzer/context.ts';
import { refuseTimeTravel } from '../../analyzer/operators/leaves.ts';
import { datumsOf } from '../../core/batch/read.ts';
import type { Datum } from '../../core/datum.ts';
import { notImplemented, SparkError } from '../../core/errors.ts';
import { type Settings, textSetting } from '../../core/settings.ts';
import { nearest } from '../../core/suggest.ts';
import { quoteName, type StructType } from '../../core/types.ts';
import type { RunOptions } from '../../engine/engine.ts';
import { isTableFormat } from '../../engine/table-format.ts';
import type { Name } from '../../parser/index.ts';
import type { Plan, Table } from '../../plan/plan.ts';
import type { Host } from '../host.ts';
import type { Session } from '../session.ts';
import {
  CATALOG,
  DEFAULT_DATABASE,
  type Entry,
  fullName,
  GLOBAL_TEMP,
  shown,
  type TableEntry,
  type TableId,
  type TemporaryView,
} from './entries.ts';
import { mayBePath, mayName } from './references.ts';
import { locationOf, tablePlan, viewPlan } from './stored-plans.ts';
import { Warehouse } from './warehouse.ts';

export const WAREHOUSE_DIR = textSetting('spark.sql.warehouse.dir', 'spark-warehouse');

export interface Stored<E extends Entry = Entry> {
  readonly id: TableId;
  readonly entry: E;
}

/** Temp views by the keys of `withViews`. */
export type ViewStore = Map<string, TemporaryView>;

interface Shared {
  readonly warehouse: Warehouse;
  readonly globalViews: ViewStore;
  /** The persisted plans of the stored tables and views under CACHE TABLE, by their full names. */
  readonly cachedTables: Map<string, Plan>;
}

const sharedByHost = new WeakMap<Host, Shared>();

function sharedBy(host: Host): Shared {
  if (!sharedByHost.has(host)) {
    const warehouse = new Warehouse(host.settings.read(WAREHOUSE_DIR));
    sharedByHost.set(host, { warehouse, globalViews: new Map(), cachedTables: new Map() });
  }
  return sharedByHost.get(host)!;
}

export function viewKey(name: Name): string {
  return name.join('.').toLowerCase();
}

export function isGlobalName(name: Name): boolean {
  return name.length === 2 && name[0].toLowerCase() === GLOBAL_TEMP;
}

function withoutCatalog(name: Name, parts: number): Name {
  const rest = name.length > parts && name[0].toLowerCase() === CATALOG ? name.slice(1) : name;
  if (rest.length <= parts) return rest.map((part) => part.toLowerCase());
  throw new SparkError('REQUIRES_SINGLE_PART_NAMESPACE', `${shown(name)} has too many parts: databases do not nest.`);
}

export class SessionCatalog {
  readonly session: Session;
  readonly settings: Settings;
  readonly warehouse: Warehouse;
  readonly local: ViewStore = new Map();
  readonly global: ViewStore;
  readonly cachedTables: Shared['cachedTables'];
  readonly #streams = new WeakMap<Table, TableContent>();
  currentDatabase = DEFAULT_DATABASE;

  constructor(session: Session) {
    const shared = sharedBy(session.host);
    this.session = session;
    this.settings = session.settings;
    this.warehouse = shared.warehouse;
    this.global = shared.globalViews;
    this.cachedTables = shared.cachedTables;
  }

  async schemaOf(plan: Plan): Promise<StructType> {
    return (await this.session.analyze(plan)).schema;
  }

  /** The few rows that a statement needs for its own work. */
  async rowsOf(plan: Plan, options: RunOptions = {}): Promise<Datum[][]> {
    const analyzed = await this.session.analyze(plan, options);
    return this.session.using(analyzed.env, options, async (execution) => {
      const rows: Datum[][] = [];
      for await (const batch of execution.stream(analyzed)) rows.push(...datumsOf(batch));
      return rows;
    });
  }

  temporaryView(key: string): Plan | undefined {
    return (this.global.get(key) ?? this.local.get(key))?.plan;
  }

  /**
   * Fixes the temp views that a plan sees. It keeps only those that it may name, and those that they name, so that a
   * view which is replaced again and again does not keep its forerunners alive.
   */
  pin(input: Plan): Plan {
    const all = new Map([...this.local, ...this.global]);
    const pinned = new Map([...all].filter(([, { name }]) => mayName(input, name)));
    for (const { references } of pinned.values()) {
      for (const key of references.map(viewKey)) if (all.has(key)) pinned.set(key, all.get(key)!);
    }
    return { kind: 'withViews', input, views: new Map([...pinned].map(([key, { plan }]) => [key, plan])) };
  }

  storeOf(name: Name): ViewStore {
    return isGlobalName(name) ? this.global : this.local;
  }

  temporary(name: Name): TemporaryView | undefined {
    return name.length === 1 || isGlobalName(name) ? this.storeOf(name).get(viewKey(name)) : undefined;
  }

  idOf(name: Name): TableId {
    const parts = withoutCatalog(name, 2);
    return { database: parts.at(-2) ?? this.currentDatabase, name: parts.at(-1)! };
  }

  databaseName(name: Name): string {
    return withoutCatalog(name, 1)[0];
  }

  existingDatabase(name: Name): string {
    const database = this.databaseName(name);
    if (this.warehouse.database(database)) return database;
    const known = nearest(database, this.warehouse.databaseNames()).map(quoteName).join(', ');
    throw new SparkError(
      'SCHEMA_NOT_FOUND',
      `There is no database ${quoteName(database)}. Did you mean one of ${known}?`,
    );
  }

  stored(name: Name): Stored | undefined {
    const id = this.idOf(name);
    const entry = this.warehouse.entry(id);
    return entry && { id, entry };
  }

  /** Whether the name is a path such as delta.`/data`. */
  isTablePath(name: Name): boolean {
    return name.length === 2 && isTableFormat(name[0]) && !this.stored(name);
  }

  notFound(name: Name): SparkError {
    const { database } = this.idOf(name);
    const temporary = name.length === 1 || isGlobalName(name) ? [...this.storeOf(name).values()] : [];
    const near = nearest(
      name.at(-1)!,
      [...temporary.map((view) => view.name), ...this.warehouse.entryNames(database)],
      3,
    );
    const advice = near.length > 0 ? ` Did you mean one of ${near.map(quoteName).join(', ')}?` : '';
    return new SparkError('TABLE_OR_VIEW_NOT_FOUND', `There is no table or view ${shown(name)}.${advice}`);
  }

  /** What a name means. A temp view hides a table of its name. */
  lookUp(name: Name): TemporaryView | Stored {
    const found = this.temporary(name) ?? this.stored(name);
    if (found) return found;
    throw this.notFound(name);
  }

  planOf({ id, entry }: Stored, options?: Table['options']): Plan {
    return entry.kind === 'view' ? viewPlan(entry) : tablePlan(entry, locationOf(this.warehouse, id, entry), options);
  }

  /** For one analysis: what each name means that is no CTE and no temp view. A restart gets the same plans again. */
  tables(): (node: Table) => TableContent {
    const known = new Map<string, TableContent>();
    return (node) => {
      if (node.streaming) return this.#streamOf(node);
      const key = JSON.stringify([node.name, node.options]);
      if (!known.has(key)) known.set(key, this.#content(node));
      return known.get(key)!;
    };
  }

  /** The same plan each time, since a query knows its sources by their nodes. */
  #streamOf(node: Table): TableContent {
    if (!this.#streams.has(node)) {
      const { qualifier, plan } = this.#content({
        ...node,
        options: { ...node.options, streaming: 'true' },
      }) as TableContent & { plan: Plan };
      if (plan.kind !== 'read')
        throw notImplemented(`Reading ${shown(node.name)}, a view or a table with no folder, as a stream`);
      this.#streams.set(node, { qualifier, plan: { ...plan, streaming: true } });
    }
    return this.#streams.get(node)!;
  }

  #content({ name, options }: Table): TableContent {
    const stored = this.stored(name);
    if (!stored && !mayBePath(name)) throw this.notFound(name);
    const format = stored ? (stored.entry as Partial<TableEntry>).format : name[0];
    if (!isTableFormat(format)) refuseTimeTravel({ name, options });
    if (stored) {
      const qualifier = fullName(stored.id);
      const cached = Object.keys(options ?? {}).length === 0 ? this.cachedTables.get(viewKey(qualifier)) : undefined;
      return { qualifier, plan: cached ?? this.planOf(stored, options) };
    }
    return {
      qualifier: [],
      plan: { kind: 'read', format: name[0].toLowerCase(), paths: [name[1]], options: options ?? {} },
    };
  }

  isCached(name: Name): boolean {
    const found = this.lookUp(name);
    return 'id' in found ? this.cachedTables.has(viewKey(fullName(found.id))) : this.session.host.cache.has(found.plan);
  }
}
