import { Deserializer } from 'node:v8';
import { Script } from 'node:vm';
import { internalError } from '../core/errors.ts';
import {
  type FunctionCode,
  type FunctionFactory,
  type FunctionNode,
  GRAPH_VERSION,
  type Graph,
  type GraphNode,
  type Members,
  type ObjectNode,
  type Ref,
} from './graph.ts';
import { resolveReference } from './modules.ts';

type Resolve = (ref: Ref) => unknown;

const CACHED_FACTORIES = 1000;
const factories = new Map<string, FunctionFactory>();

/** Tasks that run the same code share its compiled and optimised form. */
function factoryOf({ text, file, lineOffset }: FunctionCode): FunctionFactory {
  const key = `${file}:${lineOffset}:${text}`;
  if (!factories.has(key)) {
    if (factories.size >= CACHED_FACTORIES) factories.clear();
    factories.set(key, new Script(text, { filename: file, lineOffset }).runInThisContext());
  }
  return factories.get(key)!;
}

function addEntries(target: object, { base, entries }: ObjectNode, resolve: Resolve): void {
  const values = entries.map(resolve);
  if (base === 'Array') for (const value of values) (target as unknown[]).push(value);
  if (base === 'Set' || base === 'WeakSet') for (const value of values) (target as Set<unknown>).add(value);
  if (base === 'Date') (target as Date).setTime(values[0] as number);
  if (base !== 'Map' && base !== 'WeakMap') return;
  for (let i = 0; i < values.length; i += 2) (target as Map<unknown, unknown>).set(values[i], values[i + 1]);
}

function addMembers(target: object, node: Members, resolve: Resolve): void {
  if ('prototype' in node) Object.setPrototypeOf(target, resolve(node.prototype) as object | null);
  for (const property of node.properties) {
    const content =
      'value' in property
        ? { value: resolve(property.value), writable: true }
        : { get: resolve(property.get), set: resolve(property.set) };
    const descriptor = { ...content, enumerable: property.enumerable, configurable: true } as PropertyDescriptor;
    Object.defineProperty(target, resolve(property.key) as PropertyKey, descriptor);
  }
}

/** Makes each value empty first and fills it in later, which ties cycles without recursion. */
class Revival {
  readonly #nodes: readonly GraphNode[];
  readonly #values: Map<number, unknown>;
  readonly #filled = new Set<number>();
  readonly #rebuilding = new Set<number>();
  readonly #functionParts = new Map<FunctionNode, ReturnType<FunctionFactory>>();

  constructor(nodes: readonly GraphNode[], libraries: Map<number, unknown>) {
    this.#nodes = nodes;
    this.#values = libraries;
  }

  /** The value, with all that it reaches filled in. */
  complete(root: Ref): unknown {
    const pending: number[] = [];
    const resolve: Resolve = (ref) => {
      if (typeof ref !== 'object' || ref === null) return ref;
      const [index] = ref;
      if (!this.#values.has(index)) this.#values.set(index, this.#make(index, resolve));
      if (!this.#filled.has(index)) pending.push(index);
      return this.#values.get(index);
    };
    const value = resolve(root);
    for (const index of pending) {
      if (this.#filled.has(index)) continue;
      this.#filled.add(index);
      this.#fill(this.#values.get(index) as object, this.#nodes[index], resolve);
    }
    return value;
  }

  #make(index: number, resolve: Resolve): unknown {
    const node = this.#nodes[index];
    switch (node.kind) {
      case 'data':
        return node.value;
      case 'symbol':
        return node.registered ? Symbol.for(node.description!) : Symbol(node.description);
      case 'library':
        throw internalError('A library was not loaded before its use.');
      case 'prototype':
        return (resolve(node.of) as { prototype: object }).prototype;
      case 'bound':
        return (resolve(node.target) as (...args: unknown[]) => unknown).bind(
          resolve(node.receiver),
          ...node.args.map(resolve),
        );
      case 'rebuilt':
        if (this.#rebuilding.has(index)) throw internalError('A captured value is needed to rebuild itself.');
        this.#rebuilding.add(index);
        return (this.complete(node.rebuild) as (state: unknown) => unknown)(this.complete(node.state));
      case 'object':
        if (node.base !== 'Object') return Reflect.construct(globalThis[node.base], []);
        return 'prototype' in node ? Object.create(resolve(node.prototype) as object | null) : {};
      case 'function': {
        const parts = factoryOf(node.code!)();
        this.#functionParts.set(node, parts);
        return Object.defineProperty(parts[0], 'name', { value: node.name });
      }
    }
  }

  #fill(target: object, node: GraphNode, resolve: Resolve): void {
    if (node.kind === 'object') addEntries(target, node, resolve);
    if ('properties' in node) addMembers(target, node, resolve);
    if (node.kind !== 'function') return;
    const [, setVariables, home] = this.#functionParts.get(node)!;
    setVariables(node.variables.map(resolve));
    if (home && 'superObject' in node) Object.setPrototypeOf(home, resolve(node.superObject) as object | null);
    if ('instancePrototype' in node) Reflect.set(target, 'prototype', resolve(node.instancePrototype));
  }
}

/** Makes a captured value again, loading the libraries that it uses. Each call gives a fresh copy. */
export async function revive(bytes: Uint8Array): Promise<unknown> {
  const deserializer = new Deserializer(bytes);
  deserializer.readHeader();
  const { version, root, nodes }: Graph = deserializer.readValue();
  if (version !== GRAPH_VERSION) throw internalError(`A closure has format ${version}, not ${GRAPH_VERSION}.`);
  const libraries = new Map<number, unknown>();
  for (const [index, node] of nodes.entries()) {
    if (node.kind === 'library') libraries.set(index, (await resolveReference(node))[0]);
  }
  return new Revival(nodes, libraries).complete(root);
}
