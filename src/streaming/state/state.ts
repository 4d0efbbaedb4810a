import { SparkError } from '../../core/errors.ts';

/**
 * The state of one key, as the function of `mapWithState` sees it.
 *
 * @example
 * const total = (state.getOption() ?? 0) + value;
 * state.update(total);
 */
export class State<S> {
  /** @internal */
  isChanged = false;
  #value: S | undefined;
  #exists: boolean;
  readonly #isTimingOut: boolean;

  /** @internal */
  constructor(stored: { readonly state: unknown } | undefined, isTimingOut = false) {
    this.#value = stored?.state as S | undefined;
    this.#exists = stored !== undefined;
    this.#isTimingOut = isTimingOut;
  }

  exists(): boolean {
    return this.#exists;
  }

  /** The state, which must exist. */
  get(): S {
    if (this.#exists) return this.#value as S;
    throw new SparkError('STATE_NOT_EXISTS', 'The key has no state. Ask exists(), or use getOption().');
  }

  /** The state, or `undefined`. */
  getOption(): S | undefined {
    return this.#value;
  }

  /** Sets the state. A state that was changed in place is saved only if it is also given here. */
  update(state: S): void {
    this.#change(state, true);
  }

  remove(): void {
    this.#change(undefined, false);
  }

  /** Whether this call tells that the key has been idle for too long. Its state is removed afterwards. */
  isTimingOut(): boolean {
    return this.#isTimingOut;
  }

  #change(value: S | undefined, exists: boolean): void {
    if (this.#isTimingOut) {
      throw new SparkError(
        'STATE_TIMING_OUT',
        'A state that is timing out cannot be changed. Ask isTimingOut() first.',
      );
    }
    this.#value = value;
    this.#exists = exists;
    this.isChanged = true;
  }
}
