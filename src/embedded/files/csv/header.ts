/** The names at the top of CSV files. */
import { SparkError } from '../../../core/errors.ts';
import type { Environment } from '../../../functions/environment.ts';
import { type DataFile, shownPath } from '../format.ts';
import { malformed, showText } from '../text/bad-records.ts';
import type { CsvRecord } from './scanner.ts';
import type { CsvSource } from './source.ts';

function folded(name: string | null, { caseSensitive }: Environment): string {
  return caseSensitive ? (name ?? '') : (name ?? '').toLowerCase();
}

/** As in Spark, a column with no name is called after its position, and repeated names get theirs added. */
export function columnNames({ fields }: CsvRecord, source: CsvSource, env: Environment): string[] {
  const counts = new Map<string, number>();
  for (const name of fields) counts.set(folded(name, env), (counts.get(folded(name, env)) ?? 0) + 1);
  return fields.map((name, i) => {
    if (!source.hasHeader || !source.textOf(name)) return `_c${i}`;
    return counts.get(folded(name, env))! > 1 ? `${name}${i}` : name!;
  });
}

/** Fails where the file begins with lines of one cell above a wider table, which would be taken for its header. */
export function checkNoTitle(file: DataFile, head: readonly CsvRecord[], source: CsvSource): void {
  const isCaption = ({ fields }: CsvRecord): boolean => !fields.slice(1).some(Boolean);
  const top = head.findIndex((record) => !isCaption(record));
  if (top <= 0 || source.options.text('skipRows') !== undefined) return;
  const { fields, line } = head[top];
  const isPadded = head[0].fields.length === fields.length;
  if (isPadded ? !source.hasHeader || !fields.every(Boolean) : head[top + 1]?.fields.length !== fields.length) return;
  const problem = `has only ${showText(head[0].fields[0] ?? '')}, above a table of ${fields.length} columns`;
  const otherwise = isPadded ? 'or to 0 if it is the header' : 'or else the option sep to the separator of the file';
  throw malformed(
    file,
    head[0].line,
    problem,
    `If it is a title, set the option skipRows to ${line - 1}, ${otherwise}.`,
  );
}

/**
 * Spark reads by position, whatever a header says. That mixes up the columns of a file that has them in another order,
 * so it takes `enforceSchema` here. `names` are those of the schema that was `given`, or else of the first header.
 */
export function checkHeader(
  file: DataFile,
  header: CsvRecord,
  names: readonly string[],
  given: boolean,
  source: CsvSource,
  env: Environment,
): void {
  const enforces = source.options.flag('enforceSchema');
  const [found, expected] = [columnNames(header, source, env), names].map((all) =>
    all.map((name) => folded(name, env)),
  );
  if (enforces || (found.length === expected.length && found.every((name, i) => name === expected[i]))) return;
  const isMoved = found.some((name, i) => name !== expected[i] && expected.includes(name));
  // Other names in the same order are how a schema renames the columns.
  if (given && enforces === undefined && !isMoved) return;
  const problem = `The header of ${shownPath(file)} is ${showText(header.text)}, but the columns are ${showText(names.join())}.`;
  const advice =
    'Read such files apart and use unionByName, or set the option enforceSchema to true to read by position.';
  throw new SparkError('CSV_HEADER_MISMATCH', `${problem} ${advice}`);
}
