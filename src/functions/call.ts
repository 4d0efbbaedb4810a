import type { Datum } from '../core/datum.ts';
import { SparkError } from '../core/errors.ts';
import type { DataType } from '../core/types.ts';
import type { CastMode } from './cast/index.ts';
import { implicitType } from './coercion/implicit.ts';
import { describe, type Expected } from './coercion/type-class.ts';
import { commonType } from './coercion/widen.ts';
import { defaultCastMode, implicitCast } from './convert.ts';
import type { Environment } from './environment.ts';
import { resolveFunction } from './resolve.ts';
import { attribute, isFoldable, type Lambda, type Typed } from './typed.ts';

export interface SortKey {
  readonly value: Typed;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

/** The clauses that a call may have besides its arguments. */
export interface CallClauses {
  readonly named?: readonly (readonly [name: string, value: Typed])[];
  readonly distinct?: boolean;
  readonly filter?: Typed;
  readonly ignoreNulls?: boolean;
  readonly withinGroup?: readonly SortKey[];
}

/** One use of a function, with the tools that its `resolve` needs. */
export class Call {
  /** The name as it was called, which may be an alias. */
  readonly name: string;
  readonly env: Environment;
  readonly distinct: boolean;
  readonly ignoreNulls: boolean | undefined;
  readonly withinGroup: readonly SortKey[];
  /** The arguments as they were written, before casts and fallbacks. */
  readonly written: readonly Typed[];

  constructor(name: string, written: readonly Typed[], env: Environment, clauses: CallClauses = {}) {
    this.name = name;
    this.written = written;
    this.env = env;
    this.distinct = clauses.distinct ?? false;
    this.ignoreNulls = clauses.ignoreNulls;
    this.withinGroup = clauses.withinGroup ?? [];
  }

  /** Another function, resolved as if the user had called it. */
  fn(name: string, ...args: Typed[]): Typed {
    return resolveFunction(name, args, this.env);
  }

  cast(value: Typed, type: DataType, mode: CastMode = defaultCastMode(this.env)): Typed {
    return implicitCast(value, type, mode);
  }

  /** The value cast to fit, as a parameter of that type would have it. */
  coerce(value: Typed, expected: Expected): Typed {
    const type = implicitType(value.type, expected, this.env.ansi);
    if (type) return this.cast(value, type);
    const detail = `"${value.text}" has the type "${value.type.sql()}", where ${describe(expected)} is needed`;
    throw this.mismatch('UNEXPECTED_INPUT_TYPE', detail);
  }

  /** The values cast to their common type. */
  unify(values: readonly Typed[], widen?: Parameters<typeof commonType>[2]): { type: DataType; values: Typed[] } {
    const types = values.map((value) => value.type);
    const type = commonType(types, this.env, widen);
    if (type) return { type, values: values.map((value) => this.cast(value, type)) };
    throw this.mismatch(
      'DATA_DIFF_TYPES',
      `the types ${types.map((t) => `"${t.sql()}"`).join(', ')} have no common type`,
    );
  }

  /** The value of an argument that Spark requires to be foldable. */
  constant(value: Typed): Datum {
    if (isFoldable(value)) return this.env.evaluate(value);
    throw this.mismatch('NON_FOLDABLE_INPUT', `"${value.text}" must be a constant`);
  }

  /** The value of a foldable argument, for a quicker lowering, or `undefined` where it varies by row. */
  tryConstant(value: Typed): Datum | undefined {
    return isFoldable(value) ? this.env.evaluate(value) : undefined;
  }

  /** Types a lambda. It may leave out the parameters after the first `required`. A plain value ignores them all. */
  bind(lambda: Typed, types: readonly { type: DataType; nullable: boolean }[], required = types.length): Lambda {
    const names = lambda.kind === 'unboundLambda' ? lambda.parameterNames : Array<string>(required).fill('col');
    if (names.length < required || names.length > types.length) {
      const message = `The lambda function of ${this.name} takes ${names.length} arguments, but is given ${required}.`;
      throw new SparkError('INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH', message);
    }
    const text = 'namedlambdavariable()';
    const parameters = names.map((name, i) => ({ ...attribute(name, types[i].type, types[i].nullable), text }));
    const body = lambda.kind === 'unboundLambda' ? lambda.resolveBody(parameters) : lambda;
    const { type, nullable } = body;
    return {
      kind: 'lambda',
      parameters,
      args: [body],
      type,
      nullable,
      text: this.text([body, ...parameters], 'lambdafunction'),
    };
  }

  /** `name(arg, …)`, the usual generated column name. */
  text(args: readonly Typed[], name = this.name): string {
    return `${name}(${this.distinct ? 'DISTINCT ' : ''}${args.map((arg) => arg.text).join(', ')})`;
  }

  /** A `DATATYPE_MISMATCH` of this sub-class. */
  mismatch(subClass: string, detail: string): SparkError {
    const [left, right] = this.written;
    const shown =
      /^\W/.test(this.name) && right ? `(${left.text} ${this.name} ${right.text})` : this.text(this.written);
    return new SparkError(`DATATYPE_MISMATCH.${subClass}`, `Cannot resolve "${shown}": ${detail}.`);
  }

  wrongCount(expected: string): SparkError {
    const message = `The function \`${this.name}\` takes ${expected} arguments, but was given ${this.written.length}.`;
    return new SparkError('WRONG_NUM_ARGS.WITHOUT_SUGGESTION', message);
  }
}
