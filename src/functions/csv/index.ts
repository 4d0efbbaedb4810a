import type { Definition } from '../definition.ts';
import { readers } from './read.ts';
import { toCsv } from './write.ts';

export const definitions: readonly Definition[] = [...readers, toCsv];
