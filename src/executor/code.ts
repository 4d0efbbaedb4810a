import { capture } from '../closure/index.ts';
import type { BroadcastData, Code } from './stage.ts';

/** Given to the `TRAVEL` methods while code for a task is captured. */
export class CodeContext {
  readonly broadcasts = new Map<string, BroadcastData>();
}

/** Captures functions and values for tasks, as they are now. `name` is what an error calls them. */
export function captureCode(value: unknown, name?: string): Code {
  const context = new CodeContext();
  const bytes = capture(value, { name, context });
  return { bytes, broadcasts: [...context.broadcasts.values()] };
}
