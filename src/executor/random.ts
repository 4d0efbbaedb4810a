import { mix } from './keys/hash.ts';

/** Uniform numbers from 0 up to 1, the same for the same seed and stream. */
export function seededRandom(seed: number, stream: number): () => number {
  const key = mix(mix(seed | 0, (seed / 2 ** 32) | 0), stream);
  let counter = 0;
  return () => ((mix(key, counter++) >>> 6) * 2 ** 27 + (mix(~key, counter) >>> 5)) / 2 ** 53;
}

/** A count from the Poisson distribution: the arrivals of a process of rate 1 in a time of `mean`. */
export function poisson(mean: number, random: () => number): number {
  let arrivals = 0;
  const wait = (): number => -Math.log(1 - random());
  for (let time = wait(); time < mean; time += wait()) arrivals++;
  return arrivals;
}
