import { schemaTree } from '../api/dataframe/display/schema-tree.ts';
import { isPromiseLike, type SchemaLike, structOf } from '../api/session/schemas.ts';
import { SparkError } from '../core/errors.ts';
import { asNullable } from '../core/type-traits.ts';
import { StructField, StructType } from '../core/types.ts';

export interface SchemaComparison {
  /** Whether a column, field or element may be null is ignored, unless this is false. */
  readonly ignoreNullable?: boolean;
  /** Matches the columns by name. */
  readonly ignoreColumnOrder?: boolean;
  /** Matches the columns by position. */
  readonly ignoreColumnName?: boolean;
}

/**
 * The positions of the columns in the order in which they are compared.
 * @internal
 */
export function comparedOrder(names: readonly string[], { ignoreColumnOrder }: SchemaComparison): number[] {
  const positions = [...names.keys()];
  return ignoreColumnOrder
    ? positions.sort((a, b) => (names[a] < names[b] ? -1 : Number(names[a] > names[b])))
    : positions;
}

function comparable(schema: StructType, options: SchemaComparison): string {
  const { fields } = (options.ignoreNullable ?? true) ? asNullable(schema) : schema;
  const ordered = comparedOrder(schema.fieldNames(), options).map((position) => fields[position]);
  const renamed = ordered.map(({ dataType, nullable }, index) => new StructField(`_${index + 1}`, dataType, nullable));
  return schemaTree(new StructType(options.ignoreColumnName ? renamed : ordered));
}

/**
 * Throws `DIFFERENT_SCHEMA` unless the schemas have the same names and types.
 *
 * @example
 * assertSchemaEqual(await df.schema(), 'id bigint, name string');
 */
export function assertSchemaEqual(
  actual: StructType | string,
  expected: StructType | string,
  options?: SchemaComparison,
): void;
export function assertSchemaEqual(actual: SchemaLike, expected: SchemaLike, options?: SchemaComparison): Promise<void>;
export function assertSchemaEqual(actual: SchemaLike, expected: SchemaLike, options: SchemaComparison = {}): unknown {
  if (isPromiseLike(actual) || isPromiseLike(expected)) {
    return Promise.all([actual, expected]).then((schemas) => assertSchemaEqual(...schemas, options));
  }
  const [got, wanted] = [actual, expected].map((schema) => comparable(structOf(schema), options));
  if (got === wanted) return;
  throw new SparkError('DIFFERENT_SCHEMA', `The schemas differ.\nActual: ${got}Expected: ${wanted}`);
}
