import type { Definition } from '../definition.ts';
import { seededHashes } from './seeded.ts';

export const definitions: readonly Definition[] = [...seededHashes];
