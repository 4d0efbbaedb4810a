/**
 * The sum of a decimal, as DECIMAL(38, scale).
 *
 * `price * (1 - discount)` has the type DECIMAL(32,4), which takes 128 bits, though its values nearly always fit in 64.
 * So such a product is summed in two parts: in 64 bits where it fits, and in 128 for the rows, usually none, where not.
 */
import { ArrayType, DecimalType, MAX_PRECISION } from '../../core/types.ts';
import { Decimal } from '../../core/values/decimal.ts';
import { NARROW_PRECISION } from '../arithmetic/decimal-operand.ts';
import { idealDigits } from '../arithmetic/decimal-type.ts';
import type { Call } from '../call.ts';
import { decimalDatum } from '../cast/exact.ts';
import type { CastMode } from '../cast/index.ts';
import { sqlLiteral } from '../sql/dialect.ts';
import type { AggregateEmitter, Operand } from '../sql/emitter.ts';
import type { Typed } from '../typed.ts';

export interface DecimalTotal {
  readonly operands: readonly Typed[];
  readonly total: (operands: readonly Operand[], emit: AggregateEmitter) => string;
}

/** The factors of a product that rounds nothing, where each of them takes 64 bits. */
function narrowFactors(value: Typed): Typed[] | undefined {
  const type = value.type as DecimalType;
  if (type.precision <= NARROW_PRECISION) return [value];
  if (value.kind !== 'apply' || value.name !== '*' || type.scale >= NARROW_PRECISION) return undefined;
  const [a, b] = value.args;
  const [, exactScale] = idealDigits('*', a.type as DecimalType, b.type as DecimalType);
  const [left, right] = [narrowFactors(a), narrowFactors(b)];
  return exactScale === type.scale && left && right ? [...left, ...right] : undefined;
}

/** DuckDB's TRY takes no subquery and nothing volatile, so it is given only columns, literals, casts and operators. */
function isPlain({ sql }: Operand): boolean {
  return !/[a-z_]\w*\(|SELECT/.test(sql);
}

/** Ten more digits hold the sum of as many rows as there can be. */
const SAFE_PRECISION = MAX_PRECISION - 10;

/** DuckDB fails where a total passes 38 digits. So the huge values, usually none, are added in JavaScript. */
function lenientTotal(value: Operand, emit: AggregateEmitter): string {
  const { scale } = value.type as DecimalType;
  const type = new DecimalType(MAX_PRECISION, scale);
  const isHuge = `abs(${value}) >= ${sqlLiteral(10n ** BigInt(SAFE_PRECISION), type)}`;
  const usual = emit.operand(emit.aggregate('sum', [value], { filter: `NOT ${isHuge}` }), type);
  const huge = emit.operand(emit.aggregate('list', [value], { filter: isHuge }), new ArrayType(value.type));
  const add = (start: bigint | null, values: readonly bigint[] | null): bigint | null => {
    const total = (values ?? []).reduce((sum, one) => sum + one, start ?? 0n);
    return decimalDatum(new Decimal(total, scale), type) ?? null;
  };
  return `(CASE WHEN ${huge} IS NULL THEN ${usual} ELSE ${emit.js([usual, huge], type, add, { nulls: true })} END)`;
}

export function decimalTotal(value: Typed, call: Call, mode: CastMode): DecimalTotal {
  if (mode !== 'ansi' && (value.type as DecimalType).precision > SAFE_PRECISION) {
    return { operands: [value], total: ([wide], emit) => lenientTotal(wide, emit) };
  }
  const factors = (!call.distinct && narrowFactors(value)) || [];
  return {
    operands: factors.length > 1 ? [value, ...factors] : [value],
    total: ([wide, ...narrow], emit) => {
      if (narrow.length === 0 || emit.windowed || !narrow.every(isPlain)) return emit.aggregate('sum', [wide]);
      const product = `TRY(${narrow.join(' * ')})`;
      const usual = emit.aggregate('sum', [product]);
      const rare = emit.aggregate('sum', [`(CASE WHEN ${product} IS NULL THEN ${wide} END)`]);
      return `coalesce(${usual} + ${rare}, ${usual}, ${rare})`;
    },
  };
}
