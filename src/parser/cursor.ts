/** A position among the tokens of one text. The grammar looks ahead but never backtracks, so parsing is linear. */
import { type Origin, SparkError } from '../core/errors.ts';
import type { Expression, WindowSpec } from '../plan/expression.ts';
import type { SqlParameters } from '../plan/plan.ts';
import { type Token, tokenize } from './lexer.ts';

/** How deep expressions, queries and types may nest. */
export const MAX_NESTING = 256;

/** How many steps a chain such as `a + b + …` or `a JOIN b JOIN …` may have. AND, OR and UNION have no limit. */
export const MAX_CHAIN = 1000;

/** An `OVER name` whose WINDOW clause is still to come, and fills in `spec`. */
export interface WindowUse {
  readonly name: string;
  readonly spec: WindowSpec;
  readonly token: Token;
}

const CLOSERS = new Set([',', ')', ']', ';', '|>']);

export class Cursor {
  readonly text: string;
  readonly tokens: readonly Token[];
  readonly parameters?: SqlParameters;
  readonly windowUses: WindowUse[] = [];
  /** The fields of each row constructor, which VALUES, IN and PIVOT take apart again. */
  readonly rows = new Map<Expression, readonly Expression[]>();
  /** The first parameter marker that was read. */
  marker?: Token;
  position = 0;
  #depth = 0;

  constructor(text: string, parameters?: SqlParameters) {
    this.text = text;
    this.tokens = tokenize(text);
    this.parameters = parameters;
  }

  peek(ahead = 0): Token {
    return this.tokens[Math.min(this.position + ahead, this.tokens.length - 1)];
  }

  next(): Token {
    const token = this.peek();
    if (token.kind !== 'end') this.position++;
    return token;
  }

  /** Whether these keywords or symbols come next, in this order. */
  at(...keys: string[]): boolean {
    for (let ahead = 0; ahead < keys.length; ahead++) if (this.peek(ahead).key !== keys[ahead]) return false;
    return true;
  }

  accept(...keys: string[]): boolean {
    if (!this.at(...keys)) return false;
    this.position += keys.length;
    return true;
  }

  /** Takes the next token if it is one of these. */
  acceptOne<Key extends string>(...keys: Key[]): Key | undefined {
    return keys.includes(this.peek().key as Key) ? (this.next().key as Key) : undefined;
  }

  expect(...keys: string[]): void {
    for (const key of keys) if (!this.accept(key)) throw this.unexpected(/^\w/.test(key) ? key : `'${key}'`);
  }

  expectOne<Key extends string>(...keys: Key[]): Key {
    const key = this.acceptOne(...keys);
    if (!key) throw this.unexpected(keys.join(' or '));
    return key;
  }

  /** Whether a token ends an item or the text, so that the keyword before it can only be a name. */
  closes(ahead = 0): boolean {
    const token = this.peek(ahead);
    return token.kind === 'end' || CLOSERS.has(token.key);
  }

  /** How far ahead the token after a bracket's partner lies. */
  pastBrackets(ahead = 0): number {
    return this.peek(ahead).link + 1 - this.position;
  }

  /** How often `key` stands directly inside the parentheses that open here. */
  countInside(key: string): number {
    let count = 0;
    for (let index = this.position + 1; index < this.peek().link; index++) {
      const token = this.tokens[index];
      if (token.key === key) count++;
      else if (token.key === '(' || token.key === '[') index = token.link;
    }
    return count;
  }

  /** One or more items with commas between them. */
  list<T>(item: (cursor: Cursor) => T): T[] {
    const items = [item(this)];
    while (this.accept(',')) items.push(item(this));
    return items;
  }

  inParentheses<T>(inner: (cursor: Cursor) => T): T {
    this.expect('(');
    const value = inner(this);
    this.expect(')');
    return value;
  }

  listInParentheses<T>(item: (cursor: Cursor) => T): T[] {
    return this.inParentheses(() => this.list(item));
  }

  /** Runs a rule that may lead back to itself, within the limit on nesting. */
  nested<T>(rule: (cursor: Cursor) => T): T {
    if (++this.#depth > MAX_NESTING) throw this.tooComplex(`nests deeper than ${MAX_NESTING} levels`);
    const value = rule(this);
    this.#depth--;
    return value;
  }

  checkChain(steps: number): void {
    if (steps > MAX_CHAIN) throw this.tooComplex(`chains more than ${MAX_CHAIN} operators`);
  }

  tooComplex(reason: string): SparkError {
    return this.error('FAILED_TO_PARSE_TOO_COMPLEX', `The statement ${reason}. Split it into smaller steps.`);
  }

  /** The source from a token up to the last one that was taken. */
  sourceFrom(start: Token): string {
    return this.text.slice(start.offset, this.tokens[this.position - 1].end);
  }

  origin(token = this.peek()): Origin {
    return { kind: 'sql', text: this.text, offset: token.offset };
  }

  error(condition: string, message: string, token = this.peek()): SparkError {
    return new SparkError(condition, message, { origin: this.origin(token) });
  }

  /** The syntax error for the next token. */
  unexpected(expected: string): SparkError {
    const token = this.peek();
    if (token.kind === 'unknown' && token.text === '/*') {
      return this.error('UNCLOSED_BRACKETED_COMMENT', 'This comment is never closed by */.');
    }
    if (token.kind === 'unknown' && '\'"`'.includes(token.text)) {
      return this.error('PARSE_SYNTAX_ERROR', `Syntax error: this ${token.text} is never closed.`);
    }
    if (this.text.trim() === '') return this.error('PARSE_EMPTY_STATEMENT', 'Syntax error: the text is empty.');
    const source = this.text.slice(token.offset, Math.min(token.end, token.offset + 40));
    const found = token.kind === 'end' ? 'the end of the text' : token.kind === 'string' ? source : `'${source}'`;
    return this.error('PARSE_SYNTAX_ERROR', `Syntax error at ${found}: expected ${expected}.`);
  }
}
