/** The syntax of `java.util.Formatter`. */
import { notImplemented, SparkError } from '../../core/errors.ts';

export interface Specifier {
  readonly source: string;
  /** Which argument it shows, counting from 0. */
  readonly index: number;
  readonly flags: string;
  readonly width: number;
  readonly precision?: number;
  /** In lower case. */
  readonly conversion: string;
  readonly upperCase: boolean;
}

/** The flags that each conversion takes. */
const FLAGS: Readonly<Record<string, string>> = {
  s: '-',
  b: '-',
  c: '-',
  d: '-+ 0,(',
  o: '-#0',
  x: '-#0',
  e: '-#+ 0(',
  f: '-#+ 0,(',
  g: '-+ 0,(',
};

export function formatError(source: string, problem: string): SparkError {
  return new SparkError('INVALID_PARAMETER_VALUE.PATTERN', `In the format, '${source}' ${problem}.`);
}

function check({ source, flags, width, precision, conversion }: Specifier, letter: string): void {
  if (/[aht]/.test(conversion)) throw notImplemented(`The conversion %${letter} of format_string`);
  if (!FLAGS[conversion] || /[DOF]/.test(letter)) throw formatError(source, 'is no conversion');
  const clash = /(.).*\1|-.*0|0.*-|\+.* | .*\+/.test(flags) || (width === 0 && /[-0]/.test(flags));
  if (clash || [...flags].some((flag) => !FLAGS[conversion].includes(flag)))
    throw formatError(source, 'has flags that do not fit');
  if (precision !== undefined && /[cdox]/.test(conversion)) throw formatError(source, 'takes no precision');
}

/** The plain text and the specifiers of a format, in order. */
export function parseFormat(format: string): (string | Specifier)[] {
  let next = 0;
  let previous = -1;
  const tokens = format.matchAll(/%(?:(\d+)\$)?([-#+ 0,(<]*)(\d+)?(?:\.(\d+))?(.?)|[^%]+/gs);
  return Array.from(tokens, ([source, position, allFlags, width = '0', precision, letter]) => {
    if (!source.startsWith('%')) return source;
    if (letter === 'n') return '\n';
    if (letter === '%') return allFlags.includes('-') ? '%'.padEnd(Number(width)) : '%'.padStart(Number(width));
    if (!allFlags.includes('<')) previous = position ? Number(position) - 1 : next++;
    const specifier: Specifier = {
      source,
      index: previous,
      flags: allFlags.replace('<', ''),
      width: Number(width),
      precision: precision === undefined ? undefined : Number(precision),
      conversion: letter.toLowerCase(),
      upperCase: letter !== letter.toLowerCase(),
    };
    check(specifier, letter);
    return specifier;
  });
}
