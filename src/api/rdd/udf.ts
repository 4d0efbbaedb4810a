/** Functions of the user's as columns and in SQL. */
import { type DataType, STRING } from '../../core/types.ts';
import { foreignCode } from '../../engine/job-foreign.ts';
import type { Udf } from '../../plan/expression.ts';
import { textArgument } from '../dataframe/arguments.ts';
import { Column, expressionOf, placed, referenceOf } from '../dataframe/column.ts';
import { atCallSite } from '../dataframe/literals.ts';
import type { ColumnOrName, Untyped } from '../dataframe/typing/columns.ts';
import type { Runtime } from '../session/runtime.ts';
import { dataTypeOf } from '../session/schemas.ts';
import { functionArgument } from './arguments.ts';

type RowFunction<Result = unknown> = (...args: Untyped[]) => Result;

/** A function as a column function. Strings among its arguments are names of columns. */
export interface UserDefinedFunction<Result = Untyped> {
  (...cols: ColumnOrName[]): Column<Result | null>;
  /** The same function, marked as one that may give another answer each time. */
  asNondeterministic(): UserDefinedFunction<Result>;
}

type ReturnTypeArgument = DataType | string | { readonly returnType: DataType | string };

const definitions = new WeakMap<object, Udf>();

function columnFunction<Result>(udf: Udf): UserDefinedFunction<Result> {
  const argument = (col: unknown) =>
    typeof col === 'string' || col instanceof Column ? referenceOf(col) : expressionOf(col);
  const call = (...cols: unknown[]) => placed({ kind: 'udf', udf, args: cols.map(argument) });
  definitions.set(call, udf);
  return Object.assign(call, { asNondeterministic: () => columnFunction<Result>({ ...udf, deterministic: false }) });
}

function definitionOf(f: RowFunction, type: ReturnTypeArgument, name: string): Udf {
  return atCallSite(() => ({
    ...foreignCode({ kind: 'scalar', name }, functionArgument('f', f)),
    name,
    returnType: dataTypeOf(typeof type === 'object' && type !== null && 'returnType' in type ? type.returnType : type),
    deterministic: true,
  }));
}

/**
 * Makes a column function of a JavaScript function, which runs on all cores. It is given `null` for a null.
 *
 * @example
 * const initial = F.udf((name: string) => name[0], 'string');
 * df.select(initial('name'));
 */
export function udf<Result>(
  f: RowFunction<Result>,
  returnType: ReturnTypeArgument = STRING,
): UserDefinedFunction<Result> {
  return columnFunction(definitionOf(f, returnType, f?.name || 'udf'));
}

/** `spark.udf`. */
export class UdfRegistration {
  readonly #runtime: Runtime;

  /** @internal */
  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /**
   * Names a function for SQL in this session. Statements that are called later can use it.
   *
   * @example
   * spark.udf.register('twice', (n: number) => n * 2, 'bigint');
   * await spark.sql('SELECT twice(id) FROM range(3)').show();
   */
  register<Result>(name: string, f: UserDefinedFunction<Result>): UserDefinedFunction<Result>;
  register<Result>(name: string, f: RowFunction<Result>, returnType?: ReturnTypeArgument): UserDefinedFunction<Result>;
  register(name: string, f: RowFunction, returnType: ReturnTypeArgument = STRING): UserDefinedFunction {
    textArgument('name', name);
    const definition = { ...(definitions.get(f) ?? definitionOf(f, returnType, name)), name };
    void this.#runtime.command({ kind: 'registerUdf', udf: definition });
    return columnFunction(definition);
  }
}
