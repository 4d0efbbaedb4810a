import Module, { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { SparkError } from '../core/errors.ts';
import { type AnyFunction, functionInternals } from './inspector.ts';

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
export const MODULE_ROOT_VARIABLE = 'FAISCA_MODULE_ROOT';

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

function relocated(file: string): string {
  const root = process.env[MODULE_ROOT_VARIABLE];
  return root ? join(root, file.replace(/^\w:/, '').replaceAll('\\', '/')) : file;
}

/** Runs `source` as the module `file`, past any loader hook. An ES module that is loaded already is not run again. */
export function compileAs(file: string, source: string, format: 'module' | 'commonjs'): unknown {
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

const ownBindings = new Map<string, unknown>();

/** The build ends each of our files by registering an empty function, whose scope holds the file's bindings. */
async function loadOwn(file: string): Promise<unknown> {
  if (!ownBindings.has(file)) {
    const url = OWN_ROOT + file;
    await import(url);
    const witnesses: Map<string, AnyFunction> = Reflect.get(globalThis, Symbol.for('faisca.files'));
    ownBindings.set(file, functionInternals(witnesses.get(url)!).scopes[0]);
  }
  return ownBindings.get(file);
}

/** Boxed, because a module that exports `then` would be taken for a promise. */
async function load(module: LibraryModule): Promise<[unknown]> {
  switch (module.kind) {
    case 'global':
      return [globalThis];
    case 'builtin':
      return [process.getBuiltinModule(module.name)];
    case 'own':
      return [await loadOwn(module.file)];
    case 'package':
      if (!module.isModule) return [createRequire(import.meta.url)(relocated(module.file))];
      return [await import(pathToFileURL(relocated(module.file)).href)];
  }
}

export async function resolveReference({ module, path }: LibraryReference): Promise<[unknown]> {
  const name = 'file' in module ? module.file : 'name' in module ? module.name : 'globalThis';
  let [value] = await load(module).catch((cause: Error) => {
    const message = `A task needs ${name}, which the executor could not load: ${cause.message}`;
    throw new SparkError('CANNOT_LOAD_FUNCTION_CLASS', message, { cause });
  });
  for (const key of path) value = Reflect.get(Object(value), key === PROMISE_FORM ? promisify.custom : key);
  if (value !== undefined) return [value];
  const message = `A task needs \`${path.join('.')}\` of ${name}, which the executor's copy lacks.`;
  throw new SparkError('CANNOT_LOAD_FUNCTION_CLASS', `${message} If the driver adds it, do so in perExecutor().`);
}
