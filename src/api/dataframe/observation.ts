import { rowsOf } from '../../core/batch/rows.ts';
import { callSite, SparkError } from '../../core/errors.ts';
import { ALWAYS_BIGINT } from '../../core/settings.ts';
import type { Runtime } from '../session/runtime.ts';
import type { Row } from './typing/columns.ts';

let observationsMade = 0;

/**
 * Aggregates that an action computes on the side, in the same pass.
 *
 * @example
 * const observation = new Observation();
 * await df.observe(observation, F.count('*').alias('rows')).write.parquet('out/');
 * const { rows } = await observation.get();
 */
export class Observation {
  readonly name: string;
  #metrics: Promise<Row> | undefined;

  constructor(name = 'observation') {
    this.name = name;
  }

  /** The metrics of the first action on the observed frame. It waits for that action. */
  async get(): Promise<Row> {
    if (this.#metrics) return this.#metrics;
    throw new SparkError('NO_OBSERVE_BEFORE_GET', 'Pass this Observation to df.observe() first.', {
      origin: callSite(),
    });
  }

  /**
   * Gives the name under which the engine is to report, which no other Observation has.
   * @internal
   */
  listenTo({ observers, engine }: Runtime): string {
    if (this.#metrics) {
      throw new SparkError('REUSE_OBSERVATION', 'An Observation serves one observe() call.', { origin: callSite() });
    }
    const key = `${this.name}-${++observationsMade}`;
    this.#metrics = new Promise((resolve) => {
      observers.set(key, (_, batch) => {
        observers.delete(key);
        resolve(rowsOf(batch, { alwaysBigInt: engine.settings.read(ALWAYS_BIGINT) })[0]);
      });
    });
    return key;
  }
}
