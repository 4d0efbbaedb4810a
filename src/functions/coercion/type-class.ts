/** The sets of types that a function's parameter may ask for. */
import { isFloating, isIntegral, isNumeric, isOrderable, isTimestamp, sameType } from '../../core/type-traits.ts';
import * as types from '../../core/types.ts';
import { ArrayType, type DataType, DecimalType, MapType, StructType, VOID } from '../../core/types.ts';

export interface TypeClass {
  readonly kind: 'class';
  readonly name: string;
  readonly accepts: (type: DataType) => boolean;
  /** What a value outside the class is cast to, where Spark casts it. */
  readonly fallback?: DataType;
  /** Only a bare NULL is cast to the fallback. */
  readonly onlyNull?: boolean;
}

/** A type, a class of types, or a list of these, of which the first that fits is taken. */
export type Expected = DataType | TypeClass | readonly (DataType | TypeClass)[];

export function typeClass(name: string, accepts: (type: DataType) => boolean, fallback?: DataType): TypeClass {
  return { kind: 'class', name, accepts, fallback };
}

function ofKind(name: string, fallback: DataType): TypeClass {
  return typeClass(name, ({ kind }) => kind === fallback.kind, fallback);
}

export const ANY = typeClass('ANY', () => true);
export const ORDERABLE = typeClass('a type that can be ordered', isOrderable);
export const NUMERIC = typeClass('NUMERIC', isNumeric, types.DOUBLE);
export const INTEGRAL = typeClass('INTEGRAL', isIntegral, types.INT);
export const FLOATING = typeClass('FLOAT or DOUBLE', isFloating, types.DOUBLE);
export const ANY_DECIMAL = ofKind('DECIMAL', new DecimalType(38, 18));
export const ANY_TIMESTAMP = typeClass('TIMESTAMP or TIMESTAMP_NTZ', isTimestamp, types.TIMESTAMP);
export const ANY_YEAR_MONTH = ofKind('INTERVAL YEAR TO MONTH', types.YEAR_MONTH);
export const ANY_DAY_TIME = ofKind('INTERVAL DAY TO SECOND', types.DAY_TIME);
export const ANY_ARRAY = ofKind('ARRAY', new ArrayType(VOID));
export const ANY_MAP = ofKind('MAP', new MapType(VOID, VOID));
export const ANY_STRUCT = ofKind('STRUCT', new StructType());
export const LAMBDA = typeClass('a lambda function', () => true);

/** Just these types: Spark's `ExpectsInputTypes`, which casts nothing but a bare NULL. */
export function exactly(expected: Expected): TypeClass {
  const [first] = alternatives(expected);
  const fallback = first.kind === 'class' ? first.fallback : first;
  return { ...typeClass(describe(expected), (type) => accepts(expected, type), fallback), onlyNull: true };
}

export function alternatives(expected: Expected): readonly (DataType | TypeClass)[] {
  return 'kind' in expected ? [expected] : expected;
}

export function accepts(expected: Expected, type: DataType): boolean {
  return alternatives(expected).some((one) => (one.kind === 'class' ? one.accepts(type) : sameType(one, type)));
}

export function describe(expected: Expected): string {
  return alternatives(expected)
    .map((one) => (one.kind === 'class' ? one.name : one.sql()))
    .join(' or ');
}
