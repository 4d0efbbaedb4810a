import { TRAVEL, type Travel, travelAs } from './travel.ts';

/** A value that each executor makes for itself. */
export interface PerExecutor<T> {
  /** This process's value, made at the first call. */
  get(): T;
}

interface Recipe<T> {
  readonly id: string;
  readonly create: () => T;
  readonly dispose?: (value: Awaited<T>) => unknown;
}

const made = new Map<string, { readonly value: unknown; readonly dispose?: (value: never) => unknown }>();

class ExecutorResource<T> implements PerExecutor<T> {
  readonly #recipe: Recipe<T>;

  constructor(recipe: Recipe<T>) {
    this.#recipe = recipe;
  }

  get(): T {
    const { id, create, dispose } = this.#recipe;
    const known = made.get(id);
    if (known) return known.value as T;
    const value = create();
    made.set(id, { value, dispose });
    // A failed connection must not fail every retry of the task as well.
    if (value instanceof Promise) value.catch(() => made.delete(id));
    return value;
  }

  [TRAVEL](): Travel {
    return travelAs(this.#recipe, resourceOf);
  }
}

function resourceOf<T>(recipe: Recipe<T>): PerExecutor<T> {
  return new ExecutorResource(recipe);
}

/**
 * Holds what cannot travel, such as a connection pool. Each executor calls `create` once, at the first `get()`, and
 * `dispose` when it stops.
 *
 * @example
 * const pool = perExecutor(() => mysql.createPool(url), (made) => made.end());
 * await rdd.foreach((row) => pool.get().query('INSERT INTO t VALUES (?)', [row]));
 */
export function perExecutor<T>(create: () => T, dispose?: (value: Awaited<T>) => unknown): PerExecutor<T> {
  return resourceOf({ id: crypto.randomUUID(), create, dispose });
}

/** Disposes of every `perExecutor` value of this process. One that fails does not hold up the others. */
export async function disposeExecutorResources(): Promise<void> {
  const resources = [...made.values()];
  made.clear();
  await Promise.allSettled(resources.map(async ({ value, dispose }) => dispose?.((await value) as never)));
}
