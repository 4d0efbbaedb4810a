import { BIGINT, INT } from '../../core/types.ts';
import { literal } from '../../plan/build.ts';
import type { FrameBound, WindowSpec as Spec, WindowFrame } from '../../plan/expression.ts';
import { longArgument } from './arguments.ts';
import { referencesOf, sortOrderOf } from './column.ts';
import type { ArgumentUses, ColumnOrName, Many, Untyped } from './typing/columns.ts';

type Offset = number | bigint;

const UNBOUNDED = 2n ** 63n - 1n;

function boundOf(name: string, offset: Offset): FrameBound {
  if (offset <= -UNBOUNDED) return { kind: 'unboundedPreceding' };
  if (offset >= UNBOUNDED) return { kind: 'unboundedFollowing' };
  const signed = longArgument(name, offset);
  if (signed === 0n) return { kind: 'currentRow' };
  const size = signed < 0n ? -signed : signed;
  const distance = size < 2 ** 31 ? literal(Number(size), INT) : literal(size, BIGINT);
  return { kind: signed < 0n ? 'preceding' : 'following', offset: distance };
}

/** The rows that a window function sees. Start one from `Window`. */
export class WindowSpec<out U extends string = Untyped> {
  /** @internal */
  readonly spec: Spec;

  /** For the compiler only: it has no value. */
  declare readonly '~uses'?: U;

  /** @internal */
  constructor(spec: Spec) {
    this.spec = spec;
  }

  /** Keeps apart the rows that differ in these columns. */
  partitionBy<const C extends Many<ColumnOrName>>(...cols: C): WindowSpec<U | ArgumentUses<C>> {
    return new WindowSpec({ ...this.spec, partitionBy: referencesOf(cols) });
  }

  /** Orders the rows of each partition. */
  orderBy<const C extends Many<ColumnOrName>>(...cols: C): WindowSpec<U | ArgumentUses<C>> {
    return new WindowSpec({ ...this.spec, orderBy: cols.flat().map(sortOrderOf) });
  }

  /** Frames by position: `rowsBetween(-2, Window.currentRow)` is this row and the two before it. */
  rowsBetween(start: Offset, end: Offset): WindowSpec<U> {
    return this.#between('rows', start, end);
  }

  /** Frames by the value of the ordering column: `rangeBetween(-5, 5)`. */
  rangeBetween(start: Offset, end: Offset): WindowSpec<U> {
    return this.#between('range', start, end);
  }

  #between(unit: WindowFrame['unit'], start: Offset, end: Offset): WindowSpec<U> {
    return new WindowSpec({
      ...this.spec,
      frame: { unit, lower: boundOf('start', start), upper: boundOf('end', end) },
    });
  }
}

/**
 * The window of all rows, from which others are built.
 *
 * @example
 * df.withColumn('place', F.rank().over(Window.partitionBy('school').orderBy(F.desc('result'))));
 */
export const Window = Object.freeze(
  Object.assign(new WindowSpec<never>({ partitionBy: [], orderBy: [] }), {
    unboundedPreceding: Number.NEGATIVE_INFINITY,
    currentRow: 0,
    unboundedFollowing: Number.POSITIVE_INFINITY,
  }),
) as WindowSpec<never> & Readonly<Record<'unboundedPreceding' | 'currentRow' | 'unboundedFollowing', number>>;
