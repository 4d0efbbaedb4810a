/** Ben-Haim and Tom-Tov's streaming histogram, fed as in Spark's first partition. */
import type { Datum } from '../../core/datum.ts';
import { isFloating } from '../../core/type-traits.ts';
import { ArrayType, type DataType, DOUBLE, INT, StructType } from '../../core/types.ts';
import { Decimal } from '../../core/values/decimal.ts';
import { type Aggregate, aggregate, type Definition } from '../definition.ts';
import { CongruentialRandom, type RandomSource } from '../math/random-source.ts';
import { listSql } from './collections.ts';
import { ON_A_SCALE, requiredConstant } from './percentiles.ts';

type Bin = [centre: number, height: number];

/** Spark breaks ties between equal gaps by lot, from this seed. */
const TIE_SEED = 31183n;

function mergeNearest(bins: Bin[], lot: RandomSource): void {
  const gap = (i: number): number => bins[i + 1][0] - bins[i][0];
  let [nearest, ties] = [0, 1];
  for (let i = 1; i < bins.length - 1; i++) {
    if (gap(i) < gap(nearest)) [nearest, ties] = [i, 1];
    else if (gap(i) === gap(nearest) && lot.nextDouble() <= 1 / ++ties) nearest = i;
  }
  const [[x, a], [y, b]] = bins.slice(nearest, nearest + 2);
  bins.splice(nearest, 2, [x * (a / (a + b)) + (y / (a + b)) * b, a + b]);
}

function histogram(values: readonly number[], count: number): Bin[] {
  const bins: Bin[] = [];
  const lot = new CongruentialRandom(TIE_SEED);
  for (const value of values) {
    const next = bins.findLastIndex(([centre]) => centre < value) + 1;
    if (bins[next]?.[0] === value) bins[next][1]++;
    else bins.splice(next, 0, [value, 1]);
    if (bins.length > count) mergeNearest(bins, lot);
  }
  return bins;
}

function centreDatum(centre: number, type: DataType, isBig: boolean): Datum {
  if (type.kind === 'decimal') return new Decimal(centre).round(type.scale).unscaled;
  if (isFloating(type)) return centre;
  return isBig ? BigInt(Math.trunc(centre)) : Math.trunc(centre);
}

export const histograms: readonly Definition[] = [
  aggregate({
    name: 'histogram_numeric',
    doc: 'An approximate histogram of `nBins` bins of varying width, each with its centre `x` and height `y`.',
    args: { col: ON_A_SCALE, nBins: INT },
    resolve: ([{ type }, nBins], call): Aggregate => {
      const count = requiredConstant(nBins, call) as number;
      if (count < 2) throw call.mismatch('VALUE_OUT_OF_RANGE', 'a histogram needs at least two bins');
      const returns = new ArrayType(new StructType().add('x', type).add('y', DOUBLE));
      const build = (values: readonly (number | bigint)[]): Datum => {
        const numbers = values.map((value) =>
          type.kind === 'decimal' ? new Decimal(value as bigint, type.scale).toNumber() : Number(value),
        );
        const isBig = typeof values[0] === 'bigint';
        return histogram(numbers, count).map(([centre, height]) => [centreDatum(centre, type, isBig), height]);
      };
      return {
        returns,
        sql: ([value], emit) => emit.js([emit.operand(listSql(value, emit), new ArrayType(type))], returns, build),
      };
    },
  }),
];
