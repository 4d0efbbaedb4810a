import { types } from 'node:util';
import { sharedVariables } from './assigned-variables.ts';
import { idOfClass } from './class-identity.ts';
import { baseOf, classOf, classTraits, describeInstance, mayDeclarePrivates } from './class-traits.ts';
import { libraryName, originOf } from './function-origin.ts';
import {
  GRAPH_VERSION,
  type Graph,
  type GraphNode,
  type Members,
  type ObjectBase,
  type ObjectNode,
  type Property,
  privateSymbolKey,
  type Ref,
} from './graph.ts';
import { type AnyFunction, type FunctionInternals, functionInternals, privateFields } from './inspector.ts';
import { isModuleLike, referenceTo } from './libraries.ts';
import { notePackageUse } from './modules.ts';
import { PlainData } from './plain-data.ts';
import { platformTravel, promisifiedTravel } from './platform-values.ts';
import { refusal, stepTo, type Trail } from './refusal.ts';
import { ShippedFunction } from './shipped-function.ts';
import { syntaxOf } from './syntax.ts';
import { TRAVEL, type Travel } from './travel.ts';
import { type Usage, WHOLE } from './usage.ts';

interface Entry {
  readonly ref: readonly [number];
  readonly trail: Trail;
  /** The usages met so far, until one needs the whole value. */
  partial: Set<Usage> | undefined;
}

const FUNCTION_KEYS = new Set<PropertyKey>(['length', 'name', 'prototype', 'arguments', 'caller']);

const objectNode = (base: ObjectBase = 'Object'): ObjectNode => ({ kind: 'object', base, entries: [], properties: [] });
const sourceOf = (fn: unknown): string => Function.prototype.toString.call(fn);

/** A property, own or inherited, and the object that has it. */
function findProperty(value: object, key: string): [PropertyDescriptor, object] | undefined {
  for (let holder: object | null = value; holder; holder = Object.getPrototypeOf(holder)) {
    const descriptor = Object.getOwnPropertyDescriptor(holder, key);
    if (descriptor) return [descriptor, holder];
  }
  return undefined;
}

