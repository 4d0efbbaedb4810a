/** Expands `*`, `t.*`, `* EXCEPT (…)` and regular expressions into the columns that they stand for. */
import { SparkError } from '../../core/errors.ts';
import { type Environment, sameName } from '../../functions/environment.ts';
import { matcherFor } from '../../functions/regex/matcher.ts';
import type { Typed } from '../../functions/typed.ts';
import type { RegexColumns, Star } from '../../plan/expression.ts';
import { type Column, columnOf, type Frame } from '../frame.ts';
import {
  chooseFrame,
  findColumn,
  hasQualifier,
  matchColumn,
  outerColumn,
  quotePath,
  type Scope,
  unresolvedColumn,
  visibleColumn,
} from '../scope.ts';
import { type Field, fieldPosition, fieldsOf, rebuildStruct } from './fields.ts';

function qualified(frame: Frame, target: readonly string[], scope: Scope): Column[] {
  const columns = [...(frame.hidden ?? []), ...frame.columns].filter((column) =>
    hasQualifier(column, target, scope.context),
  );
  const hiddenIds = new Set(frame.hidden?.map(({ attribute }) => attribute.id));
  return columns.filter(
    ({ attribute }, i) =>
      !hiddenIds.has(attribute.id) || columns.findIndex((c) => c.attribute.id === attribute.id) === i,
  );
}

function ofDataFrame(planId: number, { frame, context }: Scope): Typed[] {
  const found = chooseFrame(planId, context, '*', (source) => {
    const columns = source.columns.map(({ attribute }) => visibleColumn(frame, attribute.id)?.attribute);
    return columns.every((column) => column !== undefined) ? columns : undefined;
  });
  if (found) return found;
  throw new SparkError(
    'CANNOT_RESOLVE_DATAFRAME_COLUMN',
    'The columns of * belong to another DataFrame, or were dropped.',
  );
}

function ofTarget(target: readonly string[], scope: Scope): Typed[] {
  const { frame, context } = scope;
  const own = qualified(frame, target, scope);
  if (own.length > 0) return own.map(({ attribute }) => attribute);
  const outer =
    context.outer && !matchColumn(frame, target, context) ? qualified(context.outer.scope.frame, target, scope) : [];
  if (outer.length > 0) return outer.map((column) => outerColumn(column, context));
  const struct = findColumn(scope, { kind: 'column', parts: target });
  if (struct?.type.kind === 'struct')
    return fieldsOf(struct, context.env).map(([label, value]) => ({ ...value, label }));
  const problem = struct ? `it is "${struct.type.sql()}", not a struct` : 'no table or column has that name';
  throw new SparkError('CANNOT_RESOLVE_STAR_EXPAND', `Cannot expand ${quotePath(target)}.*: ${problem}.`);
}

/** The value without the fields at these paths, or nothing where one path is empty. */
function without(value: Typed, paths: readonly (readonly string[])[], env: Environment): Typed | undefined {
  if (paths.length === 0) return value;
  if (paths.some((path) => path.length === 0)) {
    if (paths.length === 1) return undefined;
    throw new SparkError(
      'EXCEPT_OVERLAPPING_COLUMNS',
      `The EXCEPT list names "${value.text}", or a part of it, more than once.`,
    );
  }
  const { type } = value;
  if (type.kind !== 'struct') {
    const condition =
      type.kind === 'array' || type.kind === 'map'
        ? 'EXCEPT_NESTED_COLUMN_INVALID_TYPE'
        : 'INVALID_EXTRACT_BASE_FIELD_TYPE';
    throw new SparkError(condition, `EXCEPT cannot take a field out of "${value.text}", which is "${type.sql()}".`);
  }
  for (const [name] of paths) fieldPosition(type, name, env);
  const fields = fieldsOf(value, env).flatMap(([name, field]): Field[] => {
    const kept = without(
      field,
      paths.filter((path) => sameName(path[0], name, env)).map((path) => path.slice(1)),
      env,
    );
    return kept ? [[name, kept]] : [];
  });
  return { ...rebuildStruct(value, fields, env), label: value.label! };
}

function except(values: readonly Typed[], paths: readonly (readonly string[])[], { frame, context }: Scope): Typed[] {
  const columns = values.map((value, id) => {
    const known = value.kind === 'attribute' ? visibleColumn(frame, value.id) : undefined;
    return columnOf({ ...value, kind: 'attribute', id, label: value.label! }, known?.qualifier);
  });
  const listed: Frame = { plan: frame.plan, columns };
  const excluded = paths.map((parts) => {
    const match = matchColumn(listed, parts, context);
    if (!match) throw unresolvedColumn(listed, parts);
    return { position: match.column.attribute.id, path: parts.slice(match.length) };
  });
  return values.flatMap(
    (value, i) =>
      without(
        value,
        excluded.filter(({ position }) => position === i).map(({ path }) => path),
        context.env,
      ) ?? [],
  );
}

export function expandStar(star: Star | RegexColumns, scope: Scope): Typed[] {
  const all = scope.frame.columns.map(({ attribute }) => attribute);
  if (star.kind === 'regexColumns') {
    const pattern = matcherFor(`${scope.context.env.caseSensitive ? '' : '(?i)'}\\A(?:${star.pattern})\\z`);
    return all.filter(({ label }) => pattern.first(label));
  }
  if (star.planId !== undefined && !star.target) return ofDataFrame(star.planId, scope);
  const values = star.target ? ofTarget(star.target, scope) : all;
  return star.except ? except(values, star.except, scope) : values;
}
