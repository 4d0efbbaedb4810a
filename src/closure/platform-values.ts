// Values of the platform that keep their state out of sight, and how each is made again.
import { promisify, types } from 'node:util';
import type { AnyFunction, Variables } from './inspector.ts';
import { type Travel, travelAs } from './travel.ts';

type Constructor = new (...args: unknown[]) => unknown;

function construct([path, ...args]: [string[], ...unknown[]]): unknown {
  const type = path.reduce<object>((holder, key) => Reflect.get(holder, key), globalThis) as Constructor;
  return new type(...args);
}

function toBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer);
}

function toPromiseForm(original: AnyFunction): unknown {
  return promisify(original);
}

function intlTravel(value: object, name: string): Travel | undefined {
  if (value instanceof Intl.Locale) return travelAs([['Intl', name], value.toString()], construct);
  if (!('resolvedOptions' in value)) return undefined;
  // `hourCycle` says all that `hour12` does, and `hour12` would override it.
  const { locale, hour12: _, ...options } = (value as Intl.DateTimeFormat).resolvedOptions();
  return travelAs([['Intl', name], locale, options], construct);
}

export function platformTravel(value: object): Travel | undefined {
  // Copied, since a small Buffer is a window on a pool that holds other people's bytes.
  if (Buffer.isBuffer(value)) return travelAs(new Uint8Array(value), toBuffer);
  const type: unknown = Object.getPrototypeOf(value)?.constructor;
  if (typeof type !== 'function') return undefined;
  const { name } = type;
  if (type === URL || type === URLSearchParams) return travelAs([[name], String(value)], construct);
  if (type === TextEncoder) return travelAs([[name]], construct);
  if (type === TextDecoder) {
    const { encoding, fatal, ignoreBOM } = value as InstanceType<typeof TextDecoder>;
    return travelAs([[name], encoding, { fatal, ignoreBOM }], construct);
  }
  if (type === Reflect.get(Intl, name)) return intlTravel(value, name);
  if (types.isGeneratorObject(value)) return { refusal: 'a generator that has been started' };
  if (types.isPromise(value)) return { refusal: 'a promise', advice: 'Await it on the driver, and use the result.' };
  return undefined;
}

/** For a function that `util.promisify` made, given its innermost scope. */
export function promisifiedTravel(fn: AnyFunction, scope: Variables | undefined): Travel | undefined {
  const original = scope?.original;
  if (typeof original !== 'function' || Reflect.get(fn, promisify.custom) !== fn) return undefined;
  return travelAs(original as AnyFunction, toPromiseForm);
}