/** One walk from a value to all that it needs. It works off a queue, so a long chain of objects takes no stack. */
export class GraphBuilder {
  readonly #context: unknown;
  readonly #nodes: GraphNode[] = [];
  readonly #entries = new Map<unknown, Entry>();
  readonly #queue: [value: object, trail: Trail, usage: Usage][] = [];
  readonly #plainData = new PlainData();
  readonly #functions: ShippedFunction[] = [];
  readonly #internals = new Map<AnyFunction, FunctionInternals>();
  /** The object on which each method was found, which decides its `super`. */
  readonly #homes = new Map<unknown, object>();
  readonly #weakCollections: {
    value: WeakMap<object, unknown> | WeakSet<object>;
    node: ObjectNode;
    keys: Set<object>;
  }[] = [];

  constructor(context: unknown) {
    this.#context = context;
  }

  build(value: unknown, name: string): Graph {
    const root = this.#refer(value, { step: name, inUserCode: false });
    do {
      for (const [next, trail, usage] of this.#queue) this.#describe(next, trail, usage);
      this.#queue.length = 0;
      this.#linkSuperObjects();
      this.#addWeakEntries();
    } while (this.#queue.length > 0);
    this.#makeCells();
    for (const shipped of this.#functions) shipped.node.code = shipped.code();
    for (const [part, { ref, partial }] of this.#entries) {
      // It is in the graph in full anyway, inside other data, and must stay one object.
      if (partial && this.#plainData.hasMet(part as object))
        this.#nodes[ref[0]] = { kind: 'data', value: part as object };
    }
    return { version: GRAPH_VERSION, root, nodes: this.#nodes };
  }

  #refer(value: unknown, trail: Trail, usage: Usage = WHOLE): Ref {
    const type = typeof value;
    if (value === null || (type !== 'object' && type !== 'function' && type !== 'symbol')) return value as Ref;
    let entry = this.#entries.get(value);
    if (!entry) {
      entry = { ref: [this.#nodes.push(objectNode()) - 1], trail, partial: new Set() };
      this.#entries.set(value, entry);
    }
    if (entry.partial && !entry.partial.has(usage)) {
      entry.partial.add(usage);
      this.#queue.push([value as object, trail, usage]);
    }
    return entry.ref;
  }

  #describe(value: object | symbol, trail: Trail, usage: Usage): void {
    const entry = this.#entries.get(value)!;
    if (!entry.partial) return;
    let node = typeof value === 'symbol' ? this.#symbol(value) : (this.#hooked(value, trail) ?? this.#library(value));
    if (!node && !usage.whole) {
      const partial = this.#nodes[entry.ref[0]] as ObjectNode;
      if ([...usage.members].every(([key, use]) => this.#addMember(partial, value as object, key, use, trail))) return;
    }
    entry.partial = undefined;
    node ??= this.#whole(value as object, trail);
    this.#nodes[entry.ref[0]] = node;
  }

  #symbol(value: symbol): GraphNode {
    const registered = Symbol.keyFor(value) !== undefined;
    return (!registered && this.#library(value)) || { kind: 'symbol', description: value.description, registered };
  }

  #hooked(value: object, trail: Trail): GraphNode | undefined {
    if (types.isProxy(value) || !(TRAVEL in value) || classOf(value)) return undefined;
    return this.#travelled((value[TRAVEL] as (context: unknown) => Travel)(this.#context), trail);
  }

  #travelled(travel: Travel, trail: Trail): GraphNode {
    if ('refusal' in travel) throw refusal(trail, `is ${travel.refusal}`, travel.advice);
    return { kind: 'rebuilt', rebuild: this.#refer(travel.rebuild, trail), state: this.#refer(travel.state, trail) };
  }

  #internalsOf(fn: AnyFunction): FunctionInternals {
    if (!this.#internals.has(fn)) this.#internals.set(fn, functionInternals(fn));
    return this.#internals.get(fn)!;
  }

  #originOf(fn: unknown): ReturnType<typeof originOf> {
    return originOf(fn as AnyFunction, () => this.#internalsOf(fn as AnyFunction));
  }

  #library(value: object | symbol): GraphNode | undefined {
    // A function of the user's stays theirs, even where they have hung it on a package's export.
    if (typeof value === 'function' && this.#originOf(value).author === 'user') return undefined;
    const reference = referenceTo(value);
    if (reference?.module.kind === 'package') notePackageUse({ file: reference.module.file });
    return reference && { kind: 'library', ...reference };
  }

  /** Adds one member to an object that travels in part. False where that would not behave as the whole does. */
  #addMember(node: ObjectNode, value: object, key: string, usage: Usage, trail: Trail): boolean {
    const add = (name: PropertyKey, member: unknown): boolean => {
      if (usage.called && typeof member === 'function' && !this.#addReceiverUsage(member, value, trail)) return false;
      const ref = this.#refer(member, stepTo(trail, key), usage);
      node.properties.push({ key: this.#refer(name, trail), enumerable: true, value: ref });
      return true;
    };
    if (key.startsWith('#')) {
      const fields = privateFields(value).filter(([name]) => name === key);
      return fields.length === 1 && add(Symbol.for(privateSymbolKey(key)), fields[0][1]);
    }
    if (isModuleLike(value)) return add(key, this.#readExport(value, key, trail));
    if (types.isProxy(value)) return !usage.called && add(key, Reflect.get(value, key));
    const [descriptor, home] = findProperty(value, key) ?? [{ value: undefined }, value];
    this.#homes.set(descriptor.get ?? descriptor.value, home);
    if (!descriptor.get) return add(key, descriptor.value);
    if (this.#originOf(descriptor.get).author !== 'user') return add(key, Reflect.get(value, key));
    if (usage.called || !this.#addReceiverUsage(descriptor.get, value, trail)) return false;
    node.properties.push({
      key,
      enumerable: true,
      get: this.#refer(descriptor.get, stepTo(trail, key)),
      set: undefined,
    });
    return true;
  }

  #readExport(module: object, key: string, trail: Trail): unknown {
    try {
      return Reflect.get(module, key);
    } catch {
      throw refusal(stepTo(trail, key), 'is not initialised yet', 'Declare it before the transformation is called.');
    }
  }

  /** A method is called on `receiver`: what it reads from `this` must travel too. False where that is unknown. */
  #addReceiverUsage(method: unknown, receiver: object, trail: Trail): boolean {
    const isUsers = this.#originOf(method).author === 'user';
    const syntax = isUsers ? syntaxOf(sourceOf(method)) : undefined;
    if (syntax) this.#refer(receiver, trail, syntax.receiver);
    return syntax !== undefined || isModuleLike(receiver);
  }

  #whole(value: object, trail: Trail): GraphNode {
    if (isModuleLike(value) && typeof value !== 'function') return this.#namespace(value, trail);
    if (types.isProxy(value)) throw refusal(trail, 'is a Proxy, whose behaviour cannot be copied');
    if (typeof value === 'function') return this.#function(value as AnyFunction, trail);
    const type = classOf(value);
    if (type) return this.#prototype(value, type, trail);
    if (this.#plainData.has(value)) return { kind: 'data', value };
    const travel = platformTravel(value);
    return travel ? this.#travelled(travel, trail) : this.#object(value, trail);
  }

  #namespace(module: object, trail: Trail): GraphNode {
    const node = objectNode();
    for (const key of Object.keys(module)) this.#addMember(node, module, key, WHOLE, trail);
    return node;
  }

  #prototype(prototype: object, type: AnyFunction, trail: Trail): GraphNode {
    const node: GraphNode = { kind: 'prototype', of: this.#refer(type, trail), properties: [] };
    if (this.#library(type)) return node;
    this.#addPrototype(node, prototype, Object.prototype, trail);
    this.#addProperties(node, prototype, trail, (key) => key !== 'constructor');
    return node;
  }

  #object(value: object, trail: Trail): GraphNode {
    const { isLive, libraryPrivates, shippedPrivates } = classTraits(Object.getPrototypeOf(value));
    if (isLive) throw refusal(trail, `is ${describeInstance(value)}, which holds resources of the driver's process`);
    if (libraryPrivates && privateFields(value).length > 0) {
      throw refusal(trail, `is ${describeInstance(value)}, whose private state cannot be copied`);
    }
    const base = baseOf(value);
    const node = objectNode(base);
    this.#addPrototype(node, value, globalThis[base].prototype, trail);
    if (shippedPrivates) this.#addPrivateFields(node, value, trail);
    this.#addEntries(node, value, trail);
    const isElement = (key: PropertyKey): boolean => typeof key === 'string' && /^(\d+|length)$/.test(key);
    // V8 keeps an error's stack behind an accessor that works for that error only.
    if (base === 'Error') node.properties.push({ key: 'stack', enumerable: false, value: (value as Error).stack });
    this.#addProperties(
      node,
      value,
      trail,
      (key) => !(base === 'Array' ? isElement(key) : base === 'Error' && key === 'stack'),
    );
    return node;
  }

  #addEntries(node: ObjectNode, value: object, trail: Trail): void {
    const add = (item: unknown, index: number): number => node.entries.push(this.#refer(item, stepTo(trail, index)));
    if (node.base === 'Array') Array.from(value as unknown[]).forEach(add);
    if (node.base === 'Set') Array.from(Set.prototype.values.call(value)).forEach(add);
    if (node.base === 'Date') add(Date.prototype.getTime.call(value), 0);
    if (node.base === 'Map') {
      Array.from(Map.prototype.entries.call(value)).forEach(([key, item], index) => {
        add(key, index);
        add(item, index);
      });
    }
    if (types.isWeakMap(value) || types.isWeakSet(value)) this.#weakCollections.push({ value, node, keys: new Set() });
  }

  #addPrototype(node: Members, value: object, usual: object, trail: Trail): void {
    const prototype = Object.getPrototypeOf(value);
    if (prototype !== usual) node.prototype = this.#refer(prototype, trail);
  }

  #addProperties(node: Members, value: object, trail: Trail, isWanted: (key: PropertyKey) => boolean): void {
    for (const key of Reflect.ownKeys(value).filter(isWanted)) {
      const descriptor = Object.getOwnPropertyDescriptor(value, key)!;
      const member = (part: unknown): Ref => {
        if (typeof part === 'function' && !this.#homes.has(part)) this.#homes.set(part, value);
        return this.#refer(part, stepTo(trail, key));
      };
      const content =
        'value' in descriptor
          ? { value: member(descriptor.value) }
          : { get: member(descriptor.get), set: member(descriptor.set) };
      node.properties.push({ key: this.#refer(key, trail), enumerable: descriptor.enumerable!, ...content });
    }
  }

  #addPrivateFields(node: Members, value: object, trail: Trail): void {
    const fields = privateFields(value);
    if (new Map(fields).size < fields.length) {
      const predicate = `is ${describeInstance(value)}, whose class and parent class have a private field of one name`;
      throw refusal(trail, predicate, 'Rename one of the two fields.');
    }
    for (const [name, field] of fields) {
      const key = this.#refer(Symbol.for(privateSymbolKey(name)), trail);
      node.properties.push({ key, enumerable: false, value: this.#refer(field, stepTo(trail, name)) });
    }
  }

  #function(fn: AnyFunction, trail: Trail): GraphNode {
    const { bound, location, scopes } = this.#internalsOf(fn);
    if (bound) return this.#bound(bound, trail);
    const origin = this.#originOf(fn);
    const promisified = origin.author === 'builtin' && promisifiedTravel(fn, scopes[0]);
    if (promisified) return this.#travelled(promisified, trail);
    const syntax = origin.author === 'user' || origin.author === 'own' ? syntaxOf(sourceOf(fn)) : undefined;
    if (!syntax) throw refusal(trail, `is a function that ${libraryName(origin)} made but does not export`);
    const source = { syntax, scopes, script: origin.script!, location: location!, isOwn: origin.author === 'own' };
    const shipped = new ShippedFunction(fn, source, trail);
    const { node } = shipped;
    this.#functions.push(shipped);
    for (const { name, value } of shipped.bindings) {
      const { usage, assigned } = syntax.variables.get(name)!;
      node.variables.push(this.#refer(value, shipped.trailTo(name), assigned ? WHOLE : usage));
    }
    this.#addProperties(node, fn, trail, (key) => !FUNCTION_KEYS.has(key));
    if (syntax.form === 'class') this.#addPrototype(node, fn, Function.prototype, trail);
    if (syntax.form === 'class' && mayDeclarePrivates(fn)) this.#addPrivateFields(node, fn, trail);
    if (!fn.prototype || syntax.isGenerator) return node;
    node.instancePrototype = this.#refer(fn.prototype, trail);
    if (syntax.form === 'class' || syntax.receiver.whole) node.classId = idOfClass(fn);
    node.hasPrivates = classTraits(fn.prototype).shippedPrivates;
    return node;
  }

  #bound({ target, receiver, args }: NonNullable<FunctionInternals['bound']>, trail: Trail): GraphNode {
    const syntax = this.#originOf(target).author === 'user' ? syntaxOf(sourceOf(target)) : undefined;
    return {
      kind: 'bound',
      target: this.#refer(target, trail),
      receiver: this.#refer(receiver, stepTo(trail, 'this'), syntax?.receiver),
      args: args.map((argument, index) => this.#refer(argument, stepTo(trail, index))),
    };
  }

  #linkSuperObjects(): void {
    if (this.#queue.length > 0) return;
    for (const { fn, node, source, trail } of this.#functions) {
      if (!source.syntax.usesSuper || 'superObject' in node) continue;
      const home = this.#homes.get(fn);
      if (!home) throw refusal(trail, 'is a method that uses `super`, apart from its object', 'Call it on its object.');
      node.superObject = this.#refer(Object.getPrototypeOf(home), trail);
    }
  }

  /** A weak collection takes along the entries whose keys travel. No task could ask for another. */
  #addWeakEntries(): void {
    for (const { value, node, keys } of this.#weakCollections) {
      const { trail } = this.#entries.get(value)!;
      for (const key of [...this.#entries.keys(), ...this.#plainData.met()] as object[]) {
        if (!value.has(key) || keys.has(key)) continue;
        keys.add(key);
        node.entries.push(this.#refer(key, trail));
        if ('get' in value) node.entries.push(this.#refer(value.get(key), trail));
      }
    }
  }

  #makeCells(): void {
    for (const group of sharedVariables(this.#functions)) {
      const cell = objectNode();
      const ref = [this.#nodes.push(cell) - 1] as const;
      for (const { shipped, binding } of group) {
        const index = shipped.bindings.indexOf(binding);
        const content: Property = { key: 'value', enumerable: true, value: shipped.node.variables[index] };
        cell.properties[0] ??= content;
        shipped.node.variables[index] = ref;
        shipped.cells.push(binding.name);
      }
    }
  }
}
