/** Reads the syntax of `java.util.regex`. */
import { notImplemented, SparkError } from '../../core/errors.ts';
import { type CharSet, complement, EVERYTHING, intersection, single, union, withOtherCases } from './char-set.ts';
import { LINE_ENDS, propertySet, shorthandSet, VERTICAL_SPACE } from './named-sets.ts';
import type { Anchor, RegexNode, RegexSyntax } from './syntax.ts';

const DEEPEST = 200;
const CONTROLS: Readonly<Record<string, number>> = { t: 9, n: 10, f: 12, r: 13, a: 7, e: 27 };
const ANCHORS: Readonly<Record<string, Anchor>> = {
  A: 'start',
  G: 'previousEnd',
  z: 'end',
  Z: 'lastLineEnd',
  b: 'boundary',
  B: 'notBoundary',
};

function character(point: number): RegexNode {
  return { kind: 'set', set: single(point) };
}

const LINE_BREAK: RegexNode = {
  kind: 'choice',
  parts: [
    { kind: 'sequence', parts: [character(13), character(10)] },
    { kind: 'set', set: VERTICAL_SPACE },
  ],
};

/** Spells out what `\Q…\E` quotes. */
function unquoted(pattern: string): string {
  return pattern.replace(/\\Q(.*?)(?:\\E|$)|\\./gs, (whole, quoted?: string) =>
    quoted === undefined ? whole : [...quoted].map((char) => `\\x{${char.codePointAt(0)!.toString(16)}}`).join(''),
  );
}

class Parser {
  private readonly pattern: string;
  private readonly text: string;
  private at = 0;
  private depth = 0;
  private flags = '';
  private groupCount = 0;
  private readonly groupNames = new Map<string, number>();

  constructor(pattern: string) {
    this.pattern = pattern;
    this.text = unquoted(pattern);
  }

  parse(): RegexSyntax {
    const root = this.choice();
    if (this.at < this.text.length) this.fail('a `)` closes no group');
    return { root, groupCount: this.groupCount, groupNames: this.groupNames };
  }

  private fail(reason: string): never {
    throw new SparkError(
      'INVALID_PARAMETER_VALUE.PATTERN',
      `The regular expression '${this.pattern}' is invalid: ${reason}.`,
    );
  }

  private has(flag: string): boolean {
    return this.flags.includes(flag);
  }

  private take(sticky: RegExp): RegExpExecArray | null {
    sticky.lastIndex = this.at;
    const match = sticky.exec(this.text);
    if (match) this.at = sticky.lastIndex;
    return match;
  }

