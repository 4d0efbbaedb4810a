/**
 * The sum of a decimal, as DECIMAL(38, scale).
 *
 * `price * (1 - discount)` has the type DECIMAL(32,4), which takes 128 bits, though its values nearly always fit in 64.
 * So such a product is summed in two parts: in 64 bits where it fits, and in 128 for the rows, usually none, where not.
 */
import type { DecimalType } from '../../core/types.ts';
import { NARROW_PRECISION } from '../arithmetic/decimal.ts';
import { idealDigits } from '../arithmetic/decimal-type.ts';
import type { Call } from '../call.ts';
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

export function decimalTotal(value: Typed, call: Call): DecimalTotal {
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
