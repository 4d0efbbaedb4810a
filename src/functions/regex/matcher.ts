import { backtrackingSearch } from './backtrack.ts';
import { javaScriptSearch } from './javascript.ts';
import { parseRegex } from './parse.ts';
import { type Match, type RegexSyntax, type Search, unitsAt } from './syntax.ts';

/** One of Java's regular expressions, run outside DuckDB. */
export class Matcher {
  readonly syntax: RegexSyntax;
  private readonly search: Search;

  constructor(pattern: string) {
    this.syntax = parseRegex(pattern);
    this.search = javaScriptSearch(this.syntax.root) ?? backtrackingSearch(this.syntax);
  }

  first(text: string): Match | null {
    return this.search(text, 0, 0);
  }

  /** The match after this one. */
  next(text: string, { start, end }: Match): Match | null {
    return this.search(text, end > start ? end : end + unitsAt(text, end), end);
  }
}

const MOST_KEPT = 256;
const kept = new Map<string, Matcher>();

export function matcherFor(pattern: string): Matcher {
  let matcher = kept.get(pattern);
  if (!matcher) {
    if (kept.size >= MOST_KEPT) kept.clear();
    matcher = new Matcher(pattern);
    kept.set(pattern, matcher);
  }
  return matcher;
}
