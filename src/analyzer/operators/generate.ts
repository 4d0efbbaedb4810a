/** Generators in a SELECT list, a LATERAL VIEW or a FROM clause. */
import { notImplemented, SparkError } from '../../core/errors.ts';
import { isIntegral } from '../../core/type-traits.ts';
import { BIGINT } from '../../core/types.ts';
import { implicitType } from '../../functions/coercion/implicit.ts';
import { implicitCast } from '../../functions/convert.ts';
import { findFunction } from '../../functions/registry.ts';
import { type Attribute, attribute, type GeneratorCall, isFoldable } from '../../functions/typed.ts';
import type { Call } from '../../plan/expression.ts';
import type { LateralView, TableFunction } from '../../plan/plan.ts';
import { hoistUdfs, hoistWindows } from '../build.ts';
import type { Context } from '../context.ts';
import { checkScalar } from '../expressions/clauses.ts';
import { resolveExpression, resolveList } from '../expressions/resolve.ts';
import { columnOf, type Frame, frameOf, named, outputOf } from '../frame.ts';
import { type Logical, ONE_ROW } from '../logical.ts';
import { rangeFrame } from './leaves.ts';

export function generatedColumns({ columns, outer, text }: GeneratorCall, names: readonly string[]): Attribute[] {
  if (names.length > 0 && names.length !== columns.length) {
    throw new SparkError(
      'UDTF_ALIAS_NUMBER_MISMATCH',
      `"${text}" gives ${columns.length} columns, but has ${names.length} names.`,
    );
  }
  return columns.map((field, i) => attribute(names[i] ?? field.name, field.dataType, field.nullable || outer));
}

export function generate(input: Logical, generator: GeneratorCall, columns: readonly Attribute[]): Logical {
  const windowed = hoistWindows(input, generator.args);
  const { plan, values } = hoistUdfs(windowed.plan, windowed.values);
  return { kind: 'generate', input: plan, generator: { ...generator, args: values }, columns };
}

function resolveGenerator(call: Call, frame: Frame, context: Context): GeneratorCall {
  const value = resolveExpression(call, { context, frame });
  if (value.kind !== 'generator')
    throw new SparkError('UNSUPPORTED_GENERATOR.NOT_GENERATOR', `\`${call.name}\` is not a generator.`);
  checkScalar(value.args[0], 'a table function');
  return value;
}

export function resolveLateralView(node: LateralView, input: Frame, context: Context): Frame {
  const written = resolveGenerator(node.generator, input, context);
  const generator = { ...written, outer: written.outer || node.outer };
  const added = generatedColumns(generator, node.names);
  const columns = added.map((one) => columnOf(one, node.alias === undefined ? [] : [node.alias]));
  return {
    ...input,
    aggregation: undefined,
    plan: generate(input.plan, generator, added),
    columns: [...input.columns, ...columns],
  };
}

function resolveRange({ args }: Call, context: Context): Frame {
  if (args.length < 1 || args.length > 4) {
    throw new SparkError(
      'WRONG_NUM_ARGS.WITHOUT_SUGGESTION',
      `\`range\` takes 1 to 4 arguments, but was given ${args.length}.`,
    );
  }
  const numbers = resolveList(args, { context, frame: frameOf(ONE_ROW, []) }).map((arg) => {
    if (!isFoldable(arg))
      throw new SparkError(
        'NON_FOLDABLE_ARGUMENT',
        `The arguments of \`range\` must be constants, and "${arg.text}" is not.`,
      );
    const fits = isIntegral(arg.type) || implicitType(arg.type, BIGINT, context.env.ansi);
    const value = fits ? context.env.evaluate(implicitCast(arg, BIGINT, 'ansi')) : null;
    if (value === null)
      throw new SparkError('UNEXPECTED_INPUT_TYPE', `\`range\` takes whole numbers, and "${arg.text}" is none.`);
    return value as bigint;
  });
  const [start, end, step = 1n] = numbers.length === 1 ? [0n, ...numbers] : numbers;
  return rangeFrame(start, end, step);
}

function tableFunctionFrame(call: Call, context: Context): Frame {
  if (call.name === 'range') return resolveRange(call, context);
  if (findFunction(call.name)?.kind !== 'generator') {
    if (call.name === 'collations' || call.name === 'sql_keywords')
      throw notImplemented(`The table function \`${call.name}\``);
    throw new SparkError('UNRESOLVABLE_TABLE_VALUED_FUNCTION', `There is no table function named \`${call.name}\`.`);
  }
  const generator = resolveGenerator(call, frameOf(ONE_ROW, []), context);
  const columns = generatedColumns(generator, []);
  return frameOf(generate(ONE_ROW, generator, columns), columns);
}

export function resolveTableFunction({ call, names }: TableFunction, context: Context): Frame {
  const frame = tableFunctionFrame(call, context);
  if (!names?.length) return frame;
  if (names.length === frame.columns.length)
    return frameOf(
      frame.plan,
      outputOf(frame).map((one, i) => named(one, names[i])),
    );
  const message = `\`${call.name}\` gives ${frame.columns.length} columns, but has ${names.length} names.`;
  throw new SparkError('NUM_TABLE_VALUE_ALIASES_MISMATCH', message);
}
