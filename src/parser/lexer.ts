/** SQL text → tokens. It never fails: what it cannot read is an `unknown` token, which no grammar rule takes. */

export type TokenKind = 'word' | 'quotedName' | 'string' | 'number' | 'symbol' | 'unknown' | 'end';

export interface Token {
  kind: TokenKind;
  /** What the grammar matches: a word in upper case, or a symbol. Empty for the other kinds. */
  key: string;
  /** The source text; for a string or a quoted name, its value. */
  text: string;
  offset: number;
  end: number;
  /** For `(` and `[`, the index of the token that closes it, or of the last token. For `?`, its number. */
  link: number;
}

const WORD = /[\w\p{L}]+/uy;
const NUMBER = /(?:\d+[lsy]|(?:\d+\.\d*|\.\d+|\d+)(?:e[+-]?\d+)?(?:bd|[df])?)(?!\w)/iy;
const SYMBOL = /<=>|>>>|<<|>>|<>|[<>=!]=|![<>]|=>|->|\|[|>]|::|[-+*/%~&|^<>=!(),.;:?[\]]/y;
const ESCAPE = /\\(?:u([\da-fA-F]{4})|U([\da-fA-F]{8})|([01][0-7]{2})|(.))|''|""/gs;
const ESCAPED: Readonly<Record<string, string>> = {
  0: '\0',
  b: '\b',
  n: '\n',
  r: '\r',
  t: '\t',
  Z: '\x1a',
  // These keep their backslash, so that they still escape in a LIKE pattern.
  '%': '\\%',
  _: '\\_',
};

function unescaped(body: string, quote: string): string {
  return body.replace(ESCAPE, (whole, short?: string, long?: string, octal?: string, other?: string) => {
    if (other !== undefined) return ESCAPED[other] ?? other;
    if (whole[0] !== '\\') return whole[0] === quote ? quote : whole;
    const code = octal ? Number.parseInt(octal, 8) : Number.parseInt((short ?? long)!, 16);
    return code <= 0x10ffff ? String.fromCodePoint(code) : '?';
  });
}

/** The offset after the quote that closes the one at `start`, or -1. A doubled quote closes nothing. */
function quotedEnd(text: string, start: number): number {
  const quote = text[start];
  for (let index = start + 1; index < text.length; index++) {
    if (text[index] === '\\' && quote !== '`') index++;
    else if (text[index] === quote && text[++index] !== quote) return index;
  }
  return -1;
}

/** The offset after a bracketed comment, or -1. Such comments nest, but a hint inside one opens nothing. */
function commentEnd(text: string, start: number): number {
  let depth = 1;
  for (let index = start + 2; index < text.length; index++) {
    if (text.startsWith('*/', index)) {
      index++;
      if (--depth === 0) return index + 1;
    } else if (text.startsWith('/*', index) && text[index + 2] !== '+') {
      index++;
      depth++;
    }
  }
  return -1;
}

function lineEnd(text: string, start: number): number {
  let index = start;
  while (index < text.length && text[index] !== '\n' && text[index] !== '\r') {
    index += text[index] === '\\' && text[index + 1] === '\n' ? 2 : 1;
  }
  return index;
}

function matchEnd(pattern: RegExp, text: string, offset: number): number {
  pattern.lastIndex = offset;
  return pattern.test(text) ? pattern.lastIndex : -1;
}

function isBlank(code: number): boolean {
  return code === 32 || (code >= 9 && code <= 13) || (code > 127 && /\s/.test(String.fromCharCode(code)));
}

function token(kind: TokenKind, text: string, offset: number, end = offset + text.length): Token {
  const key = kind === 'word' ? text.toUpperCase() : kind === 'symbol' ? text : '';
  return { kind, key, text, offset, end, link: 0 };
}

function readToken(text: string, offset: number): Token {
  const first = text[offset];
  if (first === "'" || first === '"' || first === '`') {
    const end = quotedEnd(text, offset);
    if (end < 0) return token('unknown', first, offset, text.length);
    const body = text.slice(offset + 1, end - 1);
    if (first === '`') return token('quotedName', body.replaceAll('``', '`'), offset, end);
    return token('string', unescaped(body, first), offset, end);
  }
  if ((first === 'r' || first === 'R') && (text[offset + 1] === "'" || text[offset + 1] === '"')) {
    const close = text.indexOf(text[offset + 1], offset + 2);
    if (close >= 0) return token('string', text.slice(offset + 2, close), offset, close + 1);
  }
  let end = first <= '9' && first >= '.' ? matchEnd(NUMBER, text, offset) : -1;
  if (end >= 0) return token('number', text.slice(offset, end), offset);
  end = matchEnd(WORD, text, offset);
  if (end >= 0) return token('word', text.slice(offset, end), offset);
  end = matchEnd(SYMBOL, text, offset);
  if (end >= 0) return token('symbol', text.slice(offset, end), offset);
  return token('unknown', String.fromCodePoint(text.codePointAt(offset)!), offset);
}

function link(tokens: Token[]): Token[] {
  const open: Token[] = [];
  let markers = 0;
  tokens.forEach((token, index) => {
    if (token.key === '(' || token.key === '[') {
      token.link = tokens.length - 1;
      open.push(token);
    } else if ((token.key === ')' || token.key === ']') && open.length > 0) open.pop()!.link = index;
    else if (token.key === '?') token.link = markers++;
  });
  return tokens;
}

/** The tokens of `text`, the last of kind `end`. */
export function tokenize(text: string): Token[] {
  const tokens: Token[] = [];
  let inHint = false;
  let offset = 0;
  while (offset < text.length) {
    const code = text.charCodeAt(offset);
    let next: Token | undefined;
    if (isBlank(code)) offset++;
    else if (code === 45 && text[offset + 1] === '-') offset = lineEnd(text, offset);
    else if (code === 47 && text.startsWith('/*+', offset)) {
      next = token('symbol', '/*+', offset);
      inHint = true;
    } else if (code === 47 && text[offset + 1] === '*') {
      const end = commentEnd(text, offset);
      if (end < 0) next = token('unknown', '/*', offset, text.length);
      else offset = end;
    } else if (inHint && text.startsWith('*/', offset)) {
      next = token('symbol', '*/', offset);
      inHint = false;
    } else next = readToken(text, offset);
    if (next) {
      tokens.push(next);
      offset = next.end;
    }
  }
  tokens.push(token('end', '', text.length));
  return link(tokens);
}
