/** The items of a SELECT list, and the plan that computes them. */
import { SparkError } from '../../core/errors.ts';
import { type Attribute, attribute, contains, find, type GeneratorCall, type Typed } from '../../functions/typed.ts';
import type { Expression } from '../../plan/expression.ts';
import { compute } from '../build.ts';
import { refuseGenerators } from '../expressions/call.ts';
import { resolveExpression, resolveList, unquote } from '../expressions/resolve.ts';
import { type Column, columnOf, type Frame, named } from '../frame.ts';
import type { Binding, Logical } from '../logical.ts';
import type { Scope } from '../scope.ts';
import { generate, generatedColumns } from './generate.ts';

export interface Item {
  readonly value: Typed;
  /** One column, or those of a generator. A column that only passes through is its own value. */
  readonly columns: readonly Attribute[];
}

/** Spark names a cast of a column after the column. */
function defaultName(written: Expression, value: Typed): string {
  const castsColumn = written.kind === 'cast' && ['column', 'alias'].includes(unquote(written.child).kind);
  return (castsColumn ? value.args[0].label : value.label) ?? value.text;
}

export function itemOf(value: Typed, name: string, metadata = value.metadata): Item {
  return { value, columns: [attribute(name, value.type, value.nullable, metadata)] };
}

function resolveItem(written: Expression, scope: Scope): Item[] {
  const isOwn = (value: Typed): value is Attribute =>
    value.kind === 'attribute' &&
    !scope.context.outer?.used.has(value.id) &&
    !scope.aliases?.some(({ id }) => id === value.id);
  const unaliased = (value: Typed, name: string): Item => {
    if (value.kind === 'generator') return { value, columns: generatedColumns(value, []) };
    return isOwn(value) ? { value, columns: [named(value, name)] } : itemOf(value, name);
  };
  if (written.kind === 'star' || written.kind === 'regexColumns') {
    return resolveList([written], scope).map((value) => unaliased(value, value.label!));
  }
  if (written.kind !== 'alias') {
    const value = resolveExpression(written, scope);
    return [unaliased(value, defaultName(written, value))];
  }
  const value = resolveExpression(written.child, scope);
  if (value.kind === 'generator') return [{ value, columns: generatedColumns(value, written.names) }];
  if (written.names.length === 1) return [itemOf(value, written.names[0], written.metadata)];
  throw new SparkError(
    'MULTI_ALIAS_WITHOUT_GENERATOR',
    `"${value.text}" gives one column, but has the names ${written.names.join(', ')}.`,
  );
}

function refuseAliasInWindow({ value }: Item, aliases: readonly Attribute[]): void {
  const isAlias = (node: Typed): boolean => node.kind === 'attribute' && aliases.some(({ id }) => id === node.id);
  const window =
    aliases.length > 0 && find(value, (node) => node.kind === 'window' && find(node, isAlias) !== undefined);
  if (!window) return;
  const message = `The window expression "${window.text}" cannot use an alias of the same SELECT list.`;
  throw new SparkError('UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_WINDOW', message);
}

/** Each item may use the aliases to its left. */
export function resolveItems(select: readonly Expression[], scope: Scope): Item[] {
  const aliases: Attribute[] = [];
  return select.map(unquote).flatMap((written) => {
    const items = resolveItem(written, { ...scope, aliases });
    for (const item of items) {
      refuseGenerators(item.value.text, item.value.args);
      refuseAliasInWindow(item, aliases);
      if (item.value.kind === 'unboundLambda') {
        throw new SparkError(
          'INVALID_LAMBDA_FUNCTION_CALL.PARAMETER_DOES_NOT_ACCEPT_LAMBDA_FUNCTION',
          'A lambda function is no column.',
        );
      }
      if (written.kind === 'alias' || (written.kind === 'column' && item.value.kind !== 'attribute'))
        aliases.push(...item.columns);
    }
    return items;
  });
}

export function passesThrough({ value, columns }: Item): boolean {
  return value.kind === 'attribute' && value.id === columns[0].id;
}

/** Generators multiply the rows before the other items, windows included, are computed. */
export function computeItems(input: Logical, items: readonly Item[]): Logical {
  let plan = input;
  let pending: Binding[] = [];
  for (const item of items.filter((one) => !passesThrough(one))) {
    if (item.value.kind !== 'generator') {
      pending.push({ attribute: item.columns[0], value: item.value });
      continue;
    }
    const before = pending.filter(({ attribute: { id } }) =>
      find(item.value, (node) => node.kind === 'attribute' && node.id === id),
    );
    if (before.length > 0) [plan, pending] = [compute(plan, pending), []];
    plan = generate(plan, item.value as GeneratorCall, item.columns);
  }
  return compute(plan, pending);
}

export function hasKind(items: readonly Item[], kind: Typed['kind']): boolean {
  return items.some(({ value }) => contains(value, kind));
}

/** The columns that the items show. One that passes through keeps its qualifier. */
export function columnsOf(items: readonly Item[], input: Frame): Column[] {
  const known = new Map([...(input.hidden ?? []), ...input.columns].map((column) => [column.attribute.id, column]));
  return items.flatMap(({ columns }) =>
    columns.map((one) => {
      const column = known.get(one.id);
      return column?.attribute.label === one.label && column.attribute.nullable === one.nullable
        ? column
        : columnOf(one, column?.qualifier);
    }),
  );
}
