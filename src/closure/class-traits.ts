import { EventEmitter } from 'node:events';
import { types } from 'node:util';
import { originOf } from './function-origin.ts';
import type { ObjectBase } from './graph.ts';
import type { AnyFunction } from './inspector.ts';
import { referenceTo } from './libraries.ts';

/** What the chain of prototypes says about the objects that have it. */
export interface ClassTraits {
  /** Built on a class of the platform whose state cannot be copied, such as a socket or anything else with events. */
  readonly isLive: boolean;
  /** Some class may declare `#private` fields: one that is shipped, or one that the executor loads for itself. */
  readonly shippedPrivates: boolean;
  readonly libraryPrivates: boolean;
}

const COPYABLE = new Set<unknown>([Object, Array, Map, Set, WeakMap, WeakSet, Date]);
const PLAIN: ClassTraits = { isLive: false, shippedPrivates: false, libraryPrivates: false };
const traits = new WeakMap<object, ClassTraits>();

/** The class whose `prototype` this is. */
export function classOf(prototype: object): AnyFunction | undefined {
  const type: unknown = Object.getOwnPropertyDescriptor(prototype, 'constructor')?.value;
  return typeof type === 'function' && type.prototype === prototype ? (type as AnyFunction) : undefined;
}

export function mayDeclarePrivates(type: AnyFunction): boolean {
  return /[\s;{}]#[\p{ID_Start}$_]|\[\$private_/u.test(Function.prototype.toString.call(type));
}

export function classTraits(prototype: object | null): ClassTraits {
  if (prototype === null) return PLAIN;
  const known = traits.get(prototype);
  if (known) return known;
  const inherited = classTraits(Object.getPrototypeOf(prototype));
  const type = classOf(prototype);
  if (!type || COPYABLE.has(type)) return inherited;
  const { author } = originOf(type);
  const isError = type === (Error as unknown) || prototype instanceof Error;
  const hasPrivates = mayDeclarePrivates(type);
  const isLibrary = author !== 'user' && referenceTo(type) !== undefined;
  const result: ClassTraits = {
    isLive: inherited.isLive || prototype instanceof EventEmitter || (author === 'builtin' && !isError),
    shippedPrivates: inherited.shippedPrivates || (hasPrivates && !isLibrary),
    // The private fields of an error are bookkeeping; its message and its properties are what matters.
    libraryPrivates: inherited.libraryPrivates || (hasPrivates && isLibrary && !isError),
  };
  traits.set(prototype, result);
  return result;
}

export function baseOf(value: object): ObjectBase {
  if (Array.isArray(value)) return 'Array';
  if (types.isMap(value)) return 'Map';
  if (types.isSet(value)) return 'Set';
  if (types.isWeakMap(value)) return 'WeakMap';
  if (types.isWeakSet(value)) return 'WeakSet';
  if (types.isDate(value)) return 'Date';
  return types.isNativeError(value) ? 'Error' : 'Object';
}

export function describeInstance(value: object): string {
  const name: unknown = Object.getPrototypeOf(value)?.constructor?.name;
  return `an instance of ${name || 'a class without a name'}`;
}
