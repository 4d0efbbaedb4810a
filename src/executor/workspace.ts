import type { MemoryPool } from './memory.ts';
import type { SpillFile } from './spill.ts';

/** The memory and the disk that the operators of one task share. */
export interface Workspace {
  readonly memory: MemoryPool;
  readonly spill: SpillFile;
}
