import type { MessageInitShape } from '@bufbuild/protobuf';
import { notImplemented } from '../core/errors.ts';
import type { Write } from '../plan/command.ts';
import {
  WriteOperation_SaveTable_TableSaveMethod as SaveMethod,
  WriteOperation_SaveMode as SaveMode,
  type WriteOperationSchema,
} from '../protocol/generated/commands_pb.ts';
import { type Relation, tablePath } from '../protocol/messages.ts';
import { writeOptions } from './safe-options.ts';

type WriteMessage = MessageInitShape<typeof WriteOperationSchema>;

const MODES = {
  error: SaveMode.ERROR_IF_EXISTS,
  append: SaveMode.APPEND,
  overwrite: SaveMode.OVERWRITE,
  ignore: SaveMode.IGNORE,
} as const;
const METHODS = { saveAsTable: SaveMethod.SAVE_AS_TABLE, insertInto: SaveMethod.INSERT_INTO } as const;

function saveType(target: Write['target']): WriteMessage['saveType'] {
  if (target.kind === 'path') return target.path === undefined ? undefined : { case: 'path', value: target.path };
  return { case: 'table', value: { tableName: tablePath(target.name), saveMethod: METHODS[target.kind] } };
}

export function writeMessage({ format, mode, options, partitionBy, target }: Write, input: Relation): WriteMessage {
  if (mode === 'upsert') throw notImplemented(`The mode upsert for ${format ?? 'files'} on a cluster`);
  return {
    input,
    source: format,
    mode: MODES[mode],
    options: writeOptions(format, options),
    partitioningColumns: [...partitionBy],
    saveType: saveType(target),
  };
}
