/** The names in options, which stay text whatever characters they have. */
import { SparkError } from '../../core/errors.ts';
import { quoteName } from '../../core/types.ts';
import type { Dialect, TableName } from './dialect.ts';

const PART = /"((?:[^"]|"")+)"|`((?:[^`]|``)+)`|\[((?:[^\]]|\]\])+)\]|([\p{L}\p{N}_$#]+)/gu;
const DOTTED = new RegExp(`^(?:${PART.source})(?:\\.(?:${PART.source}))*$`, 'u');

function partsOf(text: string, fold = (name: string): string => name): string[] {
  if (!DOTTED.test(text)) return [text];
  return Array.from(text.matchAll(PART), ([, quoted, ticked, bracketed, bare]) => {
    return (
      quoted?.replaceAll('""', '"') ?? ticked?.replaceAll('``', '`') ?? bracketed?.replaceAll(']]', ']') ?? fold(bare)
    );
  });
}

/** `orders`, `sales.orders` or `"Sales"."Orders"`. Any other text is the table's name, letter for letter. */
export function tableNameOf(text: string, dialect: Dialect): TableName {
  const parts = partsOf(text.trim(), dialect.fold);
  return { qualifiers: parts.slice(0, -1), name: parts.at(-1)! };
}

/** By its exact name, or else without regard to case or quotes. */
export function findColumn<T extends { readonly name: string }>(columns: readonly T[], name: string): T | undefined {
  const spellings = [name, partsOf(name).join('.')].map((spelling) => spelling.toLowerCase());
  return (
    columns.find((column) => column.name === name) ??
    columns.find((column) => spellings.includes(column.name.toLowerCase()))
  );
}

/** `place` completes the sentence "The column `x` is not …". */
export function requireColumn<T extends { readonly name: string }>(
  columns: readonly T[],
  name: string,
  place: string,
): T {
  const found = findColumn(columns, name);
  if (found) return found;
  const names = columns.map((column) => quoteName(column.name)).join(', ');
  throw new SparkError(
    'COLUMN_NOT_DEFINED_IN_TABLE',
    `The column ${quoteName(name)} is not ${place}, whose columns are ${names}.`,
  );
}

export function checkDistinct(columns: readonly { readonly name: string }[]): void {
  const seen = new Set<string>();
  for (const { name } of columns) {
    if (seen.has(name.toLowerCase())) {
      throw new SparkError('COLUMN_ALREADY_EXISTS', `There are two columns named ${quoteName(name)}. Rename one.`);
    }
    seen.add(name.toLowerCase());
  }
}
