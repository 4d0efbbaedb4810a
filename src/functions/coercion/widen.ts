/** The common type of two or more types, as CASE, UNION, `coalesce` and `array` find it. */
import {
  containsType,
  isAnsiInterval,
  isAtomic,
  isDatetime,
  isFloating,
  isIntegral,
  isNumeric,
} from '../../core/type-traits.ts';
import {
  ArrayType,
  BIGINT,
  type DataType,
  DayTimeIntervalType,
  DOUBLE,
  MapType,
  STRING,
  StructField,
  StructType,
  VOID,
  YearMonthIntervalType,
} from '../../core/types.ts';
import { castMayGiveNull } from '../cast/index.ts';
import { type Environment, sameName } from '../environment.ts';
import { decimalFor, widerDecimal } from './decimal.ts';

type Rules = Pick<Environment, 'ansi' | 'caseSensitive'>;
type Widen = (a: DataType, b: DataType, rules: Rules) => DataType | undefined;

const PRECEDENCE = ['tinyint', 'smallint', 'int', 'bigint', 'float', 'double', 'date', 'timestamp_ntz', 'timestamp'];

function later(a: DataType, b: DataType): DataType {
  return PRECEDENCE.indexOf(a.kind) >= PRECEDENCE.indexOf(b.kind) ? a : b;
}

function widenNested(a: DataType, b: DataType, rules: Rules, widen: Widen): DataType | undefined {
  const member = (x: DataType, y: DataType): { type: DataType; nullable: boolean } | undefined => {
    const type = widen(x, y, rules);
    return type && { type, nullable: castMayGiveNull(x, type) || castMayGiveNull(y, type) };
  };
  if (a.kind === 'array' && b.kind === 'array') {
    const element = member(a.elementType, b.elementType);
    return element && new ArrayType(element.type, a.containsNull || b.containsNull || element.nullable);
  }
  if (a.kind === 'map' && b.kind === 'map') {
    const key = member(a.keyType, b.keyType);
    const value = member(a.valueType, b.valueType);
    if (!key || key.nullable || !value) return undefined;
    return new MapType(key.type, value.type, a.valueContainsNull || b.valueContainsNull || value.nullable);
  }
  if (a.kind !== 'struct' || b.kind !== 'struct' || a.fields.length !== b.fields.length) return undefined;
  const fields = a.fields.map((x, i) => {
    const y = b.fields[i];
    const both = sameName(x.name, y.name, rules) ? member(x.dataType, y.dataType) : undefined;
    return both && new StructField(x.name, both.type, x.nullable || y.nullable || both.nullable);
  });
  return fields.every((field) => field !== undefined) ? new StructType(fields) : undefined;
}

/** The common type that loses nothing, or next to nothing: no strings, and no decimal that has to grow. */
export const tightestType: Widen = (a, b, rules) => {
  if (a === b || b.kind === 'void') return a;
  if (a.kind === 'void') return b;
  if (a.kind === 'decimal' && b.kind === 'decimal')
    return a.precision === b.precision && a.scale === b.scale ? a : undefined;
  if (a.kind === 'decimal' || b.kind === 'decimal') {
    const [decimal, other] = a.kind === 'decimal' ? [a, b] : [decimalFor(b), a];
    return isIntegral(other) && decimal.precision - decimal.scale >= decimalFor(other).precision ? decimal : undefined;
  }
  if (isNumeric(a) && isNumeric(b) && a.kind !== b.kind) {
    const wider = later(a, b);
    return rules.ansi && wider.kind === 'float' ? DOUBLE : wider;
  }
  if (isDatetime(a) && isDatetime(b)) return later(a, b);
  if ('startField' in a && 'startField' in b && a.kind === b.kind) {
    const Interval = a.kind === 'dayTime' ? DayTimeIntervalType : YearMonthIntervalType;
    return new Interval(Math.min(a.startField, b.startField), Math.max(a.endField, b.endField));
  }
  if (a.kind === b.kind && (isAtomic(a) || a.kind === 'interval')) return a.kind === 'string' ? STRING : a;
  return widenNested(a, b, rules, tightestType);
};

const widenDecimals: Widen = (a, b) => {
  if (!isNumeric(a) || !isNumeric(b)) return undefined;
  return isFloating(a) || isFloating(b) ? DOUBLE : widerDecimal(decimalFor(a), decimalFor(b));
};

/** With ANSI on, the string turns into the other type. With it off, the other type turns into a string. */
export const promoteString: Widen = (a, b, { ansi }) => {
  if (a.kind !== 'string' && b.kind !== 'string') return undefined;
  const other = a.kind === 'string' ? b : a;
  if (!isAtomic(other)) return undefined;
  if (!ansi) return other.kind === 'binary' || other.kind === 'boolean' ? undefined : STRING;
  if (isNumeric(other)) return isIntegral(other) ? BIGINT : DOUBLE;
  return isAnsiInterval(other) ? undefined : other;
};

export const widerType: Widen = (a, b, rules) =>
  tightestType(a, b, rules) ??
  widenDecimals(a, b, rules) ??
  promoteString(a, b, rules) ??
  widenNested(a, b, rules, widerType);

/** As `greatest` and `least` widen. */
export const widerTypeWithoutStrings: Widen = (a, b, rules) =>
  tightestType(a, b, rules) ?? widenDecimals(a, b, rules) ?? widenNested(a, b, rules, widerTypeWithoutStrings);

export function commonType(types: readonly DataType[], rules: Rules, widen: Widen = widerType): DataType | undefined {
  // Without ANSI, widening is not associative, so Spark takes the strings first.
  const hasString = (type: DataType): number => Number(containsType(type, ({ kind }) => kind === 'string'));
  const ordered = rules.ansi ? types : types.toSorted((a, b) => hasString(b) - hasString(a));
  return ordered.reduce<DataType | undefined>((common, type) => common && widen(common, type, rules), VOID);
}
