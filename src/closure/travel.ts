/**
 * The method by which a class says how its instances reach the executors, or why they cannot. It is given the
 * `context` of the capture, and may be called more than once in one capture.
 *
 * @example
 * class Counter { [TRAVEL]() { return travelAs(this.id, attachCounter); } }
 * class Session { [TRAVEL]() { return { refusal: 'a session, which works on the driver only' }; } }
 */
export const TRAVEL: unique symbol = Symbol.for('faisca.travel');

export type Travel =
  | { readonly state: unknown; readonly rebuild: (state: never) => unknown }
  /** `refusal` completes the sentence "`name` is …". `advice` replaces the usual one. */
  | { readonly refusal: string; readonly advice?: string };

/** Both `state` and `rebuild` are captured in turn, and the executor's value is `rebuild(state)`. */
export function travelAs<State>(state: State, rebuild: (state: State) => unknown): Travel {
  return { state, rebuild };
}
