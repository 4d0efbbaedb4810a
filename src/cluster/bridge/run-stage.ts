import { datumsOf } from '../../core/batch/read.ts';
import { decodeBatch } from '../../core/batch/serialize.ts';
import { typeFromJson } from '../../core/type-json.ts';
import type { StructType } from '../../core/types.ts';
import { SpillFile } from '../../executor/spill.ts';
import type { Block, TaskHost } from '../../executor/stage.ts';
import { runTask } from '../../executor/task.ts';
import { type Exchange, INPUT_ROOM } from './exchange.ts';
import { inWritingOrder, labelUpdates, readUpdates, type StageWork, UPDATES } from './work.ts';

type InputRow = [slot: number, input: number, partition: number, source: number, sequence: number, block: Block];
type Received = [read: () => Block, source: number, sequence: number];

interface Slot {
  /** By input and partition. */
  readonly blocks: Map<string, Received[]>;
  /** By the task that made them, since a stage that is read twice sends them twice. */
  readonly updates: Map<string, Block>;
}

/** Spark delivers blocks in any order and a task reads them synchronously, so all are received first. */
async function receiveSlots(exchange: Exchange, spill: SpillFile): Promise<Map<number, Slot>> {
  let room = INPUT_ROOM;
  const slots = new Map<number, Slot>();
  for await (const batch of exchange.input()) {
    for (const [index, input, partition, source, sequence, block] of datumsOf(batch) as InputRow[]) {
      const slot: Slot = slots.get(index) ?? { blocks: new Map(), updates: new Map() };
      slots.set(index, slot);
      if (block.length === 0) continue;
      if (partition === UPDATES) {
        const { key, task } = readUpdates(block);
        slot.updates.set(`${key}:${task}`, block);
        continue;
      }
      room -= block.length;
      const received = slot.blocks.get(`${input}:${partition}`) ?? [];
      slot.blocks.set(`${input}:${partition}`, received);
      received.push([room > 0 ? keep(block) : spill.append(block), source, sequence]);
    }
  }
  return slots;
}

const keep = (block: Block) => (): Block => block;

async function runSlot(work: StageWork, partition: number, slot: Slot, exchange: Exchange): Promise<void> {
  const { program, inline, updatesKey, result } = work;
  const schema = result ? (typeFromJson(result) as StructType) : undefined;
  // An empty partition has a row too, so that the next stage gets a task for it without a shuffle.
  if (program.output.kind === 'records') exchange.writeBlock(partition, partition, new Uint8Array(0));
  const host: TaskHost = {
    ...exchange.host(partition),
    *read(input, from) {
      yield* inline.get(input)?.[from] ?? [];
      for (const [read] of slot.blocks.get(`${input}:${from}`)?.sort(inWritingOrder) ?? []) yield read();
    },
    write(to, block) {
      if (schema) exchange.write(decodeBatch(schema, block));
      else exchange.writeBlock(to, partition, block);
    },
  };
  const { accumulatorUpdates } = await runTask(program, host);
  const own = accumulatorUpdates ? [labelUpdates(updatesKey, partition, accumulatorUpdates)] : [];
  for (const updates of [...slot.updates.values(), ...own]) {
    if (!schema) exchange.writeBlock(UPDATES, partition, updates);
    else exchange.report(updates);
  }
}

export async function runStage(work: StageWork, exchange: Exchange): Promise<void> {
  const spill = new SpillFile(process.cwd());
  try {
    const slots = await receiveSlots(exchange, spill);
    for (const [index, slot] of [...slots].sort(([a], [b]) => a - b)) {
      await runSlot(work, work.tasks[index], slot, exchange);
    }
  } finally {
    spill.close();
  }
}
