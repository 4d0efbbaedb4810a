/** Where a file is read as Spark reads it and nothing is lost, but its author likely meant something else. */
import { warn } from '../../../core/log.ts';
import { type DataType, quoteName, type StructType } from '../../../core/types.ts';
import { adviceOnText } from '../fields/advice.ts';
import { type DataFile, shownPath } from '../format.ts';
import type { CsvRecord } from './scanner.ts';
import type { CsvSource } from './source.ts';

const MAX_REMEMBERED = 1000;
/** A service that reads one file again and again hears of it once. */
const given = new Set<string>();

function warnOnce(message: string): void {
  if (given.has(message)) return;
  if (given.size === MAX_REMEMBERED) given.clear();
  given.add(message);
  warn(message);
}

export function warnOfHeader(file: DataFile, [header, next]: readonly CsvRecord[], { options }: CsvSource): void {
  const padded = header.fields.find((name) => name && name !== name.trim());
  const trims = ['ignoreLeadingWhiteSpace', 'ignoreTrailingWhiteSpace'];
  if (padded && trims.every((name) => options.text(name) === undefined)) {
    warnOnce(
      `The column ${quoteName(padded)} of ${shownPath(file)} has blanks in its name. The options ${trims.join(' and ')} drop them.`,
    );
  }
  const hasGaps = header.fields.slice(1, -1).includes(null);
  if (
    hasGaps &&
    next?.fields.every((field) => field && !/^[\d+-]/.test(field)) &&
    options.text('skipRows') === undefined
  ) {
    warnOnce(
      `The header of ${shownPath(file)} has gaps. If the names are on line ${next.line}, set the option skipRows to ${next.line - 1}.`,
    );
  }
}

function doubtOf(type: DataType, texts: readonly string[], { separator, options }: CsvSource): string | undefined {
  const advice = type.kind === 'string' ? adviceOnText(texts) : undefined;
  if (advice) return `is read as text, since ${advice}`;
  if (type.kind !== 'double' || separator !== ';' || options.text('decimalSeparator')) return undefined;
  const pointed = texts.filter((text) => text.includes('.'));
  if (pointed.length === 0 || !pointed.every((text) => /^-?[1-9]\d{0,2}\.\d{3}$/.test(text))) return undefined;
  return `has '${pointed[0]}', read as a fraction. If the point groups thousands, set the option decimalSeparator to ','.`;
}

/** `sample` are the first records that the schema was inferred from. */
export function warnOfSpellings(
  file: DataFile,
  { fields }: StructType,
  sample: readonly CsvRecord[],
  source: CsvSource,
): void {
  for (const [position, { name, dataType }] of fields.entries()) {
    const texts = sample.flatMap((record) => source.textOf(record.fields[position]) ?? []);
    const doubt = doubtOf(dataType, texts, source);
    if (doubt) warnOnce(`The column ${quoteName(name)} of ${shownPath(file)} ${doubt}`);
  }
}
