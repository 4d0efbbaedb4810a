import type { CsvRecord } from './scanner.ts';

const OTHER_SEPARATORS = [';', '\t'];

/** How many records have the commonest number of fields above one, or the `expected` number. */
function agreement(records: readonly CsvRecord[], expected?: number): number {
  const counts = new Map<number, number>();
  for (const { fields, strayQuote } of records) {
    const fits = strayQuote === undefined && fields.length > 1 && fields.length === (expected ?? fields.length);
    if (fits) counts.set(fields.length, (counts.get(fields.length) ?? 0) + 1);
  }
  return Math.max(0, ...counts.values()) / Math.max(1, records.length);
}

/**
 * The separator of a file, from its first records as each candidate cuts them. It is Spark's comma, unless another
 * gives a table where the comma does not, or where every comma lies inside a number.
 */
export async function findSeparator(
  head: (separator: string) => Promise<readonly CsvRecord[]>,
  columns?: number,
): Promise<string> {
  const byComma = await head(',');
  const candidates = OTHER_SEPARATORS.filter((separator) => byComma.some(({ text }) => text.includes(separator)));
  let best = { separator: ',', score: agreement(byComma, columns) };
  for (const separator of candidates) {
    const records = await head(separator);
    const score = agreement(records, columns);
    const commasInNumbers = records.every(({ fields }) =>
      fields.every((field) => !field?.includes(',') || /^[+-]?[\d.]+,\d+$/.test(field)),
    );
    const wins = score > best.score || (score === best.score && best.separator === ',' && commasInNumbers);
    if (score > 0.5 && wins) best = { separator, score };
  }
  return best.separator;
}
