import { readFileSync } from 'node:fs';
import Module, { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { SparkError } from '../core/errors.ts';
import { type AnyFunction, functionInternals, type Variables } from './inspector.ts';

/** A module that the executor loads for itself. */
export type LibraryModule =
  | { readonly kind: 'global' }
  | { readonly kind: 'builtin'; readonly name: string }
  /** A file of Faísca, relative to `dist`. Its members are all its top-level bindings, exported or not. */
  | { readonly kind: 'own'; readonly file: string }
  | { readonly kind: 'package'; readonly file: string; readonly isModule: boolean };

export interface LibraryReference {
  readonly module: LibraryModule;
  /** The property names that lead from the module to the value. */
  readonly path: readonly string[];
}

/** The step of a path that leads to a function's own promise form. */
export const PROMISE_FORM = '[promisify.custom]';

/** A file of a package that captured code refers to, or a specifier that it loads from the file `from`. */
export type PackageUse = { readonly file: string } | { readonly specifier: string; readonly from: string };

/** Names the folder under which an executor finds the driver's packages, each at its path on the driver. */
const MODULE_ROOT_VARIABLE = 'FAISCA_MODULE_ROOT';

/** The URL of our `dist/` folder. */
export const OWN_ROOT = import.meta.url.replace(/(?<=\/(?:dist|src)\/)(?!.*\/(?:dist|src)\/).*$/, '');

const uses = new Map<string, PackageUse>();

export function notePackageUse(use: PackageUse): void {
  uses.set(JSON.stringify(use), use);
}

/** All that the captures of this process have needed so far. */
export function packageUses(): PackageUse[] {
  return [...uses.values()];
}

export function fileOf(url: string): string {
  return url.startsWith('file:') ? fileURLToPath(url) : url;
}

/** An absolute path of the driver's, as a relative one that any system takes. */
export function portablePath(file: string): string {
  return file.replaceAll('\\', '/').replace(/^(\w:)?\/+/, '');
}

function relocated(file: string): string {
  const root = process.env[MODULE_ROOT_VARIABLE];
  return root ? join(root, portablePath(file)) : file;
}

/** Runs `source` as the module `file`, past any loader hook. An ES module that is loaded already is not run again. */
function compileAs(file: string, source: string, format: 'module' | 'commonjs'): unknown {
  const module = new Module(file) as Module & { _compile(source: string, file: string, format: string): void };
  module.filename = file;
  module._compile(source, file, format);
  return module.exports;
}

/** The `require` of the driver's file `file`. */
export function requireFrom(file: string): NodeJS.Require {
  return createRequire(relocated(file));
}

/** The `import()` of the driver's file `file`. */
export function importFrom(file: string): unknown {
  return compileAs(relocated(file), 'module.exports = (name, options) => import(name, options);', 'commonjs');
}

const ownBindings = new Map<string, Variables>();

/** The build ends each of our files by registering an empty function, whose scope holds the file's bindings. */
export function bindingsOfOwn(file: string): Variables | undefined {
  if (!ownBindings.has(file)) {
    const witnesses: Map<string, AnyFunction> | undefined = Reflect.get(globalThis, Symbol.for('faisca.files'));
    const witness = witnesses?.get(OWN_ROOT + file);
    // A test runner that wraps the file spreads its bindings over two scopes.
    if (witness) ownBindings.set(file, Object.assign({}, ...functionInternals(witness).scopes.slice(0, 2).reverse()));
  }
  return ownBindings.get(file);
}

const namespaces = new Map<string, unknown>();

/** An ES module, without waiting. It throws where the module has a top-level await. */
export function namespaceOf(file: string): unknown {
  if (!namespaces.has(file)) namespaces.set(file, compileAs(file, readFileSync(file, 'utf8'), 'module'));
  return namespaces.get(file);
}

/** Imports an ES module ahead of `resolveReference`, which could not wait for it. */
export async function preload(module: LibraryModule): Promise<void> {
  try {
    if (module.kind === 'own' && !bindingsOfOwn(module.file)) await import(OWN_ROOT + module.file);
    if (module.kind !== 'package' || !module.isModule) return;
    const file = relocated(module.file);
    if (!namespaces.has(file)) namespaces.set(file, await import(pathToFileURL(file).href));
  } catch (cause) {
    throw loadFailure(module, cause);
  }
}

function load(module: LibraryModule): unknown {
  switch (module.kind) {
    case 'global':
      return globalThis;
    case 'builtin':
      return process.getBuiltinModule(module.name);
    case 'own':
      if (!bindingsOfOwn(module.file)) namespaceOf(fileOf(OWN_ROOT + module.file));
      return bindingsOfOwn(module.file);
    case 'package':
      return (module.isModule ? namespaceOf : createRequire(import.meta.url))(relocated(module.file));
  }
}

function nameOf(module: LibraryModule): string {
  return 'file' in module ? module.file : 'name' in module ? module.name : 'globalThis';
}

function loadFailure(module: LibraryModule, cause: unknown): SparkError {
  const message = `A task needs ${nameOf(module)}, which the executor could not load: ${(cause as Error).message}`;
  return new SparkError('CANNOT_LOAD_FUNCTION_CLASS', message, { cause });
}

export function resolveReference({ module, path }: LibraryReference): unknown {
  let value: unknown;
  try {
    value = load(module);
  } catch (cause) {
    throw loadFailure(module, cause);
  }
  for (const key of path) value = Reflect.get(Object(value), key === PROMISE_FORM ? promisify.custom : key);
  if (value !== undefined) return value;
  const message = `A task needs \`${path.join('.')}\` of ${nameOf(module)}, which the executor's copy lacks.`;
  throw new SparkError('CANNOT_LOAD_FUNCTION_CLASS', `${message} If the driver adds it, do so in perExecutor().`);
}
