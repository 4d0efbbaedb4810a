/** A client's Python functions as foreign code of the plan. */
import { int, project, STAR } from '../../api/dataframe/rewrites/probe.ts';
import { notImplemented } from '../../core/errors.ts';
import { VOID } from '../../core/types.ts';
import { type PythonForm, pythonCode } from '../../embedded/foreign/python/code.ts';
import { alias, call, column, literal, sortOrder } from '../../plan/build.ts';
import type { Expression, Udf } from '../../plan/expression.ts';
import type { ForeignCode, MapInput, Plan } from '../../plan/plan.ts';
import type { CommonInlineUserDefinedFunction, PythonUDF } from '../../protocol/generated/expressions_pb.ts';
import type { ClientSession } from '../client-session.ts';
import { structOf, typeOfMessage } from './types.ts';

/** By PySpark's `PythonEvalType`. */
const FORMS: Readonly<Partial<Record<number, PythonForm>>> = {
  100: { shape: 'rows' },
  101: { shape: 'rows', casts: true },
  200: { shape: 'columns', pandas: true },
  201: { shape: 'groups', pandas: true },
  202: { shape: 'aggregate', pandas: true },
  204: { shape: 'columns', pandas: true, iterates: true },
  205: { shape: 'partitions', pandas: true },
  206: { shape: 'groups', pandas: true },
  207: { shape: 'partitions' },
  209: { shape: 'groups' },
  210: { shape: 'groups' },
  215: { shape: 'groups', iterates: true },
  216: { shape: 'groups', pandas: true, iterates: true },
  250: { shape: 'columns' },
  251: { shape: 'columns', iterates: true },
  252: { shape: 'aggregate' },
};

function pythonOf(message: CommonInlineUserDefinedFunction | undefined): [PythonUDF, PythonForm] {
  if (message?.function.case !== 'pythonUdf') throw notImplemented('A function written in Scala or Java');
  const form = FORMS[message.function.value.evalType];
  if (!form) throw notImplemented(`A Python function of the evaluation type ${message.function.value.evalType}`);
  return [message.function.value, form];
}

export function codeOf({ command, pythonVer }: PythonUDF, form: PythonForm, { artifacts }: ClientSession): ForeignCode {
  const { pythonPath, workingFolder } = artifacts;
  return pythonCode({ ...form, version: pythonVer, pythonPath, workingFolder }, command);
}

export function pythonUdf(message: CommonInlineUserDefinedFunction, session: ClientSession): Udf {
  const [python, form] = pythonOf(message);
  return {
    ...codeOf(python, form, session),
    name: message.functionName,
    returnType: typeOfMessage(python.outputType),
    deterministic: message.deterministic,
    aggregates: form.shape === 'aggregate',
  };
}

function mapped(input: Plan, python: PythonUDF, code: ForeignCode): Plan {
  return { kind: 'mapBatches', ...code, inputs: [{ plan: input }], schema: structOf(typeOfMessage(python.outputType)) };
}

export function mapPartitions(
  input: Plan,
  message: CommonInlineUserDefinedFunction | undefined,
  session: ClientSession,
): Plan {
  const [python, form] = pythonOf(message);
  return mapped(input, python, codeOf(python, form, session));
}

/**
 * The engine brings the groups together, and spills where it must. Each row reaches Python as the number of its
 * group, its keys, and for each side a struct, which is null for the side that the row is not from.
 */
export function mapGroups(
  sides: readonly Required<MapInput>[],
  message: CommonInlineUserDefinedFunction | undefined,
  session: ClientSession,
): Plan {
  const [python, form] = pythonOf(message);
  const keyNames = sides[0].keys.map((_, index) => `key${index}`);
  const sideNames = sides.map((_, index) => `side${index}`);
  const rows = sides
    .map(({ plan, keys }, own): Plan => {
      const structs = sides.map((_, side) => (side === own ? call('struct', STAR) : literal(null, VOID)));
      return project(plan, [...keys, ...structs, call('monotonically_increasing_id')]);
    })
    .reduce((left, right) => ({ kind: 'setOperation', operator: 'union', all: true, left, right }));
  const named: Plan = { kind: 'nameColumns', input: rows, names: [...keyNames, ...sideNames, 'position'] };
  const ordered = (names: string[]) => names.map((name) => sortOrder(column(name)));
  const group: Expression =
    keyNames.length > 0
      ? { kind: 'over', child: call('dense_rank'), spec: { partitionBy: [], orderBy: ordered(keyNames) } }
      : int(1);
  const input = project(named, [alias(group, 'group'), STAR]);
  const sorted: Plan = { kind: 'sort', input, order: ordered(['group', 'position']), global: true };
  const columns = ['group', ...keyNames, ...sideNames].map((name) => column(name));
  return mapped(project(sorted, columns), python, codeOf(python, { ...form, sides: sides.length }, session));
}
