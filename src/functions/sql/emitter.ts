/** Lowers typed scalar expressions to DuckDB's SQL, and gives each function's `sql` its tools. */
import type { Datum } from '../../core/datum.ts';
import { internalError, type Origin, SparkError } from '../../core/errors.ts';
import type { DataType } from '../../core/types.ts';
import type { CastMode } from '../cast/index.ts';
import { defaultCastMode, implicitCast } from '../convert.ts';
import type { Environment } from '../environment.ts';
import { resolveFunction } from '../resolve.ts';
import { type Apply, attribute, type Typed } from '../typed.ts';
import type { CallbackOptions, RowCallback, SqlHost, TypedSql } from './context.ts';
import { sqlLiteral } from './dialect.ts';
import { once, onceEach } from './lambda.ts';

/** An operand longer than this is computed once, however often a function uses it. Repeating would be exponential. */
const LONGEST_REPEATED = 400;

interface OperandTraits {
  readonly nullable?: boolean;
  /** The value of a literal. */
  readonly value?: Datum;
  readonly volatile?: boolean;
  /** DuckDB allows no subquery inside a lambda. */
  readonly hasSubquery?: boolean;
  readonly invoke?: (parameters: readonly string[]) => string;
}

/** A lowered argument. In a template it stands for its SQL. */
export class Operand implements TypedSql {
  readonly sql: string;
  readonly type: DataType;
  readonly traits: OperandTraits;

  constructor(sql: string, type: DataType, traits: OperandTraits = {}) {
    this.sql = sql;
    this.type = type;
    this.traits = traits;
  }

  get nullable(): boolean {
    return this.traits.nullable ?? true;
  }

  /** The body of a lambda, with this SQL for its parameters. */
  invoke(...parameters: (string | Operand)[]): string {
    return this.traits.invoke!(parameters.map(String));
  }

  toString(): string {
    return this.sql;
  }
}

/** Lowers the nodes whose meaning depends on the query around them: columns, subqueries, aggregates. */
export type LeafLowering = (node: Typed, emit: Emitter) => Operand;

export interface AggregateClauses {
  /** A further condition on the rows, besides the user's FILTER. */
  readonly filter?: string;
  /** The text after ORDER BY, inside the call. */
  readonly orderBy?: string;
  /** Overrides the user's DISTINCT. */
  readonly distinct?: boolean;
  readonly ignoreNulls?: boolean;
}

/** The tools of an aggregate or window function. */
export interface AggregateEmitter extends Emitter {
  /**
   * One of DuckDB's aggregate or window functions, with the user's DISTINCT, FILTER and OVER. It gives the name of
   * a column, which is free to use several times and inside lambdas.
   */
  aggregate(name: string, args: readonly (string | Operand)[], clauses?: AggregateClauses): string;
  /** Whether this use has an OVER clause. */
  readonly windowed: boolean;
}

interface Shared {
  readonly host: SqlHost;
  readonly leaf: LeafLowering;
  readonly bound: Map<number, Operand>;
  readonly names: { count: number };
}

function occurrences(part: string, whole: string): number {
  return whole.split(part).length - 1;
}

export class Emitter {
  readonly env: Environment;
  private readonly shared: Shared;
  private readonly origins: readonly Origin[];

  protected constructor(env: Environment, shared: Shared, origins: readonly Origin[] = []) {
    this.env = env;
    this.shared = shared;
    this.origins = origins;
  }

  /** Without `leaf`, it lowers what reads no column, and casts and calls over `Operand`s made by hand. */
  static create(env: Environment, host: SqlHost, leaf: LeafLowering = unexpectedLeaf): Emitter {
    return new Emitter(env, { host, leaf, bound: new Map(), names: { count: 0 } });
  }

  /** An emitter for the same query whose errors point to the place of `node`, and that may see other columns. */
  at(node: Typed | undefined, leaf?: LeafLowering): Emitter {
    if (!node?.origins && !leaf) return this;
    return new Emitter(this.env, leaf ? { ...this.shared, leaf } : this.shared, node?.origins ?? this.origins);
  }

  lower(node: Typed): Operand {
    const { type, nullable } = node;
    switch (node.kind) {
      case 'constant':
        return this.literal(node.value, type);
      case 'attribute':
        return this.shared.bound.get(node.id) ?? this.shared.leaf(node, this);
      case 'lambda': {
        const invoke = (names: readonly string[]): string => {
          const values = node.parameters.map((one, i) => new Operand(names[i], one.type, { nullable: one.nullable }));
          return this.lowerWith(node.parameters, values, node.args[0]).sql;
        };
        return new Operand('', type, { nullable, invoke });
      }
      case 'apply':
        return this.at(node).apply(node);
      default:
        return this.shared.leaf(node, this);
    }
  }

