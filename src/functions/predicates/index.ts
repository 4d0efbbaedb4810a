import type { Definition } from '../definition.ts';
import { comparisons } from './comparison.ts';
import { logic } from './logic.ts';

export { comparisonType } from '../coercion/operands.ts';

export const definitions: readonly Definition[] = [...comparisons, ...logic];
