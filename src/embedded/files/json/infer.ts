/** The schema of JSON files, from all of their records. */
import { finishJsonType, jsonTypeInferrer, mergeJsonTypes } from '../../../core/json/infer.ts';
import { type Json, JsonObject } from '../../../core/json/tree.ts';
import { type DataType, STRING, StructType } from '../../../core/types.ts';
import type { DataFile } from '../format.ts';
import type { JsonSurvey } from './native.ts';
import type { JsonSource } from './source.ts';

/** Spark lets `""` pass for any type here, and then cannot read it as that type. */
function fillEmptyStrings(json: Json): Json {
  if (json === '') return ' ';
  if (Array.isArray(json)) return json.map(fillEmptyStrings);
  if (json instanceof JsonObject)
    for (const [i, value] of json.values.entries()) json.values[i] = fillEmptyStrings(value);
  return json;
}

export async function inferJsonSchema(
  files: readonly DataFile[],
  source: JsonSource,
  survey?: JsonSurvey,
  signal?: AbortSignal,
): Promise<StructType> {
  const { options, bad } = source;
  const typeOf = jsonTypeInferrer(source.records);
  const dropsNulls = options.flag('dropFieldIfAllNull') ?? false;
  const keepsEmptyStrings = !bad.explicit && !dropsNulls;
  const goesByValue = dropsNulls || options.flag('prefersDecimal') || options.flag('inferTimestamp');
  let type: DataType = new StructType();
  const add = (found: DataType): void => {
    type = mergeJsonTypes(type, found);
  };
  if (survey && !goesByValue) for (const sample of survey.samples) add(typeOf(sample));
  for (const file of survey && !goesByValue ? [] : files) {
    for await (const records of source.read(file, signal)) {
      for (const record of records) {
        const { object, text } = record;
        if (object) add(typeOf(keepsEmptyStrings && text.includes('""') ? fillEmptyStrings(object) : object));
        else if (bad.mode === 'FAILFAST') throw source.notAnObject(file, record);
        else if (bad.mode === 'PERMISSIVE') add(new StructType().add(bad.columnName, STRING));
      }
    }
  }
  return (finishJsonType(type, dropsNulls) as StructType | undefined) ?? new StructType();
}
