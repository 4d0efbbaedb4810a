import { dirname, isAbsolute, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { functionCode } from './function-code.ts';
import type { FunctionCode, FunctionNode } from './graph.ts';
import {
  type AnyFunction,
  insideFunction,
  type Location,
  type Script,
  type Variables,
  type Visit,
} from './inspector.ts';
import { isProgramGlobal } from './libraries.ts';
import { fileOf, importFrom, notePackageUse, requireFrom } from './modules.ts';
import { refusal, type Trail } from './refusal.ts';
import { type Position, positionsOf } from './source-positions.ts';
import { type FunctionSyntax, IMPORT, IMPORT_META, THIS } from './syntax.ts';
import { TRAVEL, travelAs } from './travel.ts';

export interface FunctionSource {
  readonly syntax: FunctionSyntax;
  readonly script: Script;
  readonly location: Location;
  readonly scopes: readonly Variables[];
  readonly isOwn: boolean;
}

export interface Binding {
  readonly name: string;
  readonly value: unknown;
}

const codes = new WeakMap<FunctionSyntax, Map<string, FunctionCode>>();
const lexicalThis = new WeakMap<AnyFunction, unknown>();

function isRequire(value: unknown): boolean {
  return typeof value === 'function' && value.name === 'require' && 'resolve' in value && 'cache' in value;
}

/** A function that travels by value: its text, and the values of its free variables. */
export class ShippedFunction {
  readonly fn: AnyFunction;
  readonly source: FunctionSource;
  readonly trail: Trail;
  readonly node: FunctionNode;
  readonly bindings: Binding[] = [];
  /** The variables that it shares with other shipped functions. */
  readonly cells: string[] = [];

  constructor(fn: AnyFunction, source: FunctionSource, trail: Trail) {
    this.fn = fn;
    this.source = source;
    this.trail = trail;
    const name = Object.getOwnPropertyDescriptor(fn, 'name')?.value;
    this.node = { kind: 'function', name: typeof name === 'string' ? name : '', variables: [], properties: [] };
    const { obstacle, variables, specifiers } = source.syntax;
    if (obstacle) throw refusal(trail, obstacle, 'Compute what it needs beforehand, into a constant.');
    for (const name of variables.keys()) this.bindings.push(...this.#bind(name));
    for (const specifier of specifiers) notePackageUse({ specifier, from: this.#file() });
  }

  /** The user's function as it was handed to Faísca, rather than a helper of one. */
  get isTaskClosure(): boolean {
    return !this.source.isOwn && !this.trail.inUserCode;
  }

  trailTo(name: string): Trail {
    const { syntax, isOwn } = this.source;
    const usedAt = (): Position => this.#positions()(syntax.variables.get(name)!.occurrences[0].start);
    return {
      from: this.trail,
      step: name === THIS ? 'this' : name,
      usedAt,
      inUserCode: this.trail.inUserCode || !isOwn,
    };
  }

  inside<T>(visit: Visit<T>): T {
    const { form, isGenerator } = this.source.syntax;
    return insideFunction(this.fn, form === 'class' ? 'new' : isGenerator ? 'next' : 'call', visit);
  }

  code(): FunctionCode {
    const { syntax, location } = this.source;
    // Only sloppy functions have a `caller` of their own.
    const isStrict = syntax.isStrict && !Object.hasOwn(this.fn, 'caller');
    const options = { variables: this.bindings.map(({ name }) => name), cells: this.cells, isStrict };
    const key = JSON.stringify([this.source.script.url && location, options]);
    const known = codes.get(syntax) ?? new Map<string, FunctionCode>();
    codes.set(syntax, known);
    if (!known.has(key)) known.set(key, functionCode(syntax, this.#positions(), options));
    return known.get(key)!;
  }

  #positions(): (offset: number) => Position {
    return positionsOf(this.source.syntax, this.source.script, this.source.location);
  }

  #file(): string {
    const file = fileOf(this.source.script.url);
    return isAbsolute(file) ? file : join(process.cwd(), 'index.js');
  }

  /** Nothing for a global of the platform, which the executor has too. */
  #bind(name: string): Binding[] {
    const loader = (make: (file: string) => unknown): Binding[] => {
      const travel = travelAs(this.#file(), make);
      return [{ name, value: { [TRAVEL]: () => travel } }];
    };
    if (name === IMPORT || name === '__vite_ssr_dynamic_import__') return loader(importFrom);
    if (name === IMPORT_META) {
      const filename = this.#file();
      return [{ name, value: { url: pathToFileURL(filename).href, filename, dirname: dirname(filename) } }];
    }
    if (name === THIS) {
      if (!lexicalThis.has(this.fn))
        lexicalThis.set(
          this.fn,
          this.inside((evaluate) => evaluate('this')),
        );
      return [{ name, value: lexicalThis.get(this.fn) }];
    }
    const scope = this.source.scopes.find((variables) => name in variables);
    if (!scope && !isProgramGlobal(name)) return [];
    const value = scope ? this.#read(scope, name) : Reflect.get(globalThis, name);
    return isRequire(value) ? loader(requireFrom) : [{ name, value }];
  }

  #read(scope: Variables, name: string): unknown {
    try {
      // Older versions of V8 show a variable that is not initialised yet as undefined.
      const value = scope[name];
      const isCache = this.source.syntax.variables.get(name)!.assigned === 'lazily';
      return value !== undefined || isCache || this.source.isOwn ? value : this.inside((evaluate) => evaluate(name));
    } catch (error) {
      if ((error as Error).name !== 'ReferenceError') throw error;
      const advice = 'A closure is captured when the transformation is called. Declare the variable before that.';
      throw refusal(this.trailTo(name), 'is not initialised yet', advice);
    }
  }
}
