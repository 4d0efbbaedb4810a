/** Aggregates that keep every value. */
import { containsType } from '../../core/type-traits.ts';
import { ArrayType, BINARY, STRING, VOID } from '../../core/types.ts';
import type { Call } from '../call.ts';
import { ANY } from '../coercion/type-class.ts';
import { constant } from '../constant.ts';
import { type Aggregate, aggregate, type Definition, literalArg, optional } from '../definition.ts';
import { sqlLiteral } from '../sql/dialect.ts';
import type { AggregateClauses, AggregateEmitter, Operand } from '../sql/emitter.ts';
import type { Typed } from '../typed.ts';
import { direction, orderBySql, withinGroupError } from './within-group.ts';

/** The values that are not null, as a list. It is null where there are none. */
export function listSql(value: Operand, emit: AggregateEmitter, clauses: AggregateClauses = {}): string {
  return emit.aggregate('list', [value], { filter: `(${value} IS NOT NULL)`, ...clauses });
}

function collected({ type }: Typed, list: (value: Operand, emit: AggregateEmitter) => string): Aggregate {
  const returns = new ArrayType(type, false);
  return {
    returns,
    nullable: false,
    sql: ([value], emit) => `coalesce(${list(value, emit)}, ${sqlLiteral([], returns)})`,
  };
}

function joined([value, delimiter]: readonly Typed[], call: Call): Aggregate {
  const keys = call.withinGroup;
  const separator = call.constant(delimiter) as string | Uint8Array | null;
  if (delimiter.type.kind !== 'void' && delimiter.type.kind !== value.type.kind) {
    throw call.mismatch('DATA_DIFF_TYPES', 'the values and the delimiter must both be text or both be binary');
  }
  const isValue = (key: Typed): boolean => key.text === value.text && key.type.kind === value.type.kind;
  if (call.distinct && (keys.length > 1 || !keys.every((key) => isValue(key.value)))) {
    throw withinGroupError('MISMATCH_WITH_DISTINCT_INPUT', 'with DISTINCT can only be ordered by its own value', call);
  }
  const order = keys.map((key) => `${key.value.text} ${direction(key)}`).join(', ');
  return {
    returns: value.type,
    operands: [value, delimiter, ...keys.map((key) => key.value)],
    variant: keys.map(direction).join(),
    text: `${call.text([value, delimiter], order ? 'listagg' : call.name)}${order && ` WITHIN GROUP (ORDER BY ${order})`}`,
    sql: ([part, , ...sortKeys], emit) => {
      const clauses = { orderBy: orderBySql(sortKeys, keys, emit) };
      if (part.type.kind === 'string')
        return emit.aggregate('string_agg', [part, sqlLiteral(separator ?? '', STRING)], clauses);
      const hexSeparator = `'${Buffer.from(separator ?? '').toString('hex')}'`;
      return `unhex(array_to_string(list_transform(${listSql(part, emit, clauses)}, lambda bytes: hex(bytes)), ${hexSeparator}))`;
    },
  };
}

export const collections: readonly Definition[] = [
  aggregate({
    name: 'collect_list',
    aliases: ['array_agg'],
    doc: 'The values that are not null, as an array.',
    args: { col: ANY },
    resolve: (args, call) => ({ ...collected(args[0], listSql), text: call.text(args, 'collect_list') }),
  }),
  aggregate({
    name: 'collect_set',
    doc: 'The distinct values that are not null, as an array.',
    args: { col: ANY },
    resolve: ([col], call) => {
      if (containsType(col.type, ({ kind }) => kind === 'map')) {
        throw call.mismatch('UNSUPPORTED_INPUT_TYPE', 'maps cannot be told apart');
      }
      // Spark promises no order. Sorting makes ours the same in every run.
      return collected(col, (value, emit) => `list_sort(${listSql(value, emit, { distinct: true })})`);
    },
  }),
  aggregate({
    name: 'listagg',
    aliases: ['string_agg'],
    doc: 'The texts or binary values joined into one, with the delimiter between them.',
    withinGroup: true,
    args: { col: [STRING, BINARY], delimiter: optional(literalArg([STRING, BINARY, VOID]), constant(null, VOID)) },
    resolve: joined,
  }),
];
