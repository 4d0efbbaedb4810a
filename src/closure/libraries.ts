// Packages, built-ins and Faísca itself travel by reference, found by the identity of what they export. The index
// grows on demand, so a closure that uses no library pays for none.
import { builtinModules, createRequire } from 'node:module';
import { promisify, types } from 'node:util';
import { loadedScripts, type Script } from './inspector.ts';
import {
  bindingsOfOwn,
  fileOf,
  type LibraryModule,
  type LibraryReference,
  namespaceOf,
  OWN_ROOT,
  PROMISE_FORM,
} from './modules.ts';

export type Author = 'user' | 'own' | 'package' | 'builtin';

const PROCESS: LibraryModule = { kind: 'builtin', name: 'node:process' };
const GLOBAL: LibraryModule = { kind: 'global' };
const OWN_FOLDER = fileOf(OWN_ROOT);

const references = new Map<unknown, LibraryReference>([
  [globalThis, { module: GLOBAL, path: [] }],
  [process, { module: PROCESS, path: [] }],
  [process.env, { module: PROCESS, path: ['env'] }],
]);
for (const name of Object.getOwnPropertyNames(Symbol)) {
  const value: unknown = Reflect.get(Symbol, name);
  if (typeof value === 'symbol') references.set(value, { module: GLOBAL, path: ['Symbol', name] });
}
const indexed = new Set<string>();

export function referenceTo(value: unknown): LibraryReference | undefined {
  return references.get(value);
}

/** Changes whenever the index has grown. */
export function knownReferences(): number {
  return references.size;
}

/** The folder of the installed package that holds `file`. */
export function packageFolder(file: string): string | undefined {
  return /^.*[\\/]node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/.][^\\/]*/.exec(file)?.[0];
}

export function authorOf(script: Script | undefined): Author {
  if (!script || script.url.startsWith('node:')) return 'builtin';
  const file = fileOf(script.url);
  if (file.startsWith(OWN_FOLDER)) return 'own';
  return packageFolder(file) ? 'package' : 'user';
}

/** An ES module's namespace, or what a transpiler or a test runner puts in its place. */
export function isModuleLike(value: object): boolean {
  if (types.isModuleNamespaceObject(value)) return true;
  if (types.isProxy(value)) return Reflect.get(value, Symbol.toStringTag) === 'Module';
  const own = (key: PropertyKey): PropertyDescriptor | undefined => Object.getOwnPropertyDescriptor(value, key);
  if (own('__esModule') || own(Symbol.toStringTag)?.value === 'Module') return true;
  // esbuild wraps an imported CommonJS module in getters, beside a read-only `default`.
  return own('default')?.writable === false && !Object.isFrozen(value);
}

/** Node's own enumerable globals. Any other enumerable global was put there by the program. */
const NODE_GLOBALS =
  /^(global|(set|clear)(Immediate|Interval|Timeout)|queueMicrotask|structuredClone|atob|btoa|performance|fetch|crypto|navigator|(local|session)Storage)$/;

export function isProgramGlobal(name: string): boolean {
  return Object.prototype.propertyIsEnumerable.call(globalThis, name) && !NODE_GLOBALS.test(name);
}

function membersOf(holder: object): [string, unknown][] {
  const readsGetters = isModuleLike(holder);
  return Object.getOwnPropertyNames(holder).flatMap((key): [string, unknown][] => {
    try {
      return [[key, readsGetters ? Reflect.get(holder, key) : Object.getOwnPropertyDescriptor(holder, key)?.value]];
    } catch {
      // An export that is not initialised yet cannot be in a closure either.
      return [];
    }
  });
}

function isIndexable(value: unknown): value is object | symbol {
  const type = typeof value;
  if (type === 'object') return value !== null && !Array.isArray(value) && !ArrayBuffer.isView(value);
  return type === 'function' || type === 'symbol';
}

function note(value: unknown, module: LibraryModule, path: string[]): void {
  if (!isIndexable(value)) return;
  const known = references.get(value);
  if (!known || (path.length < known.path.length && known.module.kind === module.kind)) {
    references.set(value, { module, path });
  }
}

/** Notes the functions that hang off an exported value, such as static methods, and a class's prototype. */
function noteMethods(holder: unknown, module: LibraryModule, path: string[]): void {
  if (!isIndexable(holder) || typeof holder === 'symbol' || types.isProxy(holder)) return;
  for (const [key, value] of membersOf(holder)) {
    if (key === 'prototype' || (typeof value === 'function' && key !== 'constructor'))
      note(value, module, [...path, key]);
  }
  if (module.kind === 'builtin') note(Reflect.get(holder, promisify.custom), module, [...path, PROMISE_FORM]);
}

function noteMembers(members: [string, unknown][], module: LibraryModule): void {
  for (const [key, value] of members) note(value, module, [key]);
  for (const [key, value] of members) noteMethods(value, module, [key]);
}

function noteModule(exports: unknown, module: LibraryModule): void {
  note(exports, module, []);
  if (isIndexable(exports) && typeof exports !== 'symbol') noteMembers(membersOf(exports), module);
}

function firstTime(key: string): boolean {
  return indexed.size < indexed.add(key).size;
}

export function learnBuiltins(): void {
  if (firstTime('globalThis')) {
    const globals = membersOf(globalThis).filter(([name]) => !isProgramGlobal(name) && !/^(global|_)/.test(name));
    noteMembers(globals, GLOBAL);
    for (const [name, value] of globals) {
      if (typeof value === 'function') noteMethods(value.prototype, GLOBAL, [name, 'prototype']);
    }
  }
  // Loading the others would cost time and print deprecation warnings.
  const loaded = new Set<string>(Reflect.get(process, 'moduleLoadList'));
  for (const name of ['process', ...builtinModules.filter((name) => loaded.has(`NativeModule ${name}`))]) {
    if (firstTime(name)) noteModule(process.getBuiltinModule(name), { kind: 'builtin', name });
  }
}

/** Indexes the loaded files of one package, or of all. */
export function learnPackages(folder?: string): void {
  const isWanted = (file: string): boolean => {
    const owner = packageFolder(file);
    return !!owner && owner === (folder ?? owner) && !file.startsWith(OWN_FOLDER) && firstTime(file);
  };
  if (folder && !firstTime(folder)) return;
  for (const script of [...loadedScripts()].filter(({ isModule }) => isModule)) {
    const file = fileOf(script.url);
    if (!isWanted(file)) continue;
    try {
      noteModule(namespaceOf(file), { kind: 'package', file, isModule: true });
    } catch {
      // A module with a top-level await cannot be reached synchronously. What it exports is refused by name.
    }
  }
  for (const [file, module] of Object.entries(createRequire(import.meta.url).cache)) {
    if (module?.loaded && isWanted(file)) noteModule(module.exports, { kind: 'package', file, isModule: false });
  }
}

/** Indexes the top-level bindings of one of our built files. Those that a transpiler adds are not on the executor. */
export function learnOwn(script: Script): void {
  const file = fileOf(script.url).slice(OWN_FOLDER.length).replaceAll('\\', '/');
  const topLevel = bindingsOfOwn(file);
  if (!topLevel || !firstTime(file)) return;
  const bindings = membersOf(topLevel).filter(([name]) => !/^(__|import_|(module|exports|require)$)/.test(name));
  for (const [name, value] of bindings) note(value, { kind: 'own', file }, [name]);
}
