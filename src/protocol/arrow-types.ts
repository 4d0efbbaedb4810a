/** Spark's data types as Arrow's, the way Spark maps them. */
import * as Arrow from '@uwdata/flechette';
import { notImplemented } from '../core/errors.ts';
import * as T from '../core/types.ts';

const { Type, TimeUnit, IntervalUnit } = Arrow;

export function arrowField(name: string, type: T.DataType, nullable: boolean, timeZone: string): Arrow.Field {
  // Arrow refuses a column of nulls that may not be null.
  return Arrow.field(name, arrowType(type, timeZone), nullable || type.kind === 'void');
}

function arrowType(type: T.DataType, zone: string): Arrow.DataType {
  switch (type.kind) {
    case 'void':
      return Arrow.nullType();
    case 'boolean':
      return Arrow.bool();
    case 'tinyint':
      return Arrow.int8();
    case 'smallint':
      return Arrow.int16();
    case 'int':
      return Arrow.int32();
    case 'bigint':
      return Arrow.int64();
    case 'float':
      return Arrow.float32();
    case 'double':
      return Arrow.float64();
    case 'decimal':
      return Arrow.decimal128(type.precision, type.scale);
    case 'string':
      return Arrow.utf8();
    case 'binary':
      return Arrow.binary();
    case 'date':
      return Arrow.dateDay();
    case 'timestamp':
      return Arrow.timestamp(TimeUnit.MICROSECOND, zone);
    case 'timestamp_ntz':
      return Arrow.timestamp(TimeUnit.MICROSECOND);
    case 'yearMonth':
      return Arrow.interval(IntervalUnit.YEAR_MONTH);
    case 'dayTime':
      return Arrow.duration(TimeUnit.MICROSECOND);
    case 'interval':
      return Arrow.interval(IntervalUnit.MONTH_DAY_NANO);
    case 'variant':
      return Arrow.struct([
        Arrow.field('value', Arrow.binary(), false),
        Arrow.field('metadata', Arrow.binary(), false, new Map([['variant', 'true']])),
      ]);
    case 'array':
      return Arrow.list(arrowField('element', type.elementType, type.containsNull, zone));
    case 'map':
      return Arrow.map(
        arrowField('key', type.keyType, false, zone),
        arrowField('value', type.valueType, type.valueContainsNull, zone),
      );
    case 'struct': {
      // Spark's reader finds the children of a struct by name.
      const isAmbiguous = new Set(type.fieldNames()).size < type.fields.length;
      return Arrow.struct(
        type.fields.map(({ name, dataType, nullable }, index) =>
          arrowField(isAmbiguous ? `${name}_${index}` : name, dataType, nullable, zone),
        ),
      );
    }
  }
}

const INTEGERS: Readonly<Record<number, T.DataType>> = { 8: T.TINYINT, 16: T.SMALLINT, 32: T.INT, 64: T.BIGINT };

export function structOfArrow(fields: readonly Arrow.Field[]): T.StructType {
  return new T.StructType(
    fields.map((field) => new T.StructField(field.name, typeOfArrow(field.type), field.nullable)),
  );
}

function supportedType(type: Arrow.DataType): T.DataType | false {
  switch (type.typeId) {
    case Type.Null:
      return T.VOID;
    case Type.Bool:
      return T.BOOLEAN;
    case Type.Int:
      return type.signed ? INTEGERS[type.bitWidth] : (INTEGERS[2 * type.bitWidth] ?? new T.DecimalType(20, 0));
    case Type.Float:
      return (
        type.precision !== Arrow.Precision.HALF && (type.precision === Arrow.Precision.SINGLE ? T.FLOAT : T.DOUBLE)
      );
    case Type.Decimal:
      return type.bitWidth === 128 && new T.DecimalType(type.precision, type.scale);
    case Type.Utf8:
    case Type.LargeUtf8:
      return T.STRING;
    case Type.Binary:
    case Type.LargeBinary:
      return T.BINARY;
    case Type.Date:
      return T.DATE;
    case Type.Dictionary:
      return typeOfArrow(type.dictionary);
    case Type.Timestamp:
      return type.timezone ? T.TIMESTAMP : T.TIMESTAMP_NTZ;
    case Type.Duration:
      return T.DAY_TIME;
    case Type.Interval:
      return type.unit === IntervalUnit.YEAR_MONTH
        ? T.YEAR_MONTH
        : type.unit === IntervalUnit.MONTH_DAY_NANO && T.CALENDAR_INTERVAL;
    case Type.List:
    case Type.LargeList:
      return new T.ArrayType(typeOfArrow(type.children[0].type), type.children[0].nullable);
    case Type.Map: {
      const [key, value] = (type.children[0].type as Arrow.StructType).children;
      return new T.MapType(typeOfArrow(key.type), typeOfArrow(value.type), value.nullable);
    }
    case Type.Struct:
      return type.children[1]?.metadata?.get('variant') === 'true' ? T.VARIANT : structOfArrow(type.children);
    default:
      return false;
  }
}

export function typeOfArrow(type: Arrow.DataType): T.DataType {
  const supported = supportedType(type);
  if (supported) return supported;
  const [name] = Object.entries(Type).find(([, id]) => id === type.typeId) ?? [type.typeId];
  throw notImplemented(`This form of the Arrow type ${name}`);
}
