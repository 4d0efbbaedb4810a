import type { Definition } from '../definition.ts';
import { access } from './access.ts';
import { construct } from './construct.ts';

export const definitions: readonly Definition[] = [...construct, ...access];
