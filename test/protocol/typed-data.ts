import fc from 'fast-check';
import * as T from '../../src/core/types.ts';

const long = fc.bigInt({ min: -(2n ** 62n), max: 2n ** 62n });
const bytes = fc.uint8Array({ maxLength: 5 });
const atoms = [
  [T.VOID, fc.constant(null)],
  [T.BOOLEAN, fc.boolean()],
  [T.TINYINT, fc.integer({ min: -128, max: 127 })],
  [T.SMALLINT, fc.integer({ min: -32768, max: 32767 })],
  [T.INT, fc.integer()],
  [T.BIGINT, long],
  [T.FLOAT, fc.float()],
  [T.DOUBLE, fc.double()],
  [new T.DecimalType(38, 4), fc.bigInt({ min: -(10n ** 37n), max: 10n ** 37n })],
  [T.STRING, fc.string({ unit: 'grapheme' })],
  [T.BINARY, bytes],
  [T.DATE, fc.integer()],
  [T.TIMESTAMP, long],
  [T.TIMESTAMP_NTZ, long],
  [T.YEAR_MONTH, fc.integer()],
  [T.DAY_TIME, long],
  [T.CALENDAR_INTERVAL, fc.tuple(fc.integer(), fc.integer(), fc.bigInt({ min: -(10n ** 15n), max: 10n ** 15n }))],
  [T.VARIANT, fc.tuple(bytes, bytes)],
];

const structOf = (fields) => [
  new T.StructType(fields.map(([type], index) => new T.StructField(`c${index}`, type))),
  fc.tuple(...fields.map(([, datum]) => fc.option(datum))),
];

/** A schema, and the arbitrary of its rows. */
export const { schemaAndRow } = fc.letrec((tie) => ({
  any: fc.oneof({ maxDepth: 3 }, fc.constantFrom(...atoms), tie('array'), tie('map'), tie('schemaAndRow')),
  array: tie('any').map(([type, datum]) => [new T.ArrayType(type), fc.array(fc.option(datum), { maxLength: 3 })]),
  map: tie('any').map(([type, datum]) => [
    new T.MapType(T.INT, type),
    fc.array(fc.tuple(fc.integer(), fc.option(datum)), { maxLength: 3 }),
  ]),
  schemaAndRow: fc.array(tie('any'), { minLength: 1, maxLength: 3 }).map(structOf),
}));
