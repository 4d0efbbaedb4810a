/** The replacement text of `regexp_replace`, with Java's `$1`, `${name}` and backslashes. */
import type { RegexSyntax } from './syntax.ts';

/** Plain text, and the numbers of groups. */
export type Replacement = readonly (string | number)[];

/** Gives nothing where the text refers to no group, or ends in the middle of an escape. */
export function parseReplacement(text: string, { groupCount, groupNames }: RegexSyntax): Replacement | undefined {
  const parts: (string | number)[] = [];
  for (const [whole, escaped, digits, name] of text.matchAll(/\\(.)|\$(\d+)|\$\{(\w+)\}|[\\$]|[^\\$]+/gsu)) {
    if (digits) {
      let length = 1;
      while (length < digits.length && Number(digits.slice(0, length + 1)) <= groupCount) length++;
      if (Number(digits[0]) > groupCount) return undefined;
      parts.push(Number(digits.slice(0, length)), digits.slice(length));
    } else {
      const part = name ? groupNames.get(name) : (escaped ?? whole);
      if (part === undefined || whole === '$' || whole === '\\') return undefined;
      parts.push(part);
    }
  }
  return parts;
}
