import type { Definition } from '../definition.ts';
import { bitmaps } from './bitmaps.ts';
import { bits } from './bits.ts';
import { collections } from './collections.ts';
import { counts } from './counts.ts';
import { distinctEstimates } from './distinct-estimate.ts';
import { histograms } from './histogram.ts';
import { modes } from './mode.ts';
import { percentiles } from './percentiles.ts';
import { picks } from './picks.ts';
import { statistics } from './statistics.ts';
import { sums } from './sums.ts';

export const definitions: readonly Definition[] = [
  ...counts,
  ...sums,
  ...picks,
  ...collections,
  ...statistics,
  ...percentiles,
  ...modes,
  ...bits,
  ...bitmaps,
  ...distinctEstimates,
  ...histograms,
];
