/** Plans and expressions seen as nested plain data, for the walks that care about a single kind of node. */

/** These hold data, or what the engine has made, and never a part that the API built. */
const OPAQUE_KINDS = new Set<unknown>(['literal', 'local', 'external', 'program']);

function isPart(value: unknown): value is object {
  if (typeof value !== 'object' || value === null) return false;
  if (Array.isArray(value)) return true;
  return Object.getPrototypeOf(value) === Object.prototype && !OPAQUE_KINDS.has((value as { kind?: unknown }).kind);
}

/** The nodes, records and lists directly inside a node. */
export function partsOf(node: object): object[] {
  return isPart(node) ? Object.values(node).filter(isPart) : [];
}

/** A copy of the node with each of its parts replaced. */
export function withParts(node: object, replace: (part: object) => object): object {
  const next = (value: unknown): unknown => (isPart(value) ? replace(value) : value);
  if (Array.isArray(node)) return node.map(next);
  return Object.fromEntries(Object.entries(node).map(([key, value]) => [key, next(value)]));
}

/** Whether a new step has an expression string that may name a view. The frames below it have pinned their own. */
export function mayNameViews(step: object): boolean {
  const seen = new Set(partsOf(step));
  for (const part of seen) {
    const { kind, text, planId } = part as { kind?: string; text: string; planId?: number };
    if (kind === 'sqlExpression' && /\bselect\b|\(\s*(?:from|table)\b/i.test(text)) return true;
    if (planId === undefined) for (const inner of partsOf(part)) seen.add(inner);
  }
  return false;
}
