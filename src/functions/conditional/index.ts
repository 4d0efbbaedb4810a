import type { Definition } from '../definition.ts';
import { branching } from './branches.ts';
import { extremes } from './extremes.ts';
import { nullHandling } from './nulls.ts';

export const definitions: readonly Definition[] = [...branching, ...nullHandling, ...extremes];
