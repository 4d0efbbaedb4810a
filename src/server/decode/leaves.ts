/** The relations that a plan starts from. */
import { withOptions } from '../../api/session/options.ts';
import type { Batch } from '../../core/batch/batch.ts';
import { batchOfDatums } from '../../core/batch/build.ts';
import type { Datum } from '../../core/datum.ts';
import { StructType } from '../../core/types.ts';
import { isQuery, parseTableName } from '../../parser/index.ts';
import type { Expression } from '../../plan/expression.ts';
import type { Local, Plan, SqlParameters, WithViews } from '../../plan/plan.ts';
import { decodeArrow } from '../../protocol/arrow.ts';
import type { ChunkedCachedLocalRelation, Read, SQL } from '../../protocol/generated/relations_pb.ts';
import { required } from '../failures.ts';
import type { Request } from '../request.ts';
import { type ExpressionDecoder, literalOf } from './expression.ts';
import { structOf, typeOfText } from './types.ts';

export function localRows(schema: StructType, rows: readonly (readonly Datum[])[]): Local {
  return { kind: 'local', schema, batches: [batchOfDatums(schema, rows)] };
}

export function localArrow(streams: readonly Uint8Array[], schemaText: string | undefined): Local {
  let schema = schemaText ? structOf(typeOfText(schemaText)) : undefined;
  const batches: Batch[] = [];
  for (const stream of streams) {
    const decoded = decodeArrow(stream, schema);
    schema = decoded.schema;
    batches.push(...decoded.batches);
  }
  return { kind: 'local', schema: required(schema, 'schema for its local rows'), batches };
}

export async function uploadedRows(
  { session: { artifacts } }: Request,
  { dataHashes, schemaHash }: ChunkedCachedLocalRelation,
): Promise<Local> {
  const streams = await Promise.all(dataHashes.map((hash) => artifacts.cached(hash)));
  return localArrow(streams, schemaHash && (await artifacts.cached(schemaHash)).toString());
}

export async function read(request: Request, { readType, isStreaming }: Read): Promise<Plan> {
  if (readType.case === 'namedTable') {
    const options = withOptions({}, readType.value.options);
    const name = parseTableName(readType.value.unparsedIdentifier);
    return request.pinViews({
      kind: 'table',
      name,
      options: Object.keys(options).length > 0 ? options : undefined,
      streaming: isStreaming || undefined,
    });
  }
  const source = required(readType.value, 'source to read');
  const predicates = source.predicates.length > 0 ? JSON.stringify(source.predicates) : undefined;
  const { path, ...options } = withOptions(withOptions({}, source.options), { predicates });
  return {
    kind: 'read',
    format: source.format || 'parquet',
    paths: [path ?? [], source.paths].flat(),
    options,
    schema: source.schema ? structOf(typeOfText(source.schema)) : undefined,
    streaming: isStreaming || undefined,
  };
}

function parametersOf(sql: SQL, expressions: ExpressionDecoder): SqlParameters | undefined {
  const named: [string, Expression][] = [
    ...Object.entries(sql.args).map(([name, value]): [string, Expression] => [name, literalOf(value)]),
    ...Object.entries(sql.namedArguments).map(([name, value]): [string, Expression] => [name, expressions.one(value)]),
  ];
  if (named.length > 0) return Object.fromEntries(named);
  const positional = [...sql.posArgs.map(literalOf), ...expressions.all(sql.posArguments)];
  return positional.length > 0 ? positional : undefined;
}

/** A query, or the rows of a statement, which runs now. `frames` are those of `spark.sql('… {df}', df=df)`. */
export async function sqlPlan(
  request: Request,
  sql: SQL,
  expressions: ExpressionDecoder,
  frames: ReadonlyMap<string, Plan>,
): Promise<Plan> {
  const command = { kind: 'sql', text: sql.query, parameters: parametersOf(sql, expressions) } as const;
  if (isQuery(sql.query)) {
    const pinned = (await request.engine.command(command)) as WithViews;
    return { ...pinned, views: new Map([...pinned.views, ...frames]) };
  }
  if (/^\s*clear\s+cache\b/i.test(sql.query)) request.session.persisted.clear();
  try {
    for (const [name, input] of frames) {
      await request.command({ kind: 'createView', name, input, global: false, replace: false });
    }
    return (await request.command(command)) ?? { kind: 'local', schema: new StructType(), batches: [] };
  } finally {
    for (const name of frames.keys()) await request.session.spark.catalog.dropTempView(name);
  }
}
