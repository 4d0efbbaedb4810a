import type { RunOptions } from '../engine/engine.ts';
import type { Blocks } from './topology.ts';

/** The lineage is cut this often, so that a step costs the same however many came before it. */
const CHECKPOINT_EVERY = 8;

export interface Iteration<State> extends RunOptions {
  readonly limit: number;
  readonly step: (state: Blocks<State>) => Blocks<State>;
  /** Whether this partition has work left. */
  readonly busy: (state: State) => boolean;
}

/** Steps until no partition is busy, or `limit` times. Each state is computed and kept before the next is built on it. */
export async function iterate<State>(
  start: Blocks<State>,
  { limit, step, busy, signal }: Iteration<State>,
): Promise<Blocks<State>> {
  let state = start.cache();
  let previous: Blocks<State> | undefined;
  for (let round = 0; ; round++) {
    const working = await state.map((block) => busy(block)).collect({ signal });
    previous?.unpersist();
    if (round >= limit || !working.includes(true)) return state;
    previous = state;
    state = step(state).cache();
    if (round % CHECKPOINT_EVERY === CHECKPOINT_EVERY - 1) state.localCheckpoint();
  }
}
