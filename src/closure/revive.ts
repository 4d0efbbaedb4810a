import { Deserializer } from 'node:v8';
import { Script } from 'node:vm';
import { internalError } from '../core/errors.ts';
import { classWithId, graftOntoOriginals, rememberClass, type StandIn } from './class-identity.ts';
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
import { preload, resolveReference } from './modules.ts';

type Resolve = (ref: Ref) => unknown;

const revived = new WeakMap<object, { text: string; setVariables(values: unknown[]): void; home?: object }>();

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
  readonly #refreshesClasses: boolean;
  readonly #values = new Map<number, unknown>();
  readonly #filled = new Set<number>();
  readonly #rebuilding = new Set<number>();
  /** The classes of this process that are taken as they are. */
  readonly #kept = new Set<unknown>();
  readonly #standIns: StandIn[] = [];

  constructor(nodes: readonly GraphNode[], refreshesClasses: boolean) {
    this.#nodes = nodes;
    this.#refreshesClasses = refreshesClasses;
  }

  run(root: Ref): unknown {
    const value = this.#complete(root);
    graftOntoOriginals(this.#standIns);
    return value;
  }

  /** The value, with all that it reaches filled in. */
  #complete(root: Ref): unknown {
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
        return resolveReference(node);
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
        return (this.#complete(node.rebuild) as (state: unknown) => unknown)(this.#complete(node.state));
      case 'object':
        if (node.base !== 'Object') return Reflect.construct(globalThis[node.base], []);
        return 'prototype' in node ? Object.create(resolve(node.prototype) as object | null) : {};
      case 'function':
        return this.#makeFunction(node);
    }
  }

  #makeFunction({ classId, code, name, hasPrivates }: FunctionNode): object {
    const known = classId === undefined ? undefined : classWithId(classId);
    const earlier = known && revived.get(known);
    const original = earlier ? undefined : known;
    if (known && (original ? !hasPrivates : !this.#refreshesClasses)) {
      this.#kept.add(known);
      return known;
    }
    if (known && earlier?.text === code!.text) return known;
    const [made, setVariables, home] = factoryOf(code!)();
    revived.set(made, { text: code!.text, setVariables, home });
    if (original) this.#standIns.push([made, original] as StandIn);
    else if (classId) rememberClass(made, classId);
    return Object.defineProperty(made, 'name', { value: name });
  }

  #fill(target: object, node: GraphNode, resolve: Resolve): void {
    if (this.#kept.has(node.kind === 'prototype' ? resolve(node.of) : target)) return;
    if (node.kind === 'object') addEntries(target, node, resolve);
    if ('properties' in node) addMembers(target, node, resolve);
    if (node.kind !== 'function') return;
    const { setVariables, home } = revived.get(target)!;
    setVariables(node.variables.map(resolve));
    if (home && 'superObject' in node) Object.setPrototypeOf(home, resolve(node.superObject) as object | null);
    if ('instancePrototype' in node) Reflect.set(target, 'prototype', resolve(node.instancePrototype));
  }
}

function readGraph(bytes: Uint8Array): Graph {
  const deserializer = new Deserializer(bytes);
  deserializer.readHeader();
  const graph: Graph = deserializer.readValue();
  if (graph.version === GRAPH_VERSION) return graph;
  throw internalError(`A closure has format ${graph.version}, not ${GRAPH_VERSION}.`);
}

/**
 * Makes captured code again, loading the libraries that it uses. Each call gives fresh variables. A class that this
 * process has revived before stays the same object, and takes on the statics and variables of this capture.
 */
export async function revive(bytes: Uint8Array): Promise<unknown> {
  const { root, nodes } = readGraph(bytes);
  for (const node of nodes) if (node.kind === 'library') await preload(node.module);
  return new Revival(nodes, true).run(root);
}

/** As `revive`, for records: it does not wait, and it leaves the classes that this process knows as they are. */
export function reviveSync(bytes: Uint8Array): unknown {
  const { root, nodes } = readGraph(bytes);
  return new Revival(nodes, false).run(root);
}
