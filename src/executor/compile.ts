const MAX_KEPT = 512;
const kept = new Map<string, unknown>();

/** The function with this source. The same source gives the same function, which V8 has already optimised. */
export function compiled<T>(source: string): T {
  const result = kept.get(source) ?? new Function(`'use strict'; return ${source};`)();
  kept.delete(source);
  kept.set(source, result);
  if (kept.size > MAX_KEPT) kept.delete(kept.keys().next().value!);
  return result as T;
}
