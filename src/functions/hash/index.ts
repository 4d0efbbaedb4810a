import type { Definition } from '../definition.ts';
import { aes } from './aes.ts';
import { digests } from './digests.ts';
import { seededHashes } from './seeded.ts';

export const definitions: readonly Definition[] = [...seededHashes, ...digests, ...aes];
