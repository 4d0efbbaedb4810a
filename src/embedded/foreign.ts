/** Where a plan is cut for code that DuckDB cannot run. Each function gives a SELECT of the needed `columns`, in order. */
import type { Foreign, Udfs } from '../analyzer/logical.ts';
import { notImplemented } from '../core/errors.ts';
import type { Attribute } from '../functions/typed.ts';
import type { External } from '../plan/plan.ts';
import type { Execution } from './execution.ts';
import type { Host } from './host.ts';
import type { Relation } from './relation.ts';

export function openForeign(_node: Foreign, _columns: readonly Attribute[], _execution: Execution): Promise<string> {
  throw notImplemented('A function over partitions or groups');
}

/** Some of the columns are the functions' results, and the others come from `node.input`. */
export function openUdfs(_node: Udfs, _columns: readonly Attribute[], _execution: Execution): Promise<string> {
  throw notImplemented('A user-defined function');
}

/** A checkpoint's source is a relation already. */
export function openExternal({ source }: External, _host: Host): Relation {
  return source as Relation;
}
