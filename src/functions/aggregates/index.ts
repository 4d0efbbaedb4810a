import type { Definition } from '../definition.ts';
import { counts } from './counts.ts';
import { picks } from './picks.ts';
import { sums } from './sums.ts';

export const definitions: readonly Definition[] = [...counts, ...sums, ...picks];
