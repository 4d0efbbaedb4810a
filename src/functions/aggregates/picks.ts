/** Aggregates that pick one row's value. */
import { SparkError } from '../../core/errors.ts';
import { isOrderable } from '../../core/type-traits.ts';
import type { Call } from '../call.ts';
import { ANY } from '../coercion/type-class.ts';
import { aggregate, type Definition, literalArg, optional } from '../definition.ts';
import { needsOrderKey, orderKey } from '../sql/ordering.ts';
import type { Typed } from '../typed.ts';

export function checkOrderable({ type }: Typed, call: Call): void {
  if (!isOrderable(type)) throw call.mismatch('INVALID_ORDERING_TYPE', `the type "${type.sql()}" has no order`);
}

function extreme(name: 'min' | 'max', adjective: string): Definition[] {
  return [
    aggregate({
      name,
      doc: `The ${adjective} value.`,
      args: { col: ANY },
      resolve: ([col], call) => {
        checkOrderable(col, call);
        return {
          returns: col.type,
          sql: ([value], emit) =>
            needsOrderKey(col.type)
              ? emit.aggregate(`arg_${name}`, [value, orderKey(value.sql, col.type, emit)], { distinct: false })
              : emit.aggregate(name, [value], { distinct: false }),
        };
      },
    }),
    aggregate({
      name: `${name}_by`,
      doc: `The value in the row where \`ord\` is ${adjective}.`,
      args: { col: ANY, ord: ANY },
      resolve: ([col, ord], call) => {
        checkOrderable(ord, call);
        return {
          returns: col.type,
          sql: ([value, key], emit) => emit.aggregate(`arg_${name}_null`, [value, orderKey(key.sql, ord.type, emit)]),
        };
      },
    }),
  ];
}

export function skipsNulls(
  flag: Typed | undefined,
  call: Call,
  condition = 'INVALID_PARAMETER_VALUE.BOOLEAN',
): boolean {
  if (!flag) return call.ignoreNulls === true;
  if (flag.kind === 'constant' && typeof flag.value === 'boolean') return flag.value || call.ignoreNulls === true;
  const message = `Whether \`${call.name}\` ignores nulls must be the literal true or false.`;
  throw new SparkError(condition, message);
}

function edge(name: string, aliases: string[], end: 'first' | 'last', doc: string, flagName: string): Definition {
  return aggregate({
    name,
    aliases,
    doc,
    ignoreNulls: true,
    args: { col: ANY, [flagName]: optional(literalArg(ANY)) },
    resolve: ([col, flag], call) => {
      const ignoreNulls = skipsNulls(flag, call, '_LEGACY_ERROR_TEMP_1210');
      return {
        returns: col.type,
        operands: [col],
        variant: String(ignoreNulls),
        text: call.text([col]),
        sql: ([value], emit) => {
          const skipping = emit.windowed ? { ignoreNulls } : { filter: `(${value} IS NOT NULL)` };
          return emit.aggregate(end, [value], ignoreNulls ? skipping : {});
        },
      };
    },
  });
}

export const picks: readonly Definition[] = [
  ...extreme('min', 'least'),
  ...extreme('max', 'greatest'),
  edge(
    'first',
    ['first_value'],
    'first',
    'The first value, or with `ignorenulls` the first that is not null.',
    'ignorenulls',
  ),
  edge(
    'last',
    ['last_value'],
    'last',
    'The last value, or with `ignorenulls` the last that is not null.',
    'ignorenulls',
  ),
  edge('any_value', [], 'first', 'One of the values, with `ignoreNulls` one that is not null.', 'ignoreNulls'),
];
