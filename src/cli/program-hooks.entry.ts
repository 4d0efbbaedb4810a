/** Module hooks for the program of `faisca submit`. */
import type { ResolveHook } from 'node:module';

export const resolve: ResolveHook = async (specifier, context, next) => {
  if (specifier.endsWith('#module')) return { url: specifier, format: 'module', shortCircuit: true };
  if (!/^faisca(\/|$)/.test(specifier)) return next(specifier, context);
  // As spark-submit brings Spark, the command brings the package: the program may lie outside any project.
  return next(specifier, { ...context, parentURL: import.meta.url });
};
