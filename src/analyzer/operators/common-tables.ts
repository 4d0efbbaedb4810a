/** WITH and WITH RECURSIVE. */
import { SparkError } from '../../core/errors.ts';
import { integerSetting } from '../../core/settings.ts';
import { sameType } from '../../core/type-traits.ts';
import { quoteName } from '../../core/types.ts';
import type { Attribute } from '../../functions/typed.ts';
import type { CommonTable, Plan, SetOperation, With } from '../../plan/plan.ts';
import { castColumns } from '../build.ts';
import type { Context } from '../context.ts';
import { copyOf, type Frame, frameOf, isRepeat, selectionOf } from '../frame.ts';
import { inputsOf, type Logical, type CommonTable as TypedTable } from '../logical.ts';
import { resolveNameColumns } from './columns.ts';
import { commonColumnTypes } from './set-operation.ts';

const RECURSION_LIMIT = integerSetting('spark.sql.cteRecursionLevelLimit', '100');

type Reference = (context: Context) => Frame;

let lastId = 0;

function withTable(context: Context, name: string, reference: Reference): Context {
  return { ...context, commonTables: new Map([...context.commonTables, [name.toLowerCase(), reference]]) };
}

function referenceTo(table: TypedTable, nullable = false): Frame {
  const output = table.anchor.output.map((column, i, all) =>
    copyOf({ ...column, nullable: column.nullable || nullable, repeated: column.repeated || isRepeat(all, i) }),
  );
  return frameOf({ kind: 'tableReference', table, output }, output);
}

function resolveBody({ columns }: CommonTable, plan: Plan, context: Context): Frame {
  const frame = context.resolve(plan, context);
  return columns ? resolveNameColumns({ names: columns }, frame) : frame;
}

function plainTable(definition: CommonTable, context: Context): Reference {
  const used = new Map<number, Attribute>();
  const outer = context.outer && { scope: context.outer.scope, used };
  const frame = resolveBody(definition, definition.plan, { ...context, outer });
  // One that reads outer columns has other rows for each outer row, so each use gets a copy of its plan.
  if (used.size > 0) return () => resolveBody(definition, definition.plan, context);
  const table: TypedTable = { id: ++lastId, anchor: selectionOf(frame), maxDepth: 0 };
  return () => referenceTo(table);
}

function invalidRecursion(subClass: string, { name }: CommonTable, problem: string): SparkError {
  return new SparkError(
    `INVALID_RECURSIVE_REFERENCE.${subClass}`,
    `The recursive table ${quoteName(name)} ${problem}.`,
  );
}

/** Whether the step reads the table where each round's rows can be taken on their own. */
function readsPlainly(node: Logical, table: TypedTable): boolean {
  if (node.kind === 'tableReference') return node.table === table || readsPlainly(node.table.anchor.plan, table);
  if (node.kind === 'aggregate' || node.kind === 'window') return false;
  if (node.kind !== 'join' || node.type === 'inner' || node.type === 'cross')
    return inputsOf(node).some((input) => readsPlainly(input, table));
  return node.type !== 'full' && readsPlainly(node.type === 'right' ? node.right : node.left, table);
}

function recursiveTable(definition: CommonTable, union: SetOperation, context: Context): Reference | undefined {
  const refuse = (): never => {
    throw invalidRecursion('PLACE', definition, 'reads itself in its first term');
  };
  const anchor = selectionOf(resolveBody(definition, union.left, withTable(context, definition.name, refuse)));
  const table: TypedTable = {
    id: ++lastId,
    anchor,
    maxDepth: definition.maxDepth ?? context.env.settings.read(RECURSION_LIMIT),
  };
  let uses = 0;
  const self = (): Frame => {
    uses++;
    return referenceTo(table, true);
  };
  const step = selectionOf(context.resolve(union.right, withTable(context, definition.name, self)));
  if (uses === 0) return undefined;
  if (!union.all)
    throw new SparkError('UNION_NOT_SUPPORTED_IN_RECURSIVE_CTE', 'A recursive table needs UNION ALL, not UNION.');
  if (uses > 1) throw invalidRecursion('NUMBER', definition, 'reads itself more than once');
  if (!readsPlainly(step.plan, table))
    throw invalidRecursion('PLACE', definition, 'reads itself in an aggregate, a subquery or an outer join');
  const types = commonColumnTypes('union', [anchor, step], context.env);
  const widened = anchor.output.find(({ type }, i) => !sameType(type, types[i]));
  if (widened) {
    const message = `The column ${quoteName(widened.label)} of ${quoteName(definition.name)} must keep the type of its first term.`;
    throw new SparkError('CANNOT_MERGE_INCOMPATIBLE_DATA_TYPE', message);
  }
  table.step = castColumns(step, types, context.env);
  return () => referenceTo(table, true);
}

function defineTable(definition: CommonTable, recursive: boolean, context: Context): Reference {
  const { plan, name } = definition;
  if (!recursive) return plainTable(definition, context);
  if (plan.kind === 'with') return defineTable({ ...definition, plan: plan.input }, true, declareTables(plan, context));
  const recursion =
    plan.kind === 'setOperation' && plan.operator === 'union' && recursiveTable(definition, plan, context);
  const refuse = (): never => {
    throw new SparkError(
      'INVALID_RECURSIVE_CTE',
      `The recursive table ${quoteName(name)} must be a UNION ALL of two terms.`,
    );
  };
  return recursion || plainTable(definition, withTable(context, name, refuse));
}

export function declareTables({ tables, recursive }: With, context: Context): Context {
  return tables.reduce((inner, table) => withTable(inner, table.name, defineTable(table, recursive, inner)), context);
}
