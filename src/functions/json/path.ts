/** The paths of `get_json_object`, such as `$.orders[*].id`. */
import { jsonAsText, printJson } from '../../core/json/print.ts';
import { type Json, JsonObject } from '../../core/json/tree.ts';

export const EVERY_ELEMENT = Symbol('[*]');
/** Spark takes `.*` in a path, and it matches nothing. */
const EVERY_KEY = Symbol('.*');

export type PathStep = string | number | symbol;

const STEP = /\s*(\.\*|\['\*'\])|\.\s*([^.[\s][^.[]*)|\s*\['\s*([^'\s][^']*)'\]|\[(?:\*|\s*(\d+))\]/y;

export function parsePath(path: string): PathStep[] | undefined {
  if (!path.startsWith('$')) return undefined;
  const steps: PathStep[] = [];
  for (STEP.lastIndex = 1; STEP.lastIndex < path.trimEnd().length; ) {
    const match = STEP.exec(path);
    if (!match) return undefined;
    steps.push(match[1] ? EVERY_KEY : (match[2] ?? match[3] ?? (match[4] ? Number(match[4]) : EVERY_ELEMENT)));
  }
  return steps;
}

/** A string that is the whole answer is `raw`. Below `[*]` it is `quoted`, and below `[*][*]` arrays are also `flat`. */
type Style = 'raw' | 'quoted' | 'flat';

/** Follows a path, adding the texts of what it reaches to `found`. An empty array may be added though nothing matched. */
class Walk {
  readonly #steps: readonly PathStep[];

  constructor(steps: readonly PathStep[]) {
    this.#steps = steps;
  }

  follow(json: Json, at: number, style: Style, found: string[]): boolean {
    const step = this.#steps[at];
    if (step === undefined) {
      if (style === 'flat' && Array.isArray(json)) return this.#each(json, at, style, found) > 0;
      return found.push(style === 'raw' ? jsonAsText(json) : printJson(json)) > 0;
    }
    if (json instanceof JsonObject)
      return json.keys.some(
        (key, i) => key === step && json.values[i] !== null && this.follow(json.values[i], at + 1, style, found),
      );
    if (!Array.isArray(json)) return false;
    const spreadsNext = this.#steps[at + 1] === EVERY_ELEMENT;
    if (typeof step === 'number')
      return step < json.length && this.follow(json[step], at + 1, spreadsNext ? 'quoted' : style, found);
    if (step !== EVERY_ELEMENT) return false;
    const inner: string[] = [];
    const matches = this.#each(
      json,
      at + (spreadsNext ? 2 : 1),
      spreadsNext || style === 'flat' ? 'flat' : 'quoted',
      inner,
    );
    if (spreadsNext || style === 'quoted' || matches > 1) found.push(`[${inner.join(',')}]`);
    else if (matches === 1) found.push(inner.join(','));
    return matches > 0;
  }

  #each(items: readonly Json[], at: number, style: Style, found: string[]): number {
    return items.filter((item) => this.follow(item, at, style, found)).length;
  }
}

export function textAtPath(json: Json, steps: readonly PathStep[]): string | null {
  const found: string[] = [];
  return new Walk(steps).follow(json, 0, 'raw', found) ? found.join(' ') : null;
}
