import type { Definition } from '../definition.ts';
import { concatenation } from './concat.ts';
import { letterCase } from './letter-case.ts';
import { substrings } from './substring.ts';

export const definitions: readonly Definition[] = [...concatenation, ...substrings, ...letterCase];
