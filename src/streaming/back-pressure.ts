/** How many records a source may give to one batch, so that batches take no longer than their interval. */
import { booleanSetting, integerSetting, type Settings } from '../core/settings.ts';

const ENABLED = booleanSetting('spark.streaming.backpressure.enabled', 'true');
const INITIAL_RATE = integerSetting('spark.streaming.backpressure.initialRate', '100000');
const MIN_RATE = integerSetting('spark.streaming.backpressure.pid.minRate', '100');
const MAX_RATE = integerSetting('spark.streaming.receiver.maxRate', '0');

/** The share of the interval that a batch should take. The rest works off any delay. */
const TARGET_LOAD = 0.85;
/** Below this a batch is all overhead, and shrinking it further would only cost throughput. */
const LEAST_RECORDS = 100;
const MOST_GROWTH = 4;
const MOST_SHRINKAGE = 4;

export class BackPressure {
  readonly #interval: number;
  readonly #least: number;
  readonly #most: number;
  #limit: number;

  constructor(settings: Settings, interval: number) {
    const perBatch = (rate: number): number => (rate > 0 ? Math.ceil((rate * interval) / 1000) : Infinity);
    const isEnabled = settings.read(ENABLED);
    this.#interval = interval;
    this.#most = perBatch(settings.read(MAX_RATE));
    this.#least = isEnabled ? Math.max(LEAST_RECORDS, perBatch(Math.max(1, settings.read(MIN_RATE)))) : Infinity;
    this.#limit = isEnabled ? perBatch(settings.read(INITIAL_RATE)) : Infinity;
  }

  get limit(): number {
    return Math.min(this.#most, this.#limit);
  }

  /** Learns from a batch that took `duration` milliseconds for so many records of this source. */
  observe(records: number, duration: number): void {
    if (records === 0) return;
    const headroom = (TARGET_LOAD * this.#interval) / duration;
    const fitting = records * Math.min(Math.max(headroom, 1 / MOST_SHRINKAGE), MOST_GROWTH);
    // A small batch that was on time is no reason to allow less.
    this.#limit = Math.ceil(Math.max(this.#least, fitting, headroom >= 1 ? this.#limit : 0));
  }
}
