import { randomBytes } from 'node:crypto';
import { inspect } from 'node:util';
import { isPlainObject, wrongArgument } from '../../api/dataframe/arguments.ts';
import { nearest } from '../../core/suggest.ts';
import { showValue } from '../../core/values/to-datum.ts';
import { invalidParameter } from '../errors.ts';
import type { Specs, ValuesOf } from './params.ts';
import { loadStage, nameOfClass, StageWriter } from './persistence.ts';

/** Names one parameter of one stage, for a grid: `lr.regParam`. */
export interface Param<T = unknown> {
  /** The `uid` of the stage. */
  readonly parent: string;
  readonly name: string;
  readonly defaultValue: T;
}

/** Values for the parameters of any stages: `new Map([[lr.regParam, 0.1]])`. */
export type ParamMap = ReadonlyMap<Param, unknown>;

/** What estimators, transformers, models and evaluators share: checked parameters, copies and saving. */
export abstract class Stage<P extends object = object> {
  /** @internal */
  static readonly specs: Specs = {};
  #uid = `${nameOfClass(this.constructor)}_${randomBytes(6).toString('hex')}`;
  readonly #given: Record<string, unknown> = {};
  readonly #handles = new Map<string, Param>();
  #params: P | undefined;

  constructor(params: Partial<P> = {}) {
    this.setParams(params);
  }

  /** Tells this stage from all others. Its copies and its models have the same. */
  get uid(): string {
    return this.#uid;
  }

  /** The value of every parameter, given or default. */
  get params(): P {
    this.#params ??= Object.freeze({
      ...Object.fromEntries(Object.entries(this.#specs).map(([name, { fallback }]) => [name, fallback])),
      ...this.#given,
    }) as P;
    return this.#params;
  }

  get #specs(): Specs {
    return (this.constructor as typeof Stage).specs;
  }

  /** Sets several parameters. `undefined` brings back the default. */
  setParams(params: Partial<P>): this {
    if (!isPlainObject(params)) throw wrongArgument('NOT_DICT', 'params', 'an object, as { maxIter: 10 }', params);
    this.#params = undefined;
    for (const [name, value] of Object.entries(params)) {
      const { accepts, expected } = this.#specs[this.getParam(name).name];
      if (value === undefined) delete this.#given[name];
      else if (accepts(value)) this.#given[name] = Array.isArray(value) ? [...value] : value;
      else throw invalidParameter(`\`${name}\` of ${this.kind} should be ${expected}, but is ${showValue(value)}.`);
    }
    return this;
  }

  hasParam(name: string): boolean {
    return Object.hasOwn(this.#specs, name);
  }

  getParam(name: string): Param {
    if (!this.hasParam(name)) {
      const similar = nearest(name, Object.keys(this.#specs), 3).join(', ');
      throw invalidParameter(`${this.kind} has no parameter \`${name}\`. The nearest are: ${similar}.`);
    }
    const param = this.#handles.get(name) ?? { parent: this.uid, name, defaultValue: this.#specs[name].fallback };
    this.#handles.set(name, param);
    return param;
  }

  /** Whether the parameter was given a value. */
  isSet(param: Param | string): boolean {
    return Object.hasOwn(this.#given, typeof param === 'string' ? param : param.name);
  }

  /** One line for each parameter, with what it takes and its value. */
  explainParams(): string {
    const values = this.params as Record<string, unknown>;
    return Object.entries(this.#specs)
      .map(([name, { expected }]) => `${name}: ${expected} (current: ${showValue(values[name])})`)
      .join('\n');
  }

  /** A copy with some parameters changed. A `ParamMap` also reaches the stages inside this one. */
  copy(extra: Partial<P> | ParamMap = {}): this {
    const isMap = extra instanceof Map;
    const inner = (value: unknown): unknown => {
      if (Array.isArray(value)) return value.map(inner);
      return value instanceof Stage ? value.copy(isMap ? extra : {}) : value;
    };
    const given = Object.fromEntries(Object.entries(this.#given).map(([name, value]) => [name, inner(value)]));
    const copy: this = Reflect.construct(this.constructor, [given, this.learned]);
    if (!isMap) return copy.withUid(this.uid).setParams(extra as Partial<P>);
    const own = [...(extra as ParamMap)].filter(([{ parent, name }]) => parent === this.uid && this.hasParam(name));
    return copy.withUid(this.uid).setParams(Object.fromEntries(own.map(([{ name }, v]) => [name, v])) as Partial<P>);
  }

  /** Saves to one file on this machine, which must not exist. The class's `load` reads it. */
  save(path: string): Promise<void> {
    return this.write().save(path);
  }

  /** `await model.write().overwrite().save(path)` replaces a file. */
  write(): StageWriter {
    return new StageWriter(this);
  }

  toString(): string {
    return this.uid;
  }

  /** @internal */
  [inspect.custom](): string {
    return `${this.kind} ${inspect(this.#given, { depth: 1 })}`;
  }

  /** @internal */
  get kind(): string {
    return nameOfClass(this.constructor);
  }

  /**
   * The parameters that were set.
   * @internal
   */
  get given(): Partial<P> {
    return { ...this.#given } as Partial<P>;
  }

  /**
   * What fitting found, which is the constructor's second argument.
   * @internal
   */
  get learned(): unknown {
    return undefined;
  }

  /** @internal */
  withUid(uid: string): this {
    this.#uid = uid;
    this.#handles.clear();
    return this;
  }

  /** @internal */
  required<Name extends keyof P & string>(name: Name): NonNullable<P[Name]> {
    const value = this.params[name];
    if (value === undefined || value === null) throw invalidParameter(`${this.kind} needs the parameter \`${name}\`.`);
    return value;
  }
}

/** For a parameter `maxIter`: the handle `maxIter`, `getMaxIter()` and `setMaxIter(value)`. */
export type Accessors<P> = { readonly [Name in keyof P]: Param<P[Name]> } & {
  [Name in keyof P & string as `get${Capitalize<Name>}`]: () => P[Name];
} & {
  [Name in keyof P & string as `set${Capitalize<Name>}`]: <Self>(this: Self, value: P[Name]) => Self;
};

/** The base class of a stage with the parameters `S`. */
export type StageClass<S extends Specs, Instance, Rest extends unknown[] = []> = (abstract new (
  params?: Partial<ValuesOf<S>>,
  ...rest: Rest
) => Instance & Accessors<ValuesOf<S>>) & {
  /** Reads what `save` wrote. It needs no session. */
  load<Loaded>(this: abstract new (...args: never[]) => Loaded, path: string): Promise<Loaded>;
};

/** A subclass of `base` that has these parameters. Callers give it its `StageClass` type. */
export function withParams<Result>(base: abstract new (...args: never[]) => object, specs: Specs): Result {
  abstract class WithParams extends (base as typeof Stage<Record<string, unknown>>) {
    static override readonly specs = specs;
    static load(path: string): Promise<unknown> {
      // biome-ignore lint/complexity/noThisInStatic: the subclass on which it is called is the one expected.
      return loadStage(path, this);
    }
  }
  for (const name of Object.keys(specs)) {
    const capitalized = name[0].toUpperCase() + name.slice(1);
    Object.defineProperties(WithParams.prototype, {
      [name]: {
        get(this: WithParams) {
          return this.getParam(name);
        },
      },
      [`get${capitalized}`]: {
        value(this: WithParams) {
          return this.params[name];
        },
      },
      [`set${capitalized}`]: {
        value(this: WithParams, value: unknown) {
          return this.setParams({ [name]: value });
        },
      },
    });
  }
  return WithParams as Result;
}
