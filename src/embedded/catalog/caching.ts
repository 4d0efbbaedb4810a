/** CACHE TABLE and its kin, and what a change to a table means for the rows that are cached. */
import type { RunOptions } from '../../engine/engine.ts';
import type { Name } from '../../parser/index.ts';
import { call } from '../../plan/build.ts';
import type { Plan } from '../../plan/plan.ts';
import { fullName } from './entries.ts';
import { mayRead } from './references.ts';
import { type SessionCatalog, viewKey } from './session-catalog.ts';

export async function cache(catalog: SessionCatalog, name: Name, lazy: boolean, options?: RunOptions): Promise<void> {
  const found = catalog.lookUp(name);
  if (!catalog.isCached(name)) {
    const plan = 'id' in found ? catalog.planOf(found) : found.plan;
    catalog.session.host.cache.add(plan, catalog.session);
    if ('id' in found) catalog.cachedTables.set(viewKey(fullName(found.id)), plan);
  }
  const count: Plan = { kind: 'project', input: { kind: 'table', name }, select: [call('count', { kind: 'star' })] };
  if (!lazy) await catalog.rowsOf(count, options);
}

export async function uncache(catalog: SessionCatalog, name: Name): Promise<void> {
  const found = catalog.lookUp(name);
  const key = 'id' in found ? viewKey(fullName(found.id)) : '';
  const plan = 'id' in found ? catalog.cachedTables.get(key) : found.plan;
  catalog.cachedTables.delete(key);
  if (plan) await catalog.session.host.cache.remove(plan);
}

export function clearCache({ cachedTables, session }: SessionCatalog): Promise<void> {
  cachedTables.clear();
  return session.host.cache.clear();
}

/** A view may lead to any table, so whatever reads a view counts as reading the name that changed. */
function viewNames({ warehouse, local, global }: SessionCatalog): string[] {
  const temporary = [...local.values(), ...global.values()].filter(({ references }) => references.length > 0);
  const stored = warehouse
    .databaseNames()
    .flatMap((database) =>
      warehouse.entryNames(database).filter((name) => warehouse.entry({ database, name })?.kind === 'view'),
    );
  return [...temporary.map(({ name }) => name), ...stored];
}

/** What is cached and may have read this name, or without one any name, is computed again when it is next used. */
export async function refreshCache(catalog: SessionCatalog, changed?: Name): Promise<void> {
  const ending = changed?.at(-1)?.toLowerCase();
  for (const [key, plan] of [...catalog.cachedTables]) {
    const name = key.split('.');
    if (ending !== undefined && name.at(-1) !== ending) continue;
    catalog.cachedTables.delete(key);
    await catalog.session.host.cache.remove(plan);
    if (catalog.stored(name)) await cache(catalog, name, true);
  }
  let names: string[] | undefined;
  await catalog.session.host.cache.invalidateWhere((plan) => {
    if (ending === undefined || catalog.temporary(changed!)?.plan === plan) return true;
    names ??= [ending, ...viewNames(catalog)];
    return mayRead(plan, names);
  });
}
