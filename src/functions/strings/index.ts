import type { Definition } from '../definition.ts';
import { characters } from './characters.ts';
import { concatenation } from './concat.ts';
import { edges } from './edges.ts';
import { encodings } from './encodings.ts';
import { formatters } from './format.ts';
import { letterCase } from './letter-case.ts';
import { randstr } from './randstr.ts';
import { searches } from './search.ts';
import { sentences } from './sentences.ts';
import { substrings } from './substring.ts';

export const definitions: readonly Definition[] = [
  ...concatenation,
  ...substrings,
  ...letterCase,
  ...searches,
  ...edges,
  ...characters,
  ...encodings,
  ...formatters,
  sentences,
  randstr,
];
