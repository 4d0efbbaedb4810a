/** DuckDB's lambdas, with parameter names that hide no others. */
import type { Emitter, Operand } from './emitter.ts';

type Sql = string | Operand;

function isCheap(value: Sql): boolean {
  return /^[\w."]+$/.test(String(value)) || (typeof value !== 'string' && value.traits.value !== undefined);
}

/** Computes a value once for a body that uses it several times, which DuckDB does not do by itself inside a CASE. */
export function once(emit: Emitter, value: Sql, body: (value: string) => string): string {
  if (isCheap(value)) return body(String(value));
  const name = emit.fresh();
  return `invoke(lambda ${name}: ${body(name)}, ${value})`;
}

/** `once`, for several values. */
export function onceEach(emit: Emitter, values: readonly Sql[], body: (...values: string[]) => string): string {
  const names = values.map((value) => (isCheap(value) ? String(value) : emit.fresh()));
  const bound = names.filter((_, i) => !isCheap(values[i]));
  if (bound.length === 0) return body(...names);
  return `invoke(lambda ${bound.join(', ')}: ${body(...names)}, ${values.filter((value) => !isCheap(value)).join(', ')})`;
}

/** `position` counts from 1, and is a BIGINT. */
type ElementBody = (element: string, position: string) => string;

function elementLambda(emit: Emitter, body: ElementBody): string {
  const [element, position] = [emit.fresh(), emit.fresh()];
  return `lambda ${body.length > 1 ? `${element}, ${position}` : element}: ${body(element, position)}`;
}

export function mapList(emit: Emitter, list: Sql, body: ElementBody): string {
  return `list_transform(${list}, ${elementLambda(emit, body)})`;
}

export function filterList(emit: Emitter, list: Sql, keep: ElementBody): string {
  return `list_filter(${list}, ${elementLambda(emit, keep)})`;
}

export function foldList(
  emit: Emitter,
  list: Sql,
  zero: Sql,
  step: (state: string, element: string) => string,
): string {
  const [state, element] = [emit.fresh(), emit.fresh()];
  return `list_reduce(${list}, lambda ${state}, ${element}: ${step(state, element)}, ${zero})`;
}
