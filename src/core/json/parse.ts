import type { RecordOptions } from '../records/options.ts';
import { type Json, JsonNumber, JsonObject } from './tree.ts';

/** What is taken beyond standard JSON. */
export interface JsonSyntax {
  readonly singleQuotes?: boolean;
  readonly comments?: boolean;
  readonly unquotedKeys?: boolean;
  readonly leadingZeros?: boolean;
  readonly nonNumeric?: boolean;
  readonly anyEscape?: boolean;
  readonly controlCharacters?: boolean;
}

export function jsonSyntax(options: RecordOptions): JsonSyntax {
  return {
    singleQuotes: options.flag('allowSingleQuotes', true),
    comments: options.flag('allowComments'),
    unquotedKeys: options.flag('allowUnquotedFieldNames'),
    leadingZeros: options.flag('allowNumericLeadingZeros'),
    nonNumeric: options.flag('allowNonNumericNumbers', true),
    anyEscape: options.flag('allowBackslashEscapingAnyCharacter'),
    controlCharacters: options.flag('allowUnquotedControlChars'),
  };
}

/** Spark's limits, past which a document is malformed. */
export const DEEPEST_JSON = 1000;
const LONGEST_NUMBER = 1000;

const [QUOTE, APOSTROPHE, BACKSLASH, SLASH, COMMA, COLON, MINUS, PLUS, POINT, ZERO] = Buffer.from('"\'\\/,:-+.0');
const [OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET, SPACE, LETTER_E] = Buffer.from('{}[] e');
const ESCAPES: Readonly<Record<string, string>> = {
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  '"': '"',
  '\\': '\\',
  '/': '/',
};
const COMMENT = /\/\/[^\r\n]*|\/\*.*?\*\//sy;
const WORD = /[+-]?[\p{L}\d_$]+/uy;
const UNQUOTED_KEY = /[\p{L}\d_$@#*+-]+/uy;
const KEYWORDS = new Map<string, Json>([
  ['true', true],
  ['false', false],
  ['null', null],
]);

/** Every method gives `undefined` for malformed text, which is common enough that throwing would cost. */
class Parser {
  readonly text: string;
  readonly syntax: JsonSyntax;
  at = 0;

  constructor(text: string, syntax: JsonSyntax) {
    this.text = text;
    this.syntax = syntax;
  }

  value(depth: number): Json | undefined {
    const code = this.peek();
    if (code === OPEN_BRACE) return depth < DEEPEST_JSON ? this.object(depth + 1) : undefined;
    if (code === OPEN_BRACKET) return depth < DEEPEST_JSON ? this.array(depth + 1) : undefined;
    if (this.opensString(code)) return this.string(code);
    const first = code === MINUS ? this.text.charCodeAt(this.at + 1) : code;
    return first >= ZERO && first <= ZERO + 9 ? this.number() : this.word();
  }

  /** Moves to the next character that counts, and gives its code. */
  private peek(): number {
    for (; this.at < this.text.length; this.at++) {
      const code = this.text.charCodeAt(this.at);
      if (code === SLASH && this.syntax.comments && this.take(COMMENT)) this.at--;
      else if (code !== SPACE && code !== 9 && code !== 10 && code !== 13) return code;
    }
    return -1;
  }

  private accept(code: number): boolean {
    if (this.peek() !== code) return false;
    this.at++;
    return true;
  }

  private take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.text)?.[0];
    this.at += match?.length ?? 0;
    return match;
  }

  private opensString(code: number): boolean {
    return code === QUOTE || (code === APOSTROPHE && this.syntax.singleQuotes === true);
  }

  private object(depth: number): JsonObject | undefined {
    const object = new JsonObject();
    this.at++;
    if (this.accept(CLOSE_BRACE)) return object;
    do {
      const code = this.peek();
      const key = this.opensString(code)
        ? this.string(code)
        : this.syntax.unquotedKeys
          ? this.take(UNQUOTED_KEY)
          : undefined;
      const value = key !== undefined && this.accept(COLON) ? this.value(depth) : undefined;
      if (value === undefined) return undefined;
      object.keys.push(key!);
      object.values.push(value);
    } while (this.accept(COMMA));
    return this.accept(CLOSE_BRACE) ? object : undefined;
  }

  private array(depth: number): Json[] | undefined {
    const items: Json[] = [];
    this.at++;
    if (this.accept(CLOSE_BRACKET)) return items;
    do {
      const item = this.value(depth);
      if (item === undefined) return undefined;
      items.push(item);
    } while (this.accept(COMMA));
    return this.accept(CLOSE_BRACKET) ? items : undefined;
  }

  private string(quote: number): string | undefined {
    const { text } = this;
    let result = '';
    let start = this.at + 1;
    for (let at = start; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === quote) {
        this.at = at + 1;
        return result + text.slice(start, at);
      }
      if (code < SPACE && !this.syntax.controlCharacters) return undefined;
      if (code !== BACKSLASH) continue;
      const unescaped = this.escape(at + 1);
      if (unescaped === undefined) return undefined;
      result += text.slice(start, at) + unescaped;
      at += text[at + 1] === 'u' ? 5 : 1;
      start = at + 1;
    }
    return undefined;
  }

  private escape(at: number): string | undefined {
    const letter = this.text[at];
    if (letter === 'u') {
      const digits = this.text.slice(at + 1, at + 5);
      return /^[\da-f]{4}$/i.test(digits) ? String.fromCharCode(Number.parseInt(digits, 16)) : undefined;
    }
    return (
      ESCAPES[letter] ?? (this.syntax.anyEscape || (letter === "'" && this.syntax.singleQuotes) ? letter : undefined)
    );
  }

  private digits(): number {
    const start = this.at;
    while (this.at < this.text.length && (this.text.charCodeAt(this.at) - ZERO) >>> 0 < 10) this.at++;
    return this.at - start;
  }

  private number(): JsonNumber | undefined {
    const { text } = this;
    const start = this.at;
    if (text.charCodeAt(start) === MINUS) this.at++;
    const startsWithZero = text.charCodeAt(this.at) === ZERO;
    if (this.digits() > 1 && startsWithZero && !this.syntax.leadingZeros) return undefined;
    const endOfWhole = this.at;
    if (text.charCodeAt(this.at) === POINT) {
      this.at++;
      if (this.digits() === 0) return undefined;
    }
    if ((text.charCodeAt(this.at) | SPACE) === LETTER_E) {
      const sign = text.charCodeAt(this.at + 1);
      this.at += sign === PLUS || sign === MINUS ? 2 : 1;
      if (this.digits() === 0) return undefined;
    }
    return this.at - start > LONGEST_NUMBER
      ? undefined
      : new JsonNumber(text.slice(start, this.at), this.at === endOfWhole);
  }

  private word(): Json | undefined {
    const word = this.take(WORD) ?? '';
    if (KEYWORDS.has(word)) return KEYWORDS.get(word);
    const special = this.syntax.nonNumeric ? nonNumeric(word) : undefined;
    return special === undefined ? undefined : new JsonNumber(String(special), false);
  }
}

/** The double that a word such as `NaN` or `-INF` stands for. */
export function nonNumeric(word: string): number | undefined {
  if (word === 'NaN') return Number.NaN;
  if (!/^(?:[+-]INF|[+-]?Infinity)$/.test(word)) return undefined;
  return word.startsWith('-') ? Number.NEGATIVE_INFINITY : Number.POSITIVE_INFINITY;
}

/** The first value in the text, or `undefined` where that is malformed or missing. Spark ignores what follows it. */
export function parseJson(text: string, syntax: JsonSyntax = {}): Json | undefined {
  const parser = new Parser(text, syntax);
  const value = parser.value(0);
  return value instanceof JsonNumber && /\S/.test(text.charAt(parser.at)) ? undefined : value;
}