  literal(value: Datum, type: DataType): Operand {
    return new Operand(sqlLiteral(value, type), type, { nullable: value === null, value });
  }

  /** Gives a piece of SQL its Spark type, so that `cast`, `call` and `js` can take it. */
  operand(sql: string, type: DataType): Operand {
    return new Operand(sql, type);
  }

  /** Spark's cast. */
  cast(value: Operand, type: DataType, mode: CastMode = defaultCastMode(this.env)): Operand {
    return this.compose([value], ([input]) => implicitCast(input, type, mode));
  }

  /** Another of Spark's functions, with Spark's meaning. */
  call(name: string, ...args: Operand[]): Operand {
    return this.compose(args, (inputs) => resolveFunction(name, inputs, this.env));
  }

  /** A name for a lambda's parameter that hides no other. */
  fresh(): string {
    return `v${++this.shared.names.count}`;
  }

  /** Computes `value` once for a body that uses it several times. A short value is just repeated. */
  let(value: string | Operand, body: (value: string) => string): string {
    const sql = String(value);
    return sql.length > LONGEST_REPEATED ? once(this, sql, body) : body(sql);
  }

  /** SQL that fails the query. `message` gets the text of each of the `details`. */
  fail(
    condition: string,
    message: string | ((...details: string[]) => string),
    ...details: (string | Operand)[]
  ): string {
    const text = (values: (string | null)[]): string =>
      typeof message === 'string' ? message : message(...values.map((value) => value ?? 'NULL'));
    return this.shared.host.raise(
      (...values) => this.place(new SparkError(condition, text(values))),
      ...details.map((detail) => `CAST(${detail} AS VARCHAR)`),
    );
  }

  /** SQL that runs a JavaScript function on each row's `Datum`s. */
  js(args: readonly TypedSql[], returns: DataType, run: RowCallback, options?: CallbackOptions): string {
    const placed: RowCallback = (...values) => {
      try {
        return run(...values);
      } catch (error) {
        throw error instanceof SparkError ? this.place(error) : error;
      }
    };
    return this.shared.host.callback(args, returns, placed, options);
  }

  private place(error: SparkError): SparkError {
    return this.origins.reduce((placed, origin) => placed.at(origin), error);
  }

  private apply(node: Apply): Operand {
    const operands = node.args.map((arg) => this.lower(arg));
    const volatile = node.volatile || operands.some(({ traits }) => traits.volatile);
    const hasSubquery = operands.some(({ traits }) => traits.hasSubquery);
    return new Operand(this.withoutRepeats(node, operands), node.type, {
      nullable: node.nullable,
      volatile,
      hasSubquery,
    });
  }

  private withoutRepeats(node: Apply, operands: readonly Operand[]): string {
    const sql = node.sql(operands, this);
    const inLambda = (operand: Operand): boolean => operand.traits.hasSubquery === true && sql.includes('lambda ');
    const costly = (operand: Operand): boolean =>
      (operand.traits.volatile === true || operand.sql.length > LONGEST_REPEATED) &&
      operand.traits.value === undefined &&
      occurrences(operand.sql, sql) > operands.reduce((sum, other) => sum + occurrences(operand.sql, other.sql), 0);
    if (!operands.some((operand) => costly(operand) || inLambda(operand))) return sql;
    const bound = operands.filter((operand) => costly(operand) || operand.traits.hasSubquery);
    return onceEach(this, bound.map(String), (...names) => {
      const replace = (operand: Operand): Operand => {
        const index = bound.indexOf(operand);
        return index < 0 ? operand : new Operand(names[index], operand.type, { nullable: operand.nullable });
      };
      return node.sql(operands.map(replace), this);
    });
  }

  private compose(values: readonly Operand[], build: (inputs: Typed[]) => Typed): Operand {
    const columns = values.map((value) => attribute('value', value.type, value.nullable));
    const inputs = columns.map((column, i): Typed => {
      const { value } = values[i].traits;
      return value === undefined ? column : { ...column, kind: 'constant', value };
    });
    return this.lowerWith(columns, values, build(inputs));
  }

  private lowerWith(columns: readonly { id: number }[], values: readonly Operand[], node: Typed): Operand {
    for (const [i, { id }] of columns.entries()) this.shared.bound.set(id, values[i]);
    const result = this.lower(node);
    for (const { id } of columns) this.shared.bound.delete(id);
    return result;
  }
}

function unexpectedLeaf(node: Typed): never {
  throw internalError(`"${node.text}" cannot be computed here.`);
}
