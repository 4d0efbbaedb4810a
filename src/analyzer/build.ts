/** Adds computed columns and filters to a typed plan, moving what cannot run inline into steps of its own. */
import { notImplemented } from '../core/errors.ts';
import type { DataType } from '../core/types.ts';
import { defaultCastMode, implicitCast } from '../functions/convert.ts';
import type { Environment } from '../functions/environment.ts';
import {
  type Attribute,
  attribute,
  contains,
  find,
  substitute,
  type Typed,
  type WindowCall,
} from '../functions/typed.ts';
import { Fingerprints } from './fingerprint.ts';
import type { Binding, Logical, Selection } from './logical.ts';

export function bind<Value extends Typed>(value: Value, label = value.label ?? value.text): Binding<Value> {
  return { attribute: attribute(label, value.type, value.nullable, value.metadata), value };
}

interface Hoisted {
  readonly plan: Logical;
  readonly values: readonly Typed[];
}

/** Replaces each call of this kind by a column that `step` adds to the plan, the innermost calls first. */
function hoist<Kind extends 'udf' | 'window'>(
  from: Hoisted,
  kind: Kind,
  step: (plan: Logical, bindings: Binding<Extract<Typed, { kind: Kind }>>[]) => Logical,
): Hoisted {
  if (!from.values.some((value) => contains(value, kind))) return from;
  const bindings: Binding<Extract<Typed, { kind: Kind }>>[] = [];
  const values = from.values.map((value) =>
    substitute(value, (node) => {
      if (node.kind === 'lambda' && kind === 'udf' && contains(node, kind))
        throw notImplemented('A UDF inside a lambda function');
      if (node.kind !== kind || node.args.some((arg) => contains(arg, kind))) return undefined;
      bindings.push(bind(node as Extract<Typed, { kind: Kind }>));
      return bindings.at(-1)!.attribute;
    }),
  );
  return hoist({ plan: step(from.plan, bindings), values }, kind, step);
}

export function hoistUdfs(plan: Logical, values: readonly Typed[]): Hoisted {
  return hoist({ plan, values }, 'udf', (input, calls) => {
    const args = asColumns(
      input,
      calls.flatMap(({ value }) => value.args),
    );
    const columns = [...args.output];
    const bindings = calls.map((call) => ({
      ...call,
      value: { ...call.value, args: columns.splice(0, call.value.args.length) },
    }));
    return { kind: 'udfs', input: args.plan, bindings };
  });
}

export function hoistWindows(plan: Logical, values: readonly Typed[]): Hoisted {
  return hoist({ plan, values }, 'window', (input, calls) => {
    // The keys become columns first, since DuckDB sorts no window by an expression that may raise an error.
    const keysOf = ({ args, call, partitionKeys, order }: WindowCall): Typed[] =>
      args.slice(call.args.length, call.args.length + partitionKeys + order.length);
    const keys = [...new Set(calls.flatMap(({ value }) => keysOf(value)))];
    const fingerprints = new Fingerprints();
    const distinct = [...new Map(keys.map((key) => [fingerprints.of(key), key])).values()];
    const columns = asColumns(input, distinct);
    const columnOf = new Map(distinct.map((key, i) => [fingerprints.of(key), columns.output[i]]));
    const keyed = calls.map(({ value }) => ({
      ...value,
      args: value.args.map((arg) => (keys.includes(arg) ? columnOf.get(fingerprints.of(arg))! : arg)),
    }));
    const plain = hoistUdfs(columns.plan, keyed);
    const bindings = calls.map((call, i) => ({ ...call, value: plain.values[i] as typeof call.value }));
    return { kind: 'window', input: plain.plan, bindings };
  });
}

export function compute(plan: Logical, bindings: readonly Binding[]): Logical {
  if (bindings.length === 0) return plan;
  // A later column may read an earlier one, which must be there before a UDF can be run on it.
  const ids = new Set(bindings.map((binding) => binding.attribute.id));
  const readsSibling = (node: Typed): boolean => node.kind === 'attribute' && ids.has(node.id);
  const split = bindings.findIndex(({ value }) => contains(value, 'udf') && find(value, readsSibling));
  if (split > 0) return compute(compute(plan, bindings.slice(0, split)), bindings.slice(split));
  const windowed = hoistWindows(
    plan,
    bindings.map(({ value }) => value),
  );
  const { plan: input, values } = hoistUdfs(windowed.plan, windowed.values);
  return { kind: 'compute', input, bindings: bindings.map((binding, i) => ({ ...binding, value: values[i] })) };
}

/** A column for each value. One that is a column already stays as it is. */
export function asColumns(plan: Logical, values: readonly Typed[]): Selection {
  const bindings: Binding[] = [];
  const output = values.map((value): Attribute => {
    if (value.kind === 'attribute') return value;
    bindings.push(bind(value));
    return bindings.at(-1)!.attribute;
  });
  return { plan: compute(plan, bindings), output };
}

export function castColumns({ plan, output }: Selection, types: readonly DataType[], env: Environment): Selection {
  return asColumns(
    plan,
    output.map((column, i) => implicitCast(column, types[i], defaultCastMode(env))),
  );
}

export function filter(plan: Logical, condition: Typed): Logical {
  const { plan: input, values } = hoistUdfs(plan, [condition]);
  return { kind: 'filter', input, condition: values[0] };
}
