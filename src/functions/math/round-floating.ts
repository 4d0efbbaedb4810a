import type { Emitter } from '../sql/emitter.ts';
import { once } from '../sql/lambda.ts';

/** The greatest power of ten that a double holds exactly. */
const EXACT_POWERS = 22;

/**
 * A double rounded as Spark rounds it: by its printed digits, so that 1.005 is a tie though its binary value lies
 * below. The printed digits are the tie exactly when the double is the one nearest to it, and that one is a quotient
 * of two exact numbers. The result is null where it would have more than 14 digits, and for NaN and infinity.
 */
export function roundFloatingSql(
  double: string,
  scale: number,
  tiesToEven: boolean,
  emit: Emitter,
): string | undefined {
  if (Math.abs(scale) > EXACT_POWERS) return undefined;
  const power = `1e${Math.abs(scale)}`;
  const [up, down] = scale >= 0 ? [`* ${power}`, `/ ${power}`] : [`/ ${power}`, `* ${power}`];
  return once(emit, double, (x) => {
    const below = `floor(abs(${x}) ${up})`;
    const tie = `(${below} + 0.5e0) ${down}`;
    const goesUp = tiesToEven ? `abs(${x}) > ${tie} OR abs(${x}) = ${tie} AND ${below} % 2 = 1` : `abs(${x}) >= ${tie}`;
    // Adding zero turns -0.0 into 0.0.
    const rounded = `sign(${x}) * (${below} + CAST(${goesUp} AS DOUBLE)) ${down} + 0e0`;
    return `(CASE WHEN abs(${x}) < 1e${14 - scale} THEN ${rounded} END)`;
  });
}
