/** JSON files as JavaScript reads them. */
import type { Datum } from '../../../core/datum.ts';
import type { SparkError } from '../../../core/errors.ts';
import { jsonConverter } from '../../../core/json/convert.ts';
import { jsonSyntax, parseJson } from '../../../core/json/parse.ts';
import { jsonAsText } from '../../../core/json/print.ts';
import { type Json, JsonObject } from '../../../core/json/tree.ts';
import type { RecordOptions } from '../../../core/records/options.ts';
import { type DataType, quoteIfNeeded, StructType } from '../../../core/types.ts';
import { adviceOnMisfit } from '../fields/advice.ts';
import type { DataFile, FormatContext } from '../format.ts';
import type { FileOptions } from '../options.ts';
import { type BadRecords, malformed, showText } from '../text/bad-records.ts';
import { encodingOf, scanFile, wrongEncoding } from '../text/decode.ts';
import { isBlank, type Line, LineScanner } from '../text/lines.ts';
import { pickRows, type RowSource } from '../text/load.ts';
import { ObjectScanner } from './scanner.ts';

export interface JsonRecord extends Line {
  /** Absent where the text is not an object. */
  readonly object?: JsonObject;
}

interface Misfit {
  readonly path: string;
  readonly json: Json;
  readonly type: DataType;
}

function isObject(json: Json | undefined): json is JsonObject {
  return json instanceof JsonObject;
}

export class JsonSource {
  readonly options: FileOptions;
  readonly records: RecordOptions;
  readonly bad: BadRecords;

  constructor(bad: BadRecords, { options, env }: FormatContext) {
    this.options = options;
    this.records = options.forRecords(env.timeZone);
    this.bad = bad;
  }

  /** Where bad records are to be survived, each line stands alone, so that one cannot take the next with it. */
  get byLine(): boolean {
    return this.bad.mode !== 'FAILFAST' && !this.options.flag('multiLine');
  }

  async *read(file: DataFile, signal?: AbortSignal): AsyncGenerator<JsonRecord[]> {
    const { options } = this;
    const syntax = jsonSyntax(this.records);
    const { byLine } = this;
    const scanner = byLine ? new LineScanner(options) : new ObjectScanner(options);
    for await (const lines of scanFile(file, { options, signal }, scanner)) {
      const records: JsonRecord[] = [];
      for (const { text, line } of lines) {
        const json = parseJson(text, syntax);
        const objects = byLine && Array.isArray(json) ? json : [json];
        if (objects.every(isObject)) for (const object of objects) records.push({ text, line, object });
        else if (!isBlank(text)) records.push({ text, line, object: undefined });
      }
      yield records;
    }
  }

  notAnObject(file: DataFile, { text, line }: Line): SparkError {
    if (/^.?\0.\0/s.test(text)) return wrongEncoding(file, line, encodingOf(this.options));
    const advice = /^\s*\/[/*]|^\s*\/\//m.test(text)
      ? 'If the file has comments, set the option allowComments to true.'
      : undefined;
    const problem =
      text === '[' ? 'opens an array that is never closed' : `does not hold a valid JSON object: ${showText(text)}`;
    return malformed(file, line, problem, advice);
  }

  /** The innermost value that does not fit. */
  #misfit(json: Json, type: DataType, path: string): Misfit | undefined {
    const conversion = { partial: false };
    if (jsonConverter(type, this.records)(json, conversion) !== undefined && !conversion.partial) return undefined;
    const parts: Misfit[] = [];
    if (type.kind === 'array' && Array.isArray(json)) {
      for (const [i, item] of json.entries()) parts.push({ path: `${path}[${i}]`, json: item, type: type.elementType });
    } else if (type.kind === 'struct' && json instanceof JsonObject) {
      for (const [i, key] of json.keys.entries()) {
        const field = type.fields.find(({ name }) => name === key);
        if (field)
          parts.push({
            path: `${path && `${path}.`}${quoteIfNeeded(key)}`,
            json: json.values[i],
            type: field.dataType,
          });
      }
    }
    for (const part of parts) {
      const found = this.#misfit(part.json, part.type, part.path);
      if (found) return found;
    }
    return { path, json, type };
  }

  #explain(file: DataFile, record: JsonRecord, checked: StructType): SparkError {
    if (!record.object) return this.notAnObject(file, record);
    const { path, json, type } = this.#misfit(record.object, checked, '')!;
    const shown = typeof json === 'string' ? `the string ${showText(json)}` : showText(jsonAsText(json));
    const isDatetimeText = typeof json === 'string' && /date|timestamp/.test(type.kind);
    const advice = isDatetimeText ? adviceOnMisfit(json, type) : undefined;
    return malformed(file, record.line, `column ${path}, has ${shown}, which is not of type ${type}`, advice);
  }

  /** `checked` are the columns that must fit, among them the `requested` ones. */
  rows(schema: StructType, checked: readonly number[], requested: readonly number[], signal?: AbortSignal): RowSource {
    const type = new StructType(checked.map((column) => schema.fields[column]));
    const convert = jsonConverter(type, this.records);
    const nulls: readonly Datum[] = schema.fields.map(() => null);
    const valuesOf = (file: DataFile, record: JsonRecord): Datum[] | undefined => {
      const conversion = { partial: false };
      const found = record.object && (convert(record.object, conversion) as Datum[]);
      const values = nulls.slice();
      for (let i = 0; found && i < checked.length; i++) values[checked[i]] = found[i];
      if (found && !conversion.partial) return values;
      return this.bad.recover(schema, values, record.text, () => this.#explain(file, record, type));
    };
    return {
      schema,
      rows: (file, limit) => pickRows(this.read(file, signal), (record) => valuesOf(file, record), requested, limit),
    };
  }
}
