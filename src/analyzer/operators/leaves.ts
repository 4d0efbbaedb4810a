/** The plans that rows start from. */

import { SparkError } from '../../core/errors.ts';
import { BIGINT, STRING, type StructType } from '../../core/types.ts';
import { commonType, widerTypeWithoutStrings } from '../../functions/coercion/widen.ts';
import { defaultCastMode, implicitCast } from '../../functions/convert.ts';
import { attribute, find, isVolatile, type Typed } from '../../functions/typed.ts';
import { parseQuery, withoutLengthLimits } from '../../parser/index.ts';
import type { External, Local, Plan, Read, Sql, Table, Values } from '../../plan/plan.ts';
import type { Context } from '../context.ts';
import { resolveExpression } from '../expressions/resolve.ts';
import { attributesOf, type Frame, frameOf } from '../frame.ts';
import { ONE_ROW, type Source } from '../logical.ts';
import { withQualifier } from './columns.ts';

export function rangeFrame(start: bigint, end: bigint, step: bigint): Frame {
  if (step === 0n) throw new SparkError('FAILED_FUNCTION_CALL', 'The step of a range cannot be 0.');
  const output = [attribute('id', BIGINT, false)];
  return frameOf({ kind: 'range', start, end, step, output }, output);
}

export function resolveLocal({ schema, batches }: Local): Frame {
  const output = attributesOf(schema.fields);
  return frameOf({ kind: 'local', schema, batches, output }, output);
}

function invalidValues(subClass: string, message: string): SparkError {
  return new SparkError(`INVALID_INLINE_TABLE.${subClass}`, message);
}

function checkConstant(value: Typed): Typed {
  if (!isVolatile(value) && !find(value, ({ kind }) => kind !== 'constant' && kind !== 'apply' && kind !== 'lambda'))
    return value;
  throw invalidValues(
    'CANNOT_EVALUATE_EXPRESSION_IN_INLINE_TABLE',
    `VALUES takes constants, and "${value.text}" is none.`,
  );
}

export function resolveValues(node: Values, context: Context): Frame {
  const { env } = context;
  const scope = { context, frame: frameOf(ONE_ROW, []) };
  const written = node.rows.map((row) => row.map((cell) => resolveExpression(cell, scope)));
  const names = node.names ?? written[0].map((_, i) => `col${i + 1}`);
  const ragged = written.findIndex((row) => row.length !== names.length);
  if (ragged >= 0) {
    throw invalidValues(
      'NUM_COLUMNS_MISMATCH',
      `Row ${ragged + 1} of VALUES has ${written[ragged].length} columns, not ${names.length}.`,
    );
  }
  const output = names.map((name, i) => {
    const type = commonType(
      written.map((row) => checkConstant(row[i]).type),
      env,
      widerTypeWithoutStrings,
    );
    if (!type)
      throw invalidValues('INCOMPATIBLE_TYPES_IN_INLINE_TABLE', `The values of \`${name}\` have no common type.`);
    return attribute(
      name,
      type,
      written.some((row) => row[i].nullable),
    );
  });
  const rows = written.map((row) => row.map((cell, i) => implicitCast(cell, output[i].type, defaultCastMode(env))));
  return frameOf({ kind: 'values', rows, output }, output);
}

function scanFrame(source: Source, qualifier?: readonly string[]): Frame {
  const output = attributesOf((withoutLengthLimits(source.schema) as StructType).fields);
  const file = source.hasFiles ? [attribute('input_file_name()', STRING, false)] : [];
  return frameOf({ kind: 'scan', source, output: [...output, ...file] }, output, qualifier);
}

export function resolveRead(node: Read | External, context: Context): Frame {
  return scanFrame(context.wait(node, () => context.catalog.read(node)));
}

/** A view sees neither the CTEs nor the columns of the query that uses it. */
function viewFrame(plan: Plan, qualifier: readonly string[], context: Context): Frame {
  return withQualifier(context.resolve(plan, { ...context, commonTables: new Map(), outer: undefined }), qualifier);
}

/** For whatever is no Delta table. */
export function refuseTimeTravel({ name, options }: Pick<Table, 'name' | 'options'>): void {
  if ((options?.versionasof ?? options?.timestampasof) === undefined) return;
  throw new SparkError(
    'UNSUPPORTED_FEATURE.TIME_TRAVEL',
    `${name.join('.')} is no Delta table, and has no older versions.`,
  );
}

export function resolveTable(node: Table, context: Context): Frame {
  const { catalog, views } = context;
  const key = node.name.join('.').toLowerCase();
  const common = node.name.length === 1 && context.commonTables.get(key);
  const view = views ? views.get(key) : catalog.temporaryView(key);
  if (common || view) refuseTimeTravel(node);
  if (common) return withQualifier(common(context), node.name);
  if (view) return viewFrame(view, node.name, context);
  const content = context.wait(JSON.stringify([node.name, node.options, node.streaming]), () => catalog.table(node));
  return 'plan' in content
    ? viewFrame(content.plan, content.qualifier, context)
    : scanFrame(content.source, content.qualifier);
}

const parsed = new WeakMap<Sql, Plan>();

export function resolveSql(node: Sql, context: Context): Frame {
  if (!parsed.has(node)) parsed.set(node, parseQuery(node.text, node.parameters));
  return context.resolve(parsed.get(node)!, context);
}
