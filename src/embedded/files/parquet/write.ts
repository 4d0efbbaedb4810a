import { notImplemented } from '../../../core/errors.ts';
import { textSetting } from '../../../core/settings.ts';
import type { DataType, StructField, StructType } from '../../../core/types.ts';
import { sqlField, sqlString } from '../../../functions/sql/dialect.ts';
import type { Emitter, Operand } from '../../../functions/sql/emitter.ts';
import type { FileEncoding, FormatContext } from '../format.ts';
import { checkDistinctNames } from '../formats.ts';
import { mapElements, mapEntries, sqlName, unlessNull } from '../sql.ts';
import { chooseCodec } from '../write/codec.ts';
import { SPARK_SCHEMA_KEY } from './footers.ts';

const CODEC = textSetting('spark.sql.parquet.compression.codec', 'snappy');

/** Spark's name, then DuckDB's and the mark in the file's name. */
const CODECS = {
  none: ['uncompressed', ''],
  uncompressed: ['uncompressed', ''],
  snappy: ['snappy', 'snappy.'],
  gzip: ['gzip', 'gz.'],
  zstd: ['zstd', 'zstd.'],
  brotli: ['brotli', 'br.'],
  lz4: ['lz4_raw', 'lz4raw.'],
  lz4_raw: ['lz4_raw', 'lz4raw.'],
};

function storedNames(fields: readonly StructField[], emit: Emitter): string[] {
  // DuckDB would rename these.
  checkDistinctNames(fields, { ...emit.env, caseSensitive: false });
  if (fields.some(({ name }) => name === '' || name.includes('\0')))
    throw notImplemented('A Parquet column with no proper name');
  return fields.map(({ name }) => sqlName(name));
}

/** The value with the names and types that the file should have. */
function stored(sql: string, type: DataType, emit: Emitter): string {
  const inner = (of: DataType) => (part: string) => stored(part, of, emit);
  switch (type.kind) {
    case 'timestamp':
      return `make_timestamptz(epoch_us(${sql}))`;
    case 'variant':
      return `variant_bytes_to_variant(${sqlField(sql, 1)} || ${sqlField(sql, 0)})`;
    case 'array':
      return mapElements(sql, emit.fresh(), inner(type.elementType));
    case 'map':
      return mapEntries(sql, emit.fresh(), inner(type.keyType), inner(type.valueType));
    case 'struct': {
      const names = storedNames(type.fields, emit);
      const fields = type.fields.map((field, i) => `${names[i]} := ${stored(sqlField(sql, i), field.dataType, emit)}`);
      return unlessNull(sql, `struct_pack(${fields.join(', ')})`);
    }
    default:
      return sql;
  }
}

export async function encodeParquet(
  schema: StructType,
  values: readonly Operand[],
  emit: Emitter,
  { options }: FormatContext,
): Promise<FileEncoding> {
  const [codec, mark] = chooseCodec(
    options.text('compression', 'parquet.compression') ?? emit.env.settings.read(CODEC),
    CODECS,
  );
  const names = storedNames(schema.fields, emit);
  return {
    columns: values.map(({ sql, type }, i) => `${stored(sql, type, emit)} AS ${names[i]}`),
    copyOptions: [
      'FORMAT parquet',
      `COMPRESSION ${codec}`,
      `KV_METADATA {'${SPARK_SCHEMA_KEY}': ${sqlString(schema.json())}}`,
    ],
    extension: `${mark}parquet`,
  };
}
