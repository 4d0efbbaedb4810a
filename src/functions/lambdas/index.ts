import type { Definition } from '../definition.ts';
import { overArrays } from './over-arrays.ts';
import { overMaps } from './over-maps.ts';

export const definitions: readonly Definition[] = [...overArrays, ...overMaps];
