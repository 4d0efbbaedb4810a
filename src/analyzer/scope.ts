/** What a name means at one place in a query. */
import { SparkError } from '../core/errors.ts';
import { nearest } from '../core/suggest.ts';
import { quoteName } from '../core/types.ts';
import { sameName } from '../functions/environment.ts';
import type { Attribute, Typed } from '../functions/typed.ts';
import type { ColumnReference, Expression } from '../plan/expression.ts';
import type { Context } from './context.ts';
import { extractField } from './expressions/fields.ts';
import { type Column, type Frame, layersOf, named } from './frame.ts';
import type { Aggregation } from './operators/aggregation.ts';

export interface Scope {
  readonly context: Context;
  readonly frame: Frame;
  /** Filters and sorts also see the columns that were projected away. */
  readonly deep?: boolean;
  /** The parameters of the lambdas around, innermost first. */
  readonly parameters?: readonly Attribute[];
  /** The aliases to the left in the same SELECT list. */
  readonly aliases?: readonly Attribute[];
  /** Tried before and after the frame: the input of an aggregate, and the SELECT list for GROUP BY. */
  readonly before?: (reference: ColumnReference) => Typed | undefined;
  readonly after?: (reference: ColumnReference) => Typed | undefined;
  /** Takes the aggregates that a subquery computes over this query's rows. */
  readonly aggregation?: Aggregation;
  /** How deep inside an expression this is. */
  readonly depth?: number;
  /** The first operand of the node being resolved, where that is resolved already. */
  readonly operand?: { readonly written: Expression; readonly value: Typed };
}

const MISFITS = new Set(['AMBIGUOUS_REFERENCE', 'FIELD_NOT_FOUND', 'INVALID_EXTRACT_BASE_FIELD_TYPE']);

/** Whether a name was found but cannot be used. HAVING and ORDER BY then look for it elsewhere. */
export function isMisfit(error: unknown): error is SparkError {
  return error instanceof SparkError && MISFITS.has(error.condition);
}

export function quotePath(parts: readonly string[]): string {
  return parts.map(quoteName).join('.');
}

/** Whether `prefix` is an ending of the column's qualifier. */
export function hasQualifier({ qualifier }: Column, prefix: readonly string[], context: Context): boolean {
  const skipped = qualifier.length - prefix.length;
  return skipped >= 0 && prefix.every((part, i) => sameName(part, qualifier[skipped + i], context.env));
}

export function isNamed(column: Column, name: string, context: Context): boolean {
  return sameName(column.attribute.label, name, context.env);
}

interface Match {
  readonly column: Column;
  /** How many parts of the name the column took. The rest are fields. */
  readonly length: number;
}

const LONGEST_QUALIFIER = 3;

function matchIn(
  columns: readonly Column[],
  parts: readonly string[],
  context: Context,
  shortest = 0,
): Match | undefined {
  for (let skip = Math.min(parts.length - 1, LONGEST_QUALIFIER); skip >= shortest; skip--) {
    const key = parts[skip].toLowerCase();
    const prefix = parts.slice(0, skip);
    const found = columns.filter(
      (one) => one.key === key && isNamed(one, parts[skip], context) && hasQualifier(one, prefix, context),
    );
    if (found.length === 0) continue;
    if (found.every(({ attribute }) => attribute.id === found[0].attribute.id || attribute.repeated))
      return { column: found[0], length: skip + 1 };
    const candidates = found.map((one) => quotePath([...one.qualifier, one.attribute.label])).join(', ');
    throw new SparkError(
      'AMBIGUOUS_REFERENCE',
      `The name ${quotePath(parts)} is ambiguous. It could be: [${candidates}].`,
    );
  }
  return undefined;
}

export function matchColumn(frame: Frame, parts: readonly string[], context: Context): Match | undefined {
  return matchIn(frame.columns, parts, context) ?? (frame.hidden && matchIn(frame.hidden, parts, context, 1));
}

function withFields(root: Typed, fields: readonly string[], context: Context): Typed {
  return fields.reduce((value, field) => ({ ...extractField(value, field, context.env), label: field }), root);
}

/** A column keeps the spelling that the user gave it. */
function matchedValue({ column, length }: Match, parts: readonly string[], context: Context): Typed {
  return withFields(named(column.attribute, parts[length - 1]), parts.slice(length), context);
}

export function findIn(frame: Frame, parts: readonly string[], context: Context): Typed | undefined {
  const match = matchColumn(frame, parts, context);
  return match && matchedValue(match, parts, context);
}

