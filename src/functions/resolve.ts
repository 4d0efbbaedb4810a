/** Turns a function's name and typed arguments into a typed expression. */
import { SparkError } from '../core/errors.ts';
import { matchArguments } from './arguments.ts';
import { Call, type CallClauses } from './call.ts';
import type { Aggregate, AggregateDefinition, Definition, Scalar } from './definition.ts';
import type { Environment } from './environment.ts';
import { lookUpFunction } from './registry.ts';
import type { AggregateCall, Apply, GeneratorCall, Typed } from './typed.ts';

function checkClauses(definition: Definition, name: string, clauses: CallClauses): void {
  const traits: Partial<AggregateDefinition> = definition.kind === 'aggregate' ? definition : {};
  const aggregates = definition.kind === 'aggregate' && !traits.window;
  const refused =
    (clauses.distinct && !aggregates && 'DISTINCT') ||
    (clauses.filter && !aggregates && 'a FILTER clause') ||
    (clauses.ignoreNulls && !traits.ignoreNulls && 'IGNORE NULLS') ||
    (clauses.withinGroup?.length && !traits.withinGroup && 'WITHIN GROUP');
  if (!refused) return;
  throw new SparkError(
    'INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX',
    `The function \`${name}\` does not take ${refused}.`,
  );
}

/** What scalar and aggregate calls have in common. */
function describeCall(implementation: Scalar | Aggregate, given: readonly Typed[], call: Call, nullByDefault: boolean) {
  const args = implementation.operands ?? given;
  const of = <T>(value: T | ((args: readonly Typed[]) => T)): T => (value instanceof Function ? value(args) : value);
  const shown = given.map((arg, i) => (arg.kind === 'unboundLambda' ? args[i] : arg));
  return {
    args,
    variant: implementation.variant,
    type: of(implementation.returns),
    nullable: of(implementation.nullable ?? (nullByDefault || args.some((arg) => arg.nullable))),
    text: of(implementation.text ?? call.text(shown)),
  };
}

function applyOf(name: string, scalar: Scalar, args: readonly Typed[], call: Call): Apply {
  const described = describeCall(scalar, args, call, false);
  const { volatile, unfoldable } = scalar;
  const sql: Apply['sql'] =
    'sql' in scalar
      ? scalar.sql
      : (operands, emit) => emit.js(operands, described.type, scalar.js, { nulls: scalar.nulls, volatile });
  return { kind: 'apply', name, ...described, sql, volatile, unfoldable };
}

/** The same value under another text. It is no longer a column by that column's name. */
export function renamed(value: Typed, text: string): Typed {
  if (value.kind !== 'attribute') return { ...value, text, label: undefined };
  const { type, nullable } = value;
  return { kind: 'apply', name: 'identity', type, nullable, text, args: [value], sql: ([operand]) => operand.sql };
}

export function resolveFunction(
  name: string,
  written: readonly Typed[],
  env: Environment,
  clauses: CallClauses = {},
): Typed {
  const definition = lookUpFunction(name);
  checkClauses(definition, name, clauses);
  const call = new Call(name, written, env, clauses);
  const args = matchArguments(definition, call, clauses.named);
  switch (definition.kind) {
    case 'scalar': {
      const result = definition.resolve(args, call);
      return 'returns' in result ? applyOf(definition.name, result, args, call) : renamed(result, call.text(args));
    }
    case 'aggregate': {
      const result = definition.resolve(args, call);
      const { distinct, filter } = clauses;
      const described = describeCall(result, args, call, true);
      const node: AggregateCall = {
        kind: 'aggregate',
        name: definition.name,
        ...described,
        sql: result.sql,
        distinct,
        window: definition.window,
      };
      return filter
        ? { ...node, filtered: true, args: [...node.args, filter], text: `${node.text} FILTER (WHERE ${filter.text})` }
        : node;
    }
    case 'generator': {
      const {
        elements,
        columns,
        position = false,
        spread = false,
        outer = false,
        text,
      } = definition.resolve(args, call);
      const shape = { type: elements.type, nullable: false, args: [elements], text: text ?? call.text(args) };
      return {
        kind: 'generator',
        name: definition.name,
        ...shape,
        columns,
        position,
        spread,
        outer,
      } satisfies GeneratorCall;
    }
  }
}

/** An implementation that is just another expression, for an entry that must set its own `text` or `nullable`. */
export function via(value: Typed): Scalar {
  return { returns: value.type, nullable: value.nullable, operands: [value], sql: ([operand]) => operand.sql };
}
