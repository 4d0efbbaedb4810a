/** Columns whose values are in the names of folders, as in `year=2024/month=1`. */
import type { Datum } from '../../core/datum.ts';
import { SparkError } from '../../core/errors.ts';
import { RecordOptions } from '../../core/records/options.ts';
import { booleanSetting } from '../../core/settings.ts';
import { type DataType, STRING, StructField, StructType } from '../../core/types.ts';
import { type Environment, sameName } from '../../functions/environment.ts';
import { TextFields } from './fields/text-fields.ts';
import { traitsReader, typeOfTraits } from './fields/traits.ts';
import { type DataFile, shownPath } from './format.ts';
import type { ListedFile } from './listing.ts';

const INFER_TYPES = booleanSetting('spark.sql.sources.partitionColumnTypeInference.enabled', 'true');

export const NULL_PARTITION = '__HIVE_DEFAULT_PARTITION__';

export interface PartitionedFile extends DataFile {
  /** Its values of the partition columns. */
  readonly partition: readonly Datum[];
}

export interface FileSet {
  readonly files: readonly PartitionedFile[];
  readonly partitionSchema: StructType;
}

/** Hive's escapes, which Spark keeps to. */
export function escapeFolderText(text: string): string {
  const hex = (character: string): string => character.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0');
  // biome-ignore lint/suspicious/noControlCharactersInRegex: control characters are among those escaped
  return text.replace(/[\x00-\x1f"#%'*/:=?\\\x7f{[\]^]/g, (character) => `%${hex(character)}`);
}

function unescapeFolderText(text: string): string {
  // Spark escapes only ASCII. Other writers escape the bytes of UTF-8.
  return text.replace(/(?:%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString());
}

export function parseFolder(folder: string): [name: string, text: string | null] {
  const at = folder.indexOf('=');
  const text = folder.slice(at + 1);
  return [unescapeFolderText(folder.slice(0, at)), text === NULL_PARTITION ? null : unescapeFolderText(text)];
}

function inferType(texts: readonly (string | null)[], fields: TextFields, env: Environment): DataType {
  if (!env.settings.read(INFER_TYPES)) return STRING;
  const traitsOf = traitsReader(fields);
  const type = typeOfTraits(
    [...new Set(texts)].reduce((seen, text) => seen | (text ? traitsOf(text) : 0), 0),
    fields,
  );
  return type.kind === 'boolean' ? STRING : type;
}

/** Finds the partition columns of the files. `given` may hold their types. */
export function discoverPartitions(
  listed: readonly ListedFile[],
  given: StructType | undefined,
  env: Environment,
): FileSet {
  const folders = listed.map((file) => file.partitionFolders.map(parseFolder));
  const names = (folders[0] ?? []).map(([name]) => name);
  const odd = folders.findIndex(
    (pairs) => pairs.length !== names.length || pairs.some(([name], i) => !sameName(name, names[i], env)),
  );
  if (odd >= 0) {
    const problem = `The files ${shownPath(listed[0])} and ${shownPath(listed[odd])} lie in different kinds of partition folders.`;
    throw new SparkError('CONFLICTING_PARTITION_COLUMN_NAMES', `${problem} Read them apart, and union the results.`);
  }
  if (names.length === 0)
    return { files: listed.map((file) => ({ ...file, partition: [] })), partitionSchema: new StructType() };
  const texts = new TextFields(new RecordOptions([], env.timeZone));
  const fields = names.map((name, i) => {
    const declared = given?.fields.find((field) => sameName(field.name, name, env));
    return new StructField(
      declared?.name ?? name,
      declared?.dataType ??
        inferType(
          folders.map((pairs) => pairs[i][1]),
          texts,
          env,
        ),
    );
  });
  const parsers = fields.map((field) => texts.reader(field.dataType));
  const datumOf = (text: string | null, column: number, file: DataFile): Datum => {
    const { name, dataType } = fields[column];
    const value = text === null || (text === '' && dataType.kind !== 'string') ? null : parsers[column](text);
    if (value !== undefined) return value;
    const message = `The value '${text}' of the partition column ${name} is not of type ${dataType}, in ${shownPath(file)}.`;
    throw new SparkError('INVALID_PARTITION_VALUE', message);
  };
  const files = listed.map((file, i) => ({
    ...file,
    partition: folders[i].map(([, text], c) => datumOf(text, c, file)),
  }));
  return { files, partitionSchema: new StructType(fields) };
}
