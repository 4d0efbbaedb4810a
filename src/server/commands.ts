/** What a client runs for its effect. */
import { withOptions } from '../api/session/options.ts';
import type { Batch } from '../core/batch/batch.ts';
import { notImplemented } from '../core/errors.ts';
import { TIME_ZONE } from '../core/settings.ts';
import { isQuery, parseTableName } from '../parser/index.ts';
import type { SaveMode, Write } from '../plan/command.ts';
import type { Plan } from '../plan/plan.ts';
import {
  type Command,
  WriteOperation_SaveTable_TableSaveMethod as SaveMethod,
  type SqlCommand,
  WriteOperationV2_Mode as V2Mode,
  type WriteOperation,
  type WriteOperationV2,
} from '../protocol/generated/commands_pb.ts';
import { type Relation, relation } from '../protocol/messages.ts';
import { pythonUdf } from './decode/python.ts';
import { RelationDecoder } from './decode/relation.ts';
import { required } from './failures.ts';
import type { Response } from './operation.ts';
import type { Request } from './request.ts';
import { arrowOf } from './results.ts';
import { askManager, askQuery, listenerBus } from './streaming/commands.ts';
import { startQuery } from './streaming/start.ts';

type Outcome = Response['responseType'];

const SAVE_MODES: readonly SaveMode[] = ['error', 'append', 'overwrite', 'error', 'ignore'];

async function rowsAsRelation(request: Request, plan: Plan): Promise<Relation> {
  const result = await request.execute(plan);
  const batches: Batch[] = [];
  for await (const batch of result.batches) batches.push(batch);
  const data = batches.length > 0 ? arrowOf(result.schema, batches, request.settings.read(TIME_ZONE)) : undefined;
  return relation({ case: 'localRelation', value: { data, schema: result.schema.json() } });
}

/** A query is checked and given back as it came. A statement runs, and its rows go back as a local frame. */
async function runSql(request: Request, command: SqlCommand): Promise<Outcome> {
  const { sql: query, args, posArgs, namedArguments, posArguments } = command;
  const input =
    command.input ?? relation({ case: 'sql', value: { query, args, posArgs, namedArguments, posArguments } });
  const root = input.relType.case === 'withRelations' ? input.relType.value.root : input;
  const statement = required(root?.relType.case === 'sql' ? root.relType.value : undefined, 'SQL statement');
  const plan = await request.decode(input);
  if (!isQuery(statement.query)) {
    return { case: 'sqlCommandResult', value: { relation: await rowsAsRelation(request, plan) } };
  }
  await request.analyze(plan);
  return { case: 'sqlCommandResult', value: { relation: input } };
}

async function write(request: Request, operation: WriteOperation): Promise<void> {
  const { saveType, source: format, partitioningColumns: partitionBy } = operation;
  if (operation.bucketBy || operation.sortColumnNames.length > 0) throw notImplemented('Writing buckets with bucketBy');
  if (operation.clusteringColumns.length > 0) throw notImplemented('Writing with clusterBy');
  const all = withOptions({}, operation.options);
  const { path, ...others } = all;
  const mode = required(SAVE_MODES[operation.mode], 'known save mode');
  const common = { kind: 'write', input: await request.decode(operation.input), format, partitionBy } as const;
  if (saveType.case !== 'table') {
    await request.command({ ...common, mode, options: others, target: { kind: 'path', path: saveType.value ?? path } });
    return;
  }
  const inserts = saveType.value.saveMethod === SaveMethod.INSERT_INTO;
  const target = {
    kind: inserts ? 'insertInto' : 'saveAsTable',
    name: parseTableName(saveType.value.tableName),
  } as const;
  await request.command({ ...common, mode: inserts && mode !== 'overwrite' ? 'append' : mode, options: all, target });
}

/** `writeTo`, as far as it says the same as `saveAsTable`. */
async function writeTo(request: Request, operation: WriteOperationV2): Promise<void> {
  const modes: Partial<Record<number, SaveMode>> = {
    [V2Mode.CREATE]: 'error',
    [V2Mode.APPEND]: 'append',
    [V2Mode.REPLACE]: 'overwrite',
    [V2Mode.CREATE_OR_REPLACE]: 'overwrite',
  };
  const mode = modes[operation.mode];
  if (!mode) throw notImplemented('Overwriting a part of a table with writeTo');
  if (operation.clusteringColumns.length + Object.keys(operation.tableProperties).length > 0) {
    throw notImplemented('writeTo with clusterBy or tableProperty');
  }
  const partitionBy = new RelationDecoder(request).expressions.all(operation.partitioningColumns).map((column) => {
    if (column.kind === 'column') return column.parts.join('.');
    throw notImplemented('Partitioning by a transform of a column');
  });
  const target: Write['target'] = { kind: 'saveAsTable', name: parseTableName(operation.tableName) };
  const mustExist = operation.mode === V2Mode.APPEND || operation.mode === V2Mode.REPLACE;
  if (mustExist) await request.analyze({ kind: 'table', name: target.name });
  const [input, options] = [await request.decode(operation.input), withOptions({}, operation.options)];
  await request.command({ kind: 'write', input, format: operation.provider, mode, options, partitionBy, target });
}

async function perform(request: Request, { commandType }: Command): Promise<Outcome> {
  const { session } = request;
  const { case: kind, value } = commandType;
  switch (kind) {
    case 'sqlCommand':
      return runSql(request, value);
    case 'writeOperation':
      return void (await write(request, value));
    case 'writeOperationV2':
      return void (await writeTo(request, value));
    case 'createDataframeView': {
      const { name, isGlobal: global, replace } = value;
      const input = await request.decode(value.input);
      await request.command({ kind: 'createView', name, input, global, replace });
      session.views.set(`${global} ${name.toLowerCase()}`, { relation: value.input!, plan: input });
      return undefined;
    }
    case 'registerFunction':
      return void (await request.command({ kind: 'registerUdf', udf: pythonUdf(value, session) }));
    case 'checkpointCommand': {
      const relationId = crypto.randomUUID();
      const plan = await request.command({ kind: 'checkpoint', input: await request.decode(value.relation) });
      session.remoteFrames.set(relationId, plan!);
      return { case: 'checkpointCommandResult', value: { relation: { relationId } } };
    }
    case 'removeCachedRemoteRelationCommand':
      return void session.remoteFrames.delete(required(value.relation, 'frame').relationId);
    case 'writeStreamOperationStart':
      return startQuery(request, value);
    case 'streamingQueryCommand':
      return askQuery(request, value);
    case 'streamingQueryManagerCommand':
      return askManager(request, value);
    case 'getResourcesCommand':
      return { case: 'getResourcesCommandResult', value: {} };
    default:
      throw notImplemented(`The command ${kind ?? 'of this newer client'}`);
  }
}

export async function* commandResponses(request: Request, command: Command): AsyncGenerator<Response> {
  if (command.commandType.case === 'streamingQueryListenerBusCommand') {
    return yield* listenerBus(request, command.commandType.value);
  }
  const responseType = await perform(request, command);
  const observedMetrics = request.takeMetrics();
  if (responseType || observedMetrics.length > 0) yield { responseType, observedMetrics };
}
