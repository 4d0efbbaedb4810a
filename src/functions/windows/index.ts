import type { Definition } from '../definition.ts';
import { offsets } from './offsets.ts';
import { ranking } from './ranking.ts';

export const definitions: readonly Definition[] = [...ranking, ...offsets];
