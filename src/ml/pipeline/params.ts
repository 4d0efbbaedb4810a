/** How a stage declares its parameters, and the ones that many stages share. */

/** One parameter: its default, and which values it takes. A default of `undefined` means that it is not set. */
export interface Spec<T> {
  readonly fallback: T;
  readonly expected: string;
  accepts(value: unknown): boolean;
}

export type Specs = Readonly<Record<string, Spec<unknown>>>;
export type ValuesOf<S extends Specs> = { readonly [Name in keyof S]: S[Name]['fallback'] };

export function spec<T>(fallback: T, expected: string, accepts: (value: unknown) => boolean): Spec<T> {
  return { fallback, expected, accepts };
}

export function optional<T>(base: Spec<T>): Spec<T | undefined> {
  return { ...base, fallback: undefined };
}

export function listOf<T>(item: Spec<T>, fallback: readonly T[] = []): Spec<readonly T[]> {
  const accepts = (value: unknown): boolean => Array.isArray(value) && value.every((each) => item.accepts(each));
  return spec(fallback, `an array in which each is ${item.expected}`, accepts);
}

export function text(fallback = ''): Spec<string> {
  return spec(fallback, 'a string', (value) => typeof value === 'string');
}

export function flag(fallback: boolean): Spec<boolean> {
  return spec(fallback, 'true or false', (value) => typeof value === 'boolean');
}

export function real(fallback: number, least = 0, most = Infinity): Spec<number> {
  const accepts = (value: unknown): boolean => typeof value === 'number' && value >= least && value <= most;
  return spec(fallback, `a number from ${least} to ${most}`, accepts);
}

export function fraction(fallback: number): Spec<number> {
  return spec(fallback, 'a number above 0, and at most 1', (value) => real(0, 0, 1).accepts(value) && value !== 0);
}

export function whole(fallback: number, least = 0, most = 2 ** 31 - 1): Spec<number> {
  const { accepts } = real(fallback, least, most);
  return spec(fallback, `an integer from ${least} to ${most}`, (value) => Number.isInteger(value) && accepts(value));
}

/** The first choice is the default. */
export function choice<const T extends string>(...choices: T[]): Spec<T> {
  const expected = `one of ${choices.map((each) => `'${each}'`).join(', ')}`;
  return spec(choices[0], expected, (value) => choices.includes(value as T));
}

export function instanceOf<T>(type: abstract new (...args: never[]) => T, expected: string): Spec<T> {
  return spec(undefined as T, expected, (value) => value instanceof type);
}

export const SEED = { seed: whole(0, Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER) };
export const WEIGHT = { weightCol: optional(text()) };
export const HANDLE_INVALID = { handleInvalid: choice('error', 'skip', 'keep') };
export const ONE_COLUMN = { inputCol: optional(text()), outputCol: optional(text()) };
export const COLUMNS = { ...ONE_COLUMN, inputCols: optional(listOf(text())), outputCols: optional(listOf(text())) };
export const FEATURES = { featuresCol: text('features'), predictionCol: text('prediction'), ...WEIGHT };
export const PREDICTOR = { ...FEATURES, labelCol: text('label') };
export const CLASSIFIER = {
  ...PREDICTOR,
  rawPredictionCol: text('rawPrediction'),
  probabilityCol: text('probability'),
  thresholds: optional(listOf(real(0))),
};
