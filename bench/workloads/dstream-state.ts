import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { SparkContext } from 'faisca';
import { ManualClock, Seconds, type State, StateSpec, StreamingContext } from 'faisca/streaming';
import { startFaisca } from '../harness/faisca.ts';
import { type Step, workload } from '../harness/workload.ts';

const BATCHES = 100;
const UPDATES = 1000;

/** Loads the state and warms up, untimed. Each run then updates keys from all over it. */
async function stepOver(sc: SparkContext, keys: number): Promise<Step<number>> {
  const clock = new ManualClock();
  const ssc = new StreamingContext(sc, Seconds(1), { clock });
  const checkpoint = mkdtempSync(join(tmpdir(), 'faisca-bench-'));
  process.once('exit', () => rmSync(checkpoint, { recursive: true, force: true }));
  ssc.checkpoint(checkpoint);
  const spec = StateSpec.function((_: string, value: number | undefined, state: State<number>) => {
    state.update(state.get() + value!);
    return state.get();
  });
  const queue: [string, number][][] = [];
  let [next, mapped] = [0, 0];
  ssc
    .queueStream(queue)
    .mapWithState(spec.initialState(sc.range(keys).map((n) => [`key ${n}`, 0])))
    .foreachRDD(async (rdd) => {
      mapped += await rdd.count();
    });
  await ssc.start();
  async function run(): Promise<number> {
    mapped = 0;
    for (let batch = 0; batch < BATCHES; batch++) {
      queue.push(Array.from({ length: UPDATES }, () => [`key ${(next++ * 7919) % keys}`, 1]));
      await clock.advance(Seconds(1));
    }
    return mapped;
  }
  await run();
  return { name: `${keys} keys`, run };
}

export default workload({
  summary: `${BATCHES} checkpointed batches of ${UPDATES} updates by mapWithState, over a small state and a large one`,
  prepare: async ({ scale }) => ({ sizes: [20_000, 2_000_000].map((keys) => Math.ceil(keys * scale)) }),
  contestants: {
    async faisca({ sizes }) {
      const sc = (await startFaisca()).sparkContext;
      return [await stepOver(sc, sizes[0]), await stepOver(sc, sizes[1])];
    },
  },
});
