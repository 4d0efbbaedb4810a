import type { Definition } from '../definition.ts';
import { access } from './access.ts';
import { construct } from './construct.ts';
import { edits } from './edit.ts';
import { order } from './order.ts';
import { search } from './search.ts';
import { sequence } from './sequence.ts';
import { sets } from './sets.ts';
import { shuffle } from './shuffle.ts';

export const definitions: readonly Definition[] = [
  ...construct,
  sequence,
  ...access,
  ...search,
  ...edits,
  ...sets,
  ...order,
  shuffle,
];