/** The one place in the plan that `df.col(name)` means. Of two, Spark takes the one that is itself a side of the join. */
export function chooseFrame<T>(
  planId: number,
  context: Context,
  shown: string,
  probe: (frame: Frame) => T | undefined,
): T | undefined {
  const found = (context.findings.frames.get(planId) ?? []).flatMap((frame) => {
    const result = probe(frame);
    return result === undefined ? [] : [{ result, direct: context.findings.joinSides.has(frame) }];
  });
  const chosen = found.length > 1 ? found.filter(({ direct }) => direct) : found;
  if (found.length === 0 || chosen.length === 1) return chosen[0]?.result;
  const message =
    `The column ${shown} is ambiguous, since its DataFrame is on both sides of a join. Give each side an alias, ` +
    "as in df.alias('a').join(df.alias('b'), F.col('a.id').equalTo(F.col('b.id'))).";
  throw new SparkError('AMBIGUOUS_COLUMN_REFERENCE', message);
}

export function visibleColumn(frame: Frame, id: number): Column | undefined {
  const has = (column: Column): boolean => column.attribute.id === id;
  return frame.columns.find(has) ?? frame.hidden?.find(has);
}

function matchReference(frame: Frame, { parts, planId }: ColumnReference, context: Context): Match | undefined {
  if (planId === undefined) return matchColumn(frame, parts, context);
  return chooseFrame(planId, context, quotePath(parts), (source) => {
    const match = matchColumn(source, parts, context);
    const column = match && visibleColumn(frame, match.column.attribute.id);
    return column && { column, length: match.length };
  });
}

export function findReference(frame: Frame, reference: ColumnReference, context: Context): Typed | undefined {
  const match = matchReference(frame, reference, context);
  return match && matchedValue(match, reference.parts, context);
}

function findParameter({ parameters, context }: Scope, { parts, planId }: ColumnReference): Typed | undefined {
  const parameter = planId === undefined && parameters?.find(({ label }) => sameName(label, parts[0], context.env));
  return parameter ? withFields(parameter, parts.slice(1), context) : undefined;
}

function findInFrame({ frame, deep, context }: Scope, reference: ColumnReference): Typed | undefined {
  for (const layer of deep ? layersOf(frame) : [frame]) {
    const found = findReference(layer, reference, context);
    if (found) return found;
  }
  return undefined;
}

function findAlias({ aliases = [], context }: Scope, { parts, planId }: ColumnReference): Typed | undefined {
  const found = planId === undefined ? aliases.filter(({ label }) => sameName(label, parts[0], context.env)) : [];
  if (found.length > 1) {
    const message = `The alias ${quoteName(parts[0])} is ambiguous: ${found.length} columns to its left have that name.`;
    throw new SparkError('AMBIGUOUS_LATERAL_COLUMN_ALIAS', message);
  }
  const text = `lateralAliasReference(${parts[0]})`;
  return found[0] && withFields({ ...found[0], text }, parts.slice(1), context);
}

/** Notes that the subquery reads this column of the query around it. */
export function outerColumn({ attribute, qualifier }: Column, context: Context): Attribute {
  context.outer!.used.set(attribute.id, attribute);
  return { ...attribute, text: `outer(${[...qualifier, attribute.label].join('.')})` };
}

function findOuter(context: Context, reference: ColumnReference): Typed | undefined {
  if (!context.outer) return undefined;
  const { frame, aggregation } = context.outer.scope;
  const match =
    (aggregation && matchReference(aggregation.input, reference, context)) ?? matchReference(frame, reference, context);
  return match && withFields(outerColumn(match.column, context), reference.parts.slice(match.length), context);
}

/** Spark's order: a lambda's parameter, a column, an alias to the left, a column of the query around. */
export function findColumn(scope: Scope, reference: ColumnReference): Typed | undefined {
  return (
    findParameter(scope, reference) ??
    scope.before?.(reference) ??
    findInFrame(scope, reference) ??
    scope.after?.(reference) ??
    findAlias(scope, reference) ??
    findOuter(scope.context, reference)
  );
}

export function unresolvedColumn(frame: Frame, parts: readonly string[]): SparkError {
  const names = frame.columns.map(({ attribute, qualifier }) =>
    quotePath([...(parts.length > 1 ? qualifier.slice(-1) : []), attribute.label]),
  );
  const near = nearest(quotePath(parts), names);
  const problem = `There is no column named ${quotePath(parts)}.`;
  if (near.length === 0) return new SparkError('UNRESOLVED_COLUMN.WITHOUT_SUGGESTION', problem);
  return new SparkError(
    'UNRESOLVED_COLUMN.WITH_SUGGESTION',
    `${problem} Did you mean one of these? [${near.join(', ')}]`,
  );
}

export function unresolvedReference({ frame, context }: Scope, { parts, planId }: ColumnReference): SparkError {
  if (planId === undefined) return unresolvedColumn(frame, parts);
  const [source] = context.findings.frames.get(planId) ?? [];
  if (source && !matchColumn(source, parts, context)) return unresolvedColumn(source, parts);
  const message =
    `The column ${quotePath(parts)} belongs to another DataFrame, or an earlier step has replaced or dropped it. ` +
    'Use F.col(name) for the column that has this name now.';
  return new SparkError('CANNOT_RESOLVE_DATAFRAME_COLUMN', message);
}
