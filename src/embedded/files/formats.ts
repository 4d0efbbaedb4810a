import { notImplemented, SparkError } from '../../core/errors.ts';
import { containsType } from '../../core/type-traits.ts';
import { quoteName, type StructField } from '../../core/types.ts';
import type { Environment } from '../../functions/environment.ts';
import type { FileFormat } from './format.ts';

const FORMATS = new Map<string, () => Promise<{ format: FileFormat }>>([
  ['csv', () => import('./csv/format.ts')],
  ['json', () => import('./json/format.ts')],
  ['text', () => import('./text/format.ts')],
  ['parquet', () => import('./parquet/format.ts')],
]);

export function isFileFormat(name: string): boolean {
  return FORMATS.has(name.toLowerCase());
}

export async function loadFormat(name: string): Promise<FileFormat> {
  const load = FORMATS.get(name.toLowerCase());
  if (!load) throw notImplemented(`The format ${name}`);
  return (await load()).format;
}

export function checkDistinctNames(fields: readonly StructField[], { caseSensitive }: Environment): void {
  const seen = new Set<string>();
  const repeated = fields.find(({ name }) => seen.size === seen.add(caseSensitive ? name : name.toLowerCase()).size);
  if (!repeated) return;
  const message = `Two columns are named ${quoteName(repeated.name)}, and a file can hold only one of them. Rename one.`;
  throw new SparkError('COLUMN_ALREADY_EXISTS', message);
}

export function checkTypes(fields: readonly StructField[], format: FileFormat, formatName: string): void {
  const field = fields.find(({ dataType }) => containsType(dataType, (type) => !format.supports(type)));
  if (!field) return;
  const message = `The ${formatName} format cannot hold the column ${quoteName(field.name)} of type ${field.dataType.sql()}.`;
  throw new SparkError('UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE', message);
}