  private peek(): string | undefined {
    if (this.has('x')) this.take(/(?:[ \t-\r]|#.*)*/y);
    return this.text[this.at];
  }

  private accept(char: string): boolean {
    const found = this.peek() === char;
    if (found) this.at++;
    return found;
  }

  private codePoint(): number {
    return (this.take(/./suy) ?? this.fail('it ends too early'))[0].codePointAt(0)!;
  }

  private nested<T>(read: () => T): T {
    if (++this.depth > DEEPEST) this.fail(`it is nested more than ${DEEPEST} deep`);
    const result = read();
    this.depth--;
    return result;
  }

  private choice(): RegexNode {
    const parts = [this.sequence()];
    while (this.accept('|')) parts.push(this.sequence());
    return parts.length === 1 ? parts[0] : { kind: 'choice', parts };
  }

  private sequence(): RegexNode {
    const parts: RegexNode[] = [];
    for (let next = this.peek(); next !== undefined && next !== '|' && next !== ')'; next = this.peek()) {
      const switches = this.take(/\(\?([idmsuxU]*)(?:-([idmsuxU]*))?\)/y);
      if (switches) this.switchFlags(switches);
      else parts.push(this.repeated(this.atom()));
    }
    return { kind: 'sequence', parts };
  }

  private switchFlags([, on, off = '']: RegExpExecArray): void {
    const implied = (flags: string): string => flags.replace('U', 'Uu');
    this.flags = [...new Set(this.flags + implied(on))].filter((flag) => !implied(off).includes(flag)).join('');
  }

  private bounds(): [min: number, max: number] | undefined {
    if (this.accept('?')) return [0, 1];
    if (this.accept('*')) return [0, Infinity];
    if (this.accept('+')) return [1, Infinity];
    if (!this.accept('{')) return undefined;
    const [, least, most = least] = this.take(/(\d+)(?:,(\d*))?\}/y) ?? this.fail('a `{` starts no count');
    const [min, max] = [Number(least), most === '' ? Infinity : Number(most)];
    return min <= max && Math.max(min, Number(most)) < 2 ** 31 ? [min, max] : this.fail('a count is out of range');
  }

  private repeated(body: RegexNode): RegexNode {
    const bounds = this.bounds();
    if (!bounds) return body;
    const lazy = this.accept('?');
    const repeat: RegexNode = { kind: 'repeat', min: bounds[0], max: bounds[1], lazy, body };
    return !lazy && this.accept('+') ? { kind: 'atomic', body: repeat } : repeat;
  }

  private anchor(anchor: Anchor): RegexNode {
    return { kind: 'anchor', anchor, flags: this.flags };
  }

  private cased(set: CharSet): CharSet {
    return this.has('i') ? withOtherCases(set, this.has('u')) : set;
  }

  private atom(): RegexNode {
    // Java lets a count stand with nothing before it.
    if (this.peek() === '{') return { kind: 'sequence', parts: [] };
    if (this.take(/[*+?]/y)) this.fail('a quantifier has nothing to repeat');
    if (this.accept('(')) return this.nested(() => this.group());
    if (this.accept('[')) return { kind: 'set', set: this.bracket() };
    if (this.accept('^')) return this.anchor(this.has('m') ? 'lineStart' : 'start');
    if (this.accept('$')) return this.anchor(this.has('m') ? 'lineEnd' : 'lastLineEnd');
    if (this.accept('\\')) return this.escape();
    if (!this.accept('.')) return { kind: 'set', set: this.cased(single(this.codePoint())) };
    return { kind: 'set', set: this.has('s') ? EVERYTHING : complement(this.has('d') ? single(10) : LINE_ENDS) };
  }

  private group(): RegexNode {
    const outerFlags = this.flags;
    const body = (): RegexNode => {
      const node = this.choice();
      this.flags = outerFlags;
      return this.accept(')') ? node : this.fail('a group is not closed');
    };
    const look = this.take(/\?(<?[=!])/y);
    if (look) return { kind: 'look', opener: look[1] as '=', body: body() };
    if (this.take(/\?>/y)) return { kind: 'atomic', body: body() };
    const switches = this.take(/\?([idmsuxU]*)(?:-([idmsuxU]*))?:/y);
    if (switches) {
      this.switchFlags(switches);
      return body();
    }
    const index = ++this.groupCount;
    const name = this.take(/\?<([a-zA-Z][a-zA-Z0-9]*)>/y)?.[1];
    if (name && this.groupNames.has(name)) this.fail(`two groups are named ${name}`);
    if (name) this.groupNames.set(name, index);
    return { kind: 'group', index, body: body() };
  }

  /** Further digits belong to the number for as long as there is such a group. */
  private referredGroup(): number | undefined {
    const name = this.take(/k<(\w+)>/y)?.[1];
    if (name) return this.groupNames.get(name) ?? this.fail(`no group is named ${name}`);
    let digits = this.take(/[1-9]/y)?.[0];
    while (digits && /\d/.test(this.text[this.at] ?? '') && Number(digits + this.text[this.at]) <= this.groupCount) {
      digits += this.text[this.at++];
    }
    return digits ? Number(digits) : undefined;
  }

  private escape(): RegexNode {
    const unbuilt = this.take(/X|b\{g\}/y);
    if (unbuilt) throw notImplemented(`\\${unbuilt[0]} in a regular expression`);
    const anchor = this.take(/[AGzZbB]/y);
    if (anchor) return this.anchor(ANCHORS[anchor[0]]);
    if (this.take(/R/y)) return LINE_BREAK;
    const index = this.referredGroup();
    const letters = this.has('u') ? 'unicode' : 'ascii';
    if (index) return { kind: 'reference', index, ignoreCase: this.has('i') ? letters : undefined };
    return { kind: 'set', set: this.escapedSet() ?? this.cased(single(this.escapedCharacter())) };
  }

  private escapedSet(): CharSet | undefined {
    const shorthand = this.take(/[dswhv]/iy);
    if (shorthand) return shorthandSet(shorthand[0], this.has('U'));
    const property = this.take(/(p)(?:\{([^}]*)\}|(.))/iy);
    if (!property) return undefined;
    const name = property[2] ?? property[3];
    const set =
      propertySet(name, { unicode: this.has('U'), ignoreCase: this.has('i') }) ??
      this.fail(`there is no class ${name}`);
    return property[1] === 'p' ? set : complement(set);
  }

  private escapedCharacter(): number {
    const pair = this.take(/u([dD][89abAB]\w\w)\\u([dD][c-fC-F]\w\w)/y);
    if (pair) return String.fromCharCode(Number.parseInt(pair[1], 16), Number.parseInt(pair[2], 16)).codePointAt(0)!;
    const hex = this.take(/x([\da-fA-F]{2})|x\{([\da-fA-F]+)\}|u([\da-fA-F]{4})/y);
    if (hex) {
      const point = Number.parseInt(hex[1] ?? hex[2] ?? hex[3], 16);
      return point <= 0x10ffff ? point : this.fail('a code point is too large');
    }
    const octal = this.take(/0([0-3][0-7]{2}|[0-7]{1,2})/y);
    if (octal) return Number.parseInt(octal[1], 8);
    if (this.take(/c/y)) return this.codePoint() ^ 64;
    if (this.take(/N\{/y)) throw notImplemented('\\N{…} in a regular expression');
    const letter = this.take(/[a-zA-Z\d]/y)?.[0];
    return letter ? (CONTROLS[letter] ?? this.fail(`\\${letter} has no meaning here`)) : this.codePoint();
  }

  private bracket(): CharSet {
    const negated = this.take(/\^/y);
    const operands: CharSet[][] = [[]];
    // A `]` that comes first is an ordinary character.
    for (let first = true; first || !this.accept(']'); first = false) {
      if (this.peek() === undefined) this.fail('a class is not closed');
      if (this.take(/&&/y)) operands.push([]);
      else operands.at(-1)!.push(this.member());
    }
    const sets = operands.filter((members) => members.length > 0).map((members) => union(...members));
    if (sets.length === 0) this.fail('a class is empty');
    const set = sets.reduce(intersection);
    return negated ? complement(set) : set;
  }

  private member(): CharSet {
    if (this.accept('[')) return this.nested(() => this.bracket());
    const escaped = this.accept('\\');
    const named = escaped && this.escapedSet();
    if (named) return named;
    const first = escaped ? this.escapedCharacter() : this.codePoint();
    if (this.peek() !== '-' || !this.take(/-(?![[\]])/y)) return this.cased(single(first));
    const last = this.accept('\\') ? this.escapedCharacter() : this.codePoint();
    return first <= last ? this.cased([[first, last]]) : this.fail('a range runs backwards');
  }
}

export function parseRegex(pattern: string): RegexSyntax {
  return new Parser(pattern).parse();
}
