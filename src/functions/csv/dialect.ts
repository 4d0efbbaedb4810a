/** The characters that give a line of CSV its shape, and the fields of such a line. */
import { SparkError } from '../../core/errors.ts';
import type { RecordOptions } from '../../core/records/options.ts';

export interface Dialect {
  readonly separator: string;
  readonly quote: string;
  readonly escape: string;
  readonly nullValue: string;
}

const ESCAPES: Readonly<Record<string, string>> = { t: '\t', r: '\r', b: '\b', f: '\f', u0000: '\0' };

function character(options: RecordOptions, name: string, fallback: string): string {
  const value = options.text(name) ?? fallback;
  if (value.length > 1)
    throw new SparkError('OPTION_VALUE_EXCEEDS_ONE_CHARACTER', `The option ${name} must be one character.`);
  return value || '\0';
}

export function dialectOf(options: RecordOptions): Dialect {
  const written = options.text('sep') ?? options.text('delimiter') ?? ',';
  if (written === '' || written === '\\')
    throw new SparkError('INVALID_DELIMITER_VALUE', `'${written}' cannot separate fields.`);
  return {
    separator: written.replace(/\\(u0000|.)/g, (_, letter) => ESCAPES[letter] ?? letter),
    quote: character(options, 'quote', '"'),
    escape: character(options, 'escape', '\\'),
    nullValue: options.text('nullValue') ?? '',
  };
}

/** Makes what cuts a line into its fields. One with nothing in it, not even quotes, is null. */
export function lineSplitter(options: RecordOptions): (line: string) => (string | null)[] {
  const { separator, quote, escape: escapeCharacter } = dialectOf(options);
  const [trimsStart, trimsEnd] = [options.flag('ignoreLeadingWhiteSpace'), options.flag('ignoreTrailingWhiteSpace')];
  const emptyValue = options.text('emptyValue') ?? '';
  const endOfField = (line: string, from: number): number => {
    const end = line.indexOf(separator, from);
    return end < 0 ? line.length : end;
  };
  /** Where more text follows the closing quote, the quotes are part of the value. */
  const quoted = (line: string, start: number): [value: string, end: number] => {
    let value = '';
    for (let at = start + 1; at < line.length; at++) {
      if (line[at] === escapeCharacter && (line[at + 1] === quote || line[at + 1] === escapeCharacter)) at++;
      else if (line[at] === quote) {
        const end = endOfField(line, at + 1);
        return [line.slice(at + 1, end).trim() === '' ? value || emptyValue : quote + value + line.slice(at, end), end];
      }
      value += line[at];
    }
    return [value || emptyValue, line.length];
  };
  return (line) => {
    const fields: (string | null)[] = [];
    for (let at = 0; at <= line.length; at += separator.length) {
      while (trimsStart && line[at] <= ' ' && !line.startsWith(separator, at)) at++;
      if (line[at] === quote) {
        const [value, end] = quoted(line, at);
        fields.push(value);
        at = end;
      } else {
        const field = line.slice(at, endOfField(line, at));
        fields.push((trimsEnd ? field.trimEnd() : field) || null);
        at += field.length;
      }
    }
    return fields;
  };
}
