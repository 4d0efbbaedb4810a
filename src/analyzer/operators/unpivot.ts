/** UNPIVOT: each row once for each group of columns. */
import { SparkError } from '../../core/errors.ts';
import { STRING } from '../../core/types.ts';
import { commonType, widerTypeWithoutStrings } from '../../functions/coercion/widen.ts';
import { constant } from '../../functions/constant.ts';
import { defaultCastMode, implicitCast } from '../../functions/convert.ts';
import { resolveFunction } from '../../functions/resolve.ts';
import { type GeneratorCall, references, type Typed } from '../../functions/typed.ts';
import type { Unpivot } from '../../plan/plan.ts';
import { filter } from '../build.ts';
import type { Context } from '../context.ts';
import { type Field, structOf } from '../expressions/fields.ts';
import { resolveList } from '../expressions/resolve.ts';
import { type Frame, outputOf } from '../frame.ts';
import { generatedColumns } from './generate.ts';
import { columnsOf, computeItems, type Item, resolveItems } from './select-list.ts';

interface Group {
  readonly label: string;
  readonly values: readonly Typed[];
}

function groupOf(values: readonly Typed[], label?: string): Group {
  return { values, label: label ?? values.map((value) => value.label ?? value.text).join('_') };
}

export function resolveUnpivot(node: Unpivot, input: Frame, context: Context): Frame {
  const { env } = context;
  const scope = { context, frame: input };
  const fn = (name: string, ...args: Typed[]): Typed => resolveFunction(name, args, env);
  const unused = (values: readonly Typed[]): Item[] => {
    const used = new Set(values.flatMap(references).map(({ id }) => id));
    return outputOf(input)
      .filter(({ id }) => !used.has(id))
      .map((value) => ({ value, columns: [value] }));
  };
  const givenIds = node.ids && resolveItems(node.ids, scope);
  const groups =
    node.groups?.flatMap(({ columns, label }) => {
      const values = resolveList(columns, scope);
      return columns.length === 1 ? values.map((value) => groupOf([value], label)) : [groupOf(values, label)];
    }) ?? unused(givenIds?.map(({ value }) => value) ?? []).map(({ value }) => groupOf([value]));
  if (groups.length === 0) throw new SparkError('UNPIVOT_REQUIRES_VALUE_COLUMNS', 'There is no column to unpivot.');
  if (groups.some(({ values }) => values.length !== node.valueColumns.length)) {
    throw new SparkError(
      'UNPIVOT_VALUE_SIZE_MISMATCH',
      `Each group of an unpivot needs ${node.valueColumns.length} columns.`,
    );
  }
  const types = node.valueColumns.map((name, i) => {
    const own = groups.map(({ values }) => values[i].type);
    const type = commonType(own, env, widerTypeWithoutStrings);
    if (type) return type;
    const shown = [...new Set(own.map((one) => one.sql()))].join(', ');
    throw new SparkError(
      'UNPIVOT_VALUE_DATA_TYPE_MISMATCH',
      `The columns that go into \`${name}\` have no common type: ${shown}.`,
    );
  });
  const rows = groups.map(({ label, values }) => {
    const cells = values.map(
      (value, i): Field => [node.valueColumns[i], implicitCast(value, types[i], defaultCastMode(env))],
    );
    return structOf([[node.nameColumn, constant(label, STRING)], ...cells], env);
  });
  const generator = fn('inline', fn('array', ...rows)) as GeneratorCall;
  const added = generatedColumns(generator, []);
  const items = [...(givenIds ?? unused(groups.flatMap(({ values }) => values))), { value: generator, columns: added }];
  const plan = computeItems(input.plan, items);
  const present = added
    .slice(1)
    .map((column) => fn('isnotnull', column))
    .reduce((a, b) => fn('or', a, b));
  return { plan: node.includeNulls ? plan : filter(plan, present), columns: columnsOf(items, input) };
}
