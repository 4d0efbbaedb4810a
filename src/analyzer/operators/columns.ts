/** The operators that add, rename and drop columns by name. */
import { SparkError } from '../../core/errors.ts';
import { quoteName } from '../../core/types.ts';
import type { Attribute } from '../../functions/typed.ts';
import { alias } from '../../plan/build.ts';
import type { Drop, NameColumns, Rename, WithColumns } from '../../plan/plan.ts';
import { compute } from '../build.ts';
import type { Context } from '../context.ts';
import { unquote } from '../expressions/resolve.ts';
import { type Column, columnOf, copyOf, type Frame, named } from '../frame.ts';
import type { Binding } from '../logical.ts';
import { findReference, isNamed, unresolvedColumn } from '../scope.ts';
import { projectItems } from './aggregate.ts';
import { computeItems, hasKind, type Item, resolveItems } from './select-list.ts';

function showing(input: Frame, columns: readonly Column[], plan = input.plan): Frame {
  return { plan, columns, hidden: input.hidden, beneath: input };
}

export function withQualifier(input: Frame, qualifier: readonly string[]): Frame {
  return { plan: input.plan, columns: input.columns.map((column) => ({ ...column, qualifier })) };
}

/** A renamed column is a new one, so that `df.col(oldName)` no longer finds it. */
function withNames(input: Frame, names: readonly (string | undefined)[]): Frame {
  const bindings: Binding[] = [];
  const columns = input.columns.map((column, i) => {
    const name = names[i];
    if (name === undefined) return column;
    bindings.push({
      attribute: { ...copyOf(named(column.attribute, name)), repeated: false },
      value: column.attribute,
    });
    return columnOf(bindings.at(-1)!.attribute);
  });
  return showing(input, columns, compute(input.plan, bindings));
}

export function resolveNameColumns({ names }: Pick<NameColumns, 'names'>, input: Frame): Frame {
  if (names.length === input.columns.length) return withNames(input, names);
  const message = `There are ${input.columns.length} columns, but ${names.length} names: ${names.join(', ')}.`;
  throw new SparkError('ASSIGNMENT_ARITY_MISMATCH', message);
}

export function resolveRename({ renames }: Rename, input: Frame, context: Context): Frame {
  const rename = (column: Column): string | undefined =>
    renames.reduce<string | undefined>((name, [from, to]) => {
      const current = name === undefined ? column : columnOf(named(column.attribute, name));
      return isNamed(current, from, context) ? to : name;
    }, undefined);
  return withNames(input, input.columns.map(rename));
}

export function resolveDrop(node: Drop, input: Frame, context: Context): Frame {
  const dropped = new Set<number>();
  for (const target of node.columns) {
    const written = typeof target === 'string' ? undefined : unquote(target);
    const found = written?.kind === 'column' ? findReference(input, written, context) : undefined;
    if (found?.kind === 'attribute') dropped.add(found.id);
  }
  const names = node.columns.filter((target) => typeof target === 'string');
  const kept = (column: Column): boolean =>
    !dropped.has(column.attribute.id) && !names.some((name) => isNamed(column, name, context));
  return showing(input, input.columns.filter(kept));
}

export function resolveWithColumns(node: WithColumns, input: Frame, context: Context): Frame {
  const items = resolveItems(
    node.columns.map(({ name, value }) => alias(value, name)),
    { context, frame: input },
  );
  const columns = [...input.columns];
  const written = new Set<Attribute>();
  for (const {
    columns: [added],
  } of items) {
    const replacement = columnOf(added);
    const positions = columns.flatMap((column, i) =>
      column.key === replacement.key && isNamed(column, added.label, context) ? [i] : [],
    );
    if (positions.some((i) => written.has(columns[i].attribute))) {
      throw new SparkError('COLUMN_ALREADY_EXISTS', `The column ${quoteName(added.label)} is given twice.`);
    }
    if (positions.length === 0 && node.mustExist) throw unresolvedColumn(input, [added.label]);
    for (const i of positions.length > 0 ? positions : [columns.length]) columns[i] = replacement;
    written.add(added);
  }
  if (!hasKind(items, 'aggregate')) return showing(input, columns, computeItems(input.plan, items));
  const itemFor = ({ attribute }: Column): Item =>
    items.find((item) => item.columns[0] === attribute) ?? { value: attribute, columns: [attribute] };
  return projectItems(input, columns.map(itemFor), context);
}
