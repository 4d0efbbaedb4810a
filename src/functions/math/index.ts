import type { Definition } from '../definition.ts';
import { discrete } from './discrete.ts';
import { elementary } from './elementary.ts';
import { numberText } from './number-text.ts';
import { radix } from './radix.ts';
import { randomNumbers } from './random.ts';
import { rounding } from './rounding.ts';

export const definitions: readonly Definition[] = [
  ...elementary,
  ...rounding,
  ...discrete,
  ...radix,
  ...randomNumbers,
  ...numberText,
];
