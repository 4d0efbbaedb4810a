import type { Definition } from '../definition.ts';
import { queries } from './query.ts';
import { readers } from './read.ts';
import { toJson } from './write.ts';

export const definitions: readonly Definition[] = [...readers, toJson, ...queries];
