/**
 * The files of this folder write derived operations, such as `fillna` and `describe`, in terms of the core plan, so
 * that no engine needs to know them. They take and give plans, and serve the Connect server as they do DataFrame.
 */
import { datumsOf } from '../../../core/batch/read.ts';
import type { Datum } from '../../../core/datum.ts';
import { CASE_SENSITIVE } from '../../../core/settings.ts';
import { type DataType, INT, STRING, type StructField, type StructType } from '../../../core/types.ts';
import type { Engine } from '../../../engine/engine.ts';
import { alias, column, literal } from '../../../plan/build.ts';
import type { Expression } from '../../../plan/expression.ts';
import type { Plan } from '../../../plan/plan.ts';

/** What a rewrite may ask about its input. An engine is one. */
export type Probe = Pick<Engine, 'settings' | 'analyze' | 'execute'>;

export const STAR: Expression = { kind: 'star' };

export function project(input: Plan, select: readonly Expression[]): Plan {
  return { kind: 'project', input, select };
}

export function filter(input: Plan, condition: Expression): Plan {
  return { kind: 'filter', input, condition };
}

export function aggregate(input: Plan, keys: readonly Expression[], results: readonly Expression[]): Plan {
  return { kind: 'aggregate', input, grouping: { kind: 'keys', keys }, select: [...keys, ...results] };
}

export function limit(input: Plan, count: number): Plan {
  return { kind: 'limit', input, count: int(count) };
}

export function int(value: number): Expression {
  return literal(value, INT);
}

export function text(value: string): Expression {
  return literal(value, STRING);
}

export function cast(child: Expression, type: DataType, mode?: 'try' | 'ansi'): Expression {
  return { kind: 'cast', child, type, mode };
}

export async function collectDatums(probe: Probe, plan: Plan): Promise<{ schema: StructType; rows: Datum[][] }> {
  const { schema, batches } = await probe.execute(plan);
  const parts: Datum[][][] = [];
  for await (const batch of batches) parts.push(datumsOf(batch));
  return { schema, rows: parts.flat() };
}

/** The fields that these expressions give. A name that does not resolve fails here, in the analyzer's words. */
export async function fieldsOf(
  probe: Probe,
  input: Plan,
  select: readonly Expression[],
): Promise<readonly StructField[]> {
  return (await probe.analyze(project(input, select))).fields;
}

export function sameName(probe: Probe, a: string, b: string): boolean {
  return a === b || (!probe.settings.read(CASE_SENSITIVE) && a.toLowerCase() === b.toLowerCase());
}

export interface Positions {
  /** The input, in which `columns` can be resolved. */
  readonly plan: Plan;
  readonly fields: readonly StructField[];
  /** Each column of the input, also where two share a name. */
  readonly columns: readonly Expression[];
  /** Gives a plan over `plan` with the same columns their own names back. */
  restore(plan: Plan): Plan;
}

/** Where names are distinct the input stays as it is, so that its columns keep their identity and qualifiers. */
export async function byPosition(probe: Probe, input: Plan): Promise<Positions> {
  const { fields } = await probe.analyze(input);
  const names = fields.map((field) => field.name);
  if (new Set(names.map((name) => name.toLowerCase())).size === names.length) {
    return { plan: input, fields, columns: names.map((name) => column(name)), restore: (plan) => plan };
  }
  const numbered = names.map((_, index) => `_${index}`);
  return {
    plan: { kind: 'nameColumns', input, names: numbered },
    fields,
    columns: numbered.map((name) => column(name)),
    restore: (plan) => ({ kind: 'nameColumns', input: plan, names }),
  };
}

/** The input with some of its columns computed anew, under the names that they had. */
export async function mapColumns(
  probe: Probe,
  input: Plan,
  change: (value: Expression, field: StructField) => Expression | undefined,
): Promise<Plan> {
  const { plan, fields, columns } = await byPosition(probe, input);
  const select = fields.map((field, index) => {
    const changed = change(columns[index], field);
    return changed || plan !== input ? alias(changed ?? columns[index], field.name) : columns[index];
  });
  return project(plan, select);
}
