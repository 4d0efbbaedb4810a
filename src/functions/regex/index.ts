import type { Definition } from '../definition.ts';
import { likes } from './like.ts';

export const definitions: readonly Definition[] = [...likes];
