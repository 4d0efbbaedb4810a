/** Checks of what a caller passes, since a JavaScript program has no compiler to do it. */
import { inspect } from 'node:util';
import { callSite, SparkError } from '../../core/errors.ts';

export function wrongArgument(condition: string, name: string, expected: string, given: unknown): SparkError {
  const shown = given instanceof Promise ? 'a promise (is an await missing?)' : inspect(given, { depth: 0 });
  const message = `The argument \`${name}\` should be ${expected}, but is ${shown.slice(0, 200)}.`;
  return new SparkError(condition, message, { origin: callSite() });
}

export function textArgument(name: string, value: unknown): string {
  if (typeof value === 'string') return value;
  throw wrongArgument('NOT_STR', name, 'a string', value);
}

export function integerArgument(name: string, value: unknown, least = -(2 ** 31)): number {
  if (!Number.isInteger(value)) throw wrongArgument('NOT_INT', name, 'an integer', value);
  if ((value as number) >= least && (value as number) < 2 ** 31) return value as number;
  throw wrongArgument('VALUE_OUT_OF_BOUNDS', name, `from ${least} to ${2 ** 31 - 1}`, value);
}

export function longArgument(name: string, value: unknown): bigint {
  if (Number.isSafeInteger(value)) return BigInt(value as number);
  if (typeof value === 'bigint' && BigInt.asIntN(64, value) === value) return value;
  throw wrongArgument('NOT_INT', name, 'an exact 64-bit integer', value);
}

export function choiceArgument<const T extends string>(name: string, value: unknown, choices: readonly T[]): T {
  if (choices.includes(value as T)) return value as T;
  throw wrongArgument('VALUE_NOT_ALLOWED', name, `one of ${choices.map((choice) => `'${choice}'`).join(', ')}`, value);
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** Parts a list of arguments, which may hold arrays of them, from the options object that may end it. */
export function splitOptions<Options extends object>(args: readonly unknown[]): [unknown[], Partial<Options>] {
  const last = args.at(-1);
  return isPlainObject(last) ? [args.slice(0, -1).flat(), last as Options] : [args.flat(), {}];
}

/** A seed that is left out is drawn when the step is built, so that the frame gives the same rows at every action. */
export function seedArgument(seed: unknown): bigint {
  return seed === undefined || seed === null ? BigInt(Math.floor(Math.random() * 2 ** 48)) : longArgument('seed', seed);
}

export function shareArgument(name: string, value: unknown, most = 1): number {
  if (typeof value === 'number' && value >= 0 && value <= most && Number.isFinite(value)) return value;
  throw wrongArgument(
    'VALUE_OUT_OF_BOUNDS',
    name,
    Number.isFinite(most) ? `from 0 to ${most}` : 'a number, 0 or more',
    value,
  );
}
