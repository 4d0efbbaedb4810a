import { STRING, type StructType } from '../../../core/types.ts';
import { sqlLiteral } from '../../../functions/sql/dialect.ts';
import { Emitter } from '../../../functions/sql/emitter.ts';
import type { Query } from '../../duckdb/query.ts';
import type { DataFile, FileFormat, FileTable, FormatContext } from '../format.ts';
import { BadRecords } from '../text/bad-records.ts';
import { FEW_ROWS, loadedScan } from '../text/load.ts';
import { encodeLines, recordSql } from '../text/write-lines.ts';
import { inferJsonSchema } from './infer.ts';
import { type JsonSurvey, NativeJson } from './native.ts';
import { JsonSource } from './source.ts';

function filled(files: readonly DataFile[]): DataFile[] {
  return files.filter((file) => file.size > 0);
}

async function openJson(
  listed: readonly DataFile[],
  given: StructType | undefined,
  context: FormatContext,
): Promise<FileTable> {
  const { env, options } = context;
  options.refuse({ singleVariantColumn: undefined });
  const all = filled(listed);
  const bad = new BadRecords(given, context);
  const source = new JsonSource(bad, context);
  const native = new NativeJson(source);
  let ofAll: { readonly survey?: JsonSurvey } | undefined = all.length === 0 ? {} : undefined;
  const surveyOf = async (query: Query, files: readonly DataFile[]): Promise<JsonSurvey | undefined> => {
    const found = ofAll ?? { survey: await native.survey(query, files) };
    if (files.length === all.length) ofAll = found;
    return found.survey;
  };
  const schema =
    given ?? (await inferJsonSchema(all, source, await surveyOf(context.query, all), context.query.signal));
  return {
    schema,
    async scan(query, wanted, request) {
      const files = filled(wanted);
      if (files.length === 0) return [];
      const candidates = bad.needsEveryColumn(schema, request.columns) ? [...schema.fields.keys()] : request.columns;
      const checked = candidates.filter((column) => column !== bad.columnIn(schema));
      const survey = (request.limit ?? Infinity) > FEW_ROWS ? await surveyOf(query, files) : undefined;
      const fields = checked.map((column) => schema.fields[column]);
      const scan = survey && (await native.scan(query, files, fields, survey, Emitter.create(env, query)));
      if (!scan)
        return [await loadedScan(query, files, request, source.rows(schema, checked, request.columns, query.signal))];
      const columns = request.columns.map(
        (column) => scan.columns[checked.indexOf(column)] ?? sqlLiteral(null, STRING),
      );
      return [{ ...scan, columns }];
    },
  };
}

export const format: FileFormat = {
  open: openJson,

  async encode(schema, values, emit, { options }) {
    return encodeLines(recordSql('to_json', schema, values, options.values, emit), 'json', options);
  },

  supports: (type) => type.kind !== 'interval',
};
