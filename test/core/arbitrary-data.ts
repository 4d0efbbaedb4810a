/** Random types, and datums of them. */
import fc from 'fast-check';
import * as T from '../../src/core/types.ts';

const keyTypes = [T.INT, T.BIGINT, T.STRING, T.DATE];
const decimals = [
  [3, 1],
  [9, 2],
  [18, 0],
  [38, 10],
].map(([precision, scale]) => new T.DecimalType(precision, scale));
const scalars = [T.VOID, T.BOOLEAN, T.TINYINT, T.SMALLINT, T.FLOAT, T.DOUBLE, T.BINARY, T.TIMESTAMP, T.TIMESTAMP_NTZ];
const leaves = [...keyTypes, ...decimals, ...scalars, T.YEAR_MONTH, T.DAY_TIME, T.CALENDAR_INTERVAL, T.VARIANT];

const structOf = (types) => new T.StructType(types.map((type, i) => new T.StructField(`c${i}`, type)));

function anyType(depth) {
  const leaf = fc.constantFrom(...leaves);
  if (depth === 0) return leaf;
  const inner = anyType(depth - 1);
  return fc.oneof(
    { arbitrary: leaf, weight: 4 },
    inner.map((element) => new T.ArrayType(element)),
    fc.tuple(fc.constantFrom(...keyTypes), inner).map(([key, value]) => new T.MapType(key, value)),
    fc.array(inner, { maxLength: 3 }).map(structOf),
  );
}

const integer = (bits) => fc.integer({ min: -(2 ** (bits - 1)), max: 2 ** (bits - 1) - 1 });
const within = (limit) => fc.bigInt({ min: -limit, max: limit });
const long = fc.oneof(within(2n ** 63n - 1n), within(2n ** 54n), within(2n ** 33n));
const bytes = fc.uint8Array({ maxLength: 20 });

function nonNull(type) {
  switch (type.kind) {
    case 'void':
      return fc.constant(null);
    case 'boolean':
      return fc.boolean();
    case 'tinyint':
      return integer(8);
    case 'smallint':
      return integer(16);
    case 'int':
    case 'yearMonth':
      return integer(32);
    case 'date':
      return integer(24);
    case 'bigint':
    case 'dayTime':
      return long;
    case 'timestamp':
    case 'timestamp_ntz':
      return fc.oneof(within(2n ** 62n), within(2n ** 52n));
    case 'float':
      return fc.float();
    case 'double':
      return fc.double();
    case 'decimal':
      return within(10n ** BigInt(type.precision) - 1n);
    case 'string':
      return fc.oneof({ arbitrary: fc.string({ maxLength: 30 }), weight: 9 }, fc.string({ unit: 'binary' }));
    case 'binary':
      return bytes;
    case 'interval':
      return fc.tuple(integer(32), integer(32), long);
    case 'variant':
      return fc.tuple(bytes, bytes);
    case 'array':
      return fc.array(anyDatum(type.elementType), { maxLength: 4 });
    case 'map':
      return fc.uniqueArray(fc.tuple(nonNull(type.keyType), anyDatum(type.valueType)), {
        maxLength: 3,
        selector: ([key]) => key,
      });
    default:
      return fc.tuple(...type.fields.map((field) => anyDatum(field.dataType)));
  }
}

const anyDatum = (type) => fc.option(nonNull(type), { nil: null });

export const anyTable = fc
  .array(anyType(2), { minLength: 1, maxLength: 4 })
  .map(structOf)
  .chain((schema) => fc.array(nonNull(schema), { maxLength: 20, size: 'max' }).map((rows) => ({ schema, rows })));
