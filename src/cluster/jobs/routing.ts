/** Brings each task of a stage the blocks that it reads, in a Spark partition of its own. */
import type { Stage } from '../../engine/job-stages.ts';
import { inputPartitions } from '../../executor/stage.ts';
import { SetOperation_SetOpType } from '../../protocol/generated/relations_pb.ts';
import { type Relation, relation, selected, sqlMessage } from '../../protocol/messages.ts';
import { BLOCK_ROWS, UPDATES } from '../bridge/work.ts';
import { partitionTokens } from './exact-partitions.ts';

export const ROUTED_COLUMNS = ['slot', 'input', ...BLOCK_ROWS.fieldNames()];

export interface BlockInput {
  /** Its position among the stage's inputs. */
  readonly input: number;
  readonly rows: Relation;
  /** Each partition is in one Spark partition, and has at least one row. */
  readonly isPartitioned: boolean;
}

/** A constant table that Spark parses far quicker than as many literals. */
export function lookUp(table: readonly number[] | readonly number[][], index: string): string {
  const type = typeof table[0] === 'number' ? 'array<int>' : 'array<array<int>>';
  return `from_json('${JSON.stringify(table)}', '${type}')[${index}]`;
}

/** For each input and each of its partitions, the slots of the tasks that read it. */
function readersOf({ program, inputs }: Stage, tasks: readonly number[]): number[][][] {
  const readers = inputs.map(({ partitions }) => Array.from({ length: partitions }, (): number[] => []));
  tasks.forEach((task, slot) => {
    for (const { input, partition } of inputPartitions(program, task)) readers[input][partition].push(slot);
  });
  return readers;
}

/** One row for each task, so that a task with nothing to read still runs. */
function seeds(count: number, numPartitions: number): Relation {
  const range = relation({ case: 'range', value: { end: BigInt(count), step: 1n, numPartitions } });
  return selected(range, [
    'int(id) AS slot',
    ...ROUTED_COLUMNS.slice(1, -1).map((name) => `0 AS ${name}`),
    "X'' AS block",
  ]);
}

function routed({ input, rows }: BlockInput, slots: string): Relation {
  return selected(rows, [`explode(${slots}) AS slot`, `${input} AS input`, ...BLOCK_ROWS.fieldNames()]);
}

function union(parts: readonly Relation[]): Relation {
  if (parts.length === 1) return parts[0];
  const [leftInput, rightInput] = [parts.slice(0, parts.length >> 1), parts.slice(parts.length >> 1)].map(union);
  return relation({
    case: 'setOp',
    value: { leftInput, rightInput, setOpType: SetOperation_SetOpType.UNION, isAll: true },
  });
}

function oneSlotEach(stage: Stage, tasks: readonly number[], inputs: readonly BlockInput[]): Relation {
  if (inputs.length === 0) return seeds(tasks.length, tasks.length);
  const readers = readersOf(stage, tasks);
  const [only] = inputs;
  const slots = readers[only.input].flat();
  const isOneToOne = slots.length === tasks.length && new Set(slots).size === tasks.length;
  if (
    inputs.length === 1 &&
    only.isPartitioned &&
    isOneToOne &&
    readers[only.input].every(({ length }) => length < 2)
  ) {
    return routed(only, lookUp(readers[only.input], 'source'));
  }
  // Accumulator updates, at the index before partition 0, go to the first task.
  const parts = inputs.map((each) => routed(each, lookUp([[0], ...readers[each.input]], `partition - ${UPDATES}`)));
  const partitionExprs = [sqlMessage(lookUp(partitionTokens(tasks.length), 'slot'))];
  const input = union([...parts, seeds(tasks.length, 1)]);
  return relation({ case: 'repartitionByExpression', value: { input, partitionExprs, numPartitions: tasks.length } });
}

/** The input rows of the tasks that compute these partitions. */
export function taskInputs(stage: Stage, tasks: readonly number[], inputs: readonly BlockInput[]): Relation {
  const input = oneSlotEach(stage, tasks, inputs);
  const numPartitions = Math.min(tasks.length, ...stage.limits.map(({ maxTasks }) => maxTasks));
  if (numPartitions === tasks.length) return input;
  return relation({ case: 'repartition', value: { input, numPartitions, shuffle: false } });
}
