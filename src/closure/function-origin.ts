import { type AnyFunction, type FunctionInternals, functionInternals, type Script, scriptAt } from './inspector.ts';
import { type Author, authorOf, learnBuiltins, learnOwn, learnPackages, packageFolder } from './libraries.ts';
import { fileOf } from './modules.ts';

export interface FunctionOrigin {
  readonly author: Author;
  readonly script?: Script;
}

const origins = new WeakMap<AnyFunction, FunctionOrigin>();

/** Who wrote a function. Meeting a library's function indexes that library. */
export function originOf(
  fn: AnyFunction,
  internals: () => FunctionInternals = () => functionInternals(fn),
): FunctionOrigin {
  const known = origins.get(fn);
  if (known) return known;
  const { location } = internals();
  const script = location && scriptAt(location);
  const author = authorOf(script);
  if (author === 'builtin') learnBuiltins();
  if (author === 'own') learnOwn(script!);
  if (author === 'package') learnPackages(packageFolder(fileOf(script!.url)));
  origins.set(fn, { author, script });
  return { author, script };
}

/** As in "a function that the package lodash made". */
export function libraryName({ script }: FunctionOrigin): string {
  const folder = script && packageFolder(fileOf(script.url));
  return folder ? `the package ${folder.replace(/^.*node_modules./, '')}` : 'Node';
}
