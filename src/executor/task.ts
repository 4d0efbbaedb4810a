/** Runs one task: one partition of one stage. Both engines come here, and it knows of neither. */
import { revive } from '../closure/index.ts';
import { receiveBroadcasts } from './broadcast.ts';
import { type EmitBlock, PairBuckets, RecordBuckets } from './buckets.ts';
import type { Values } from './codec/columns.ts';
import { countRecords, decodeRecords } from './codec/decode.ts';
import { addRun, type Combiner, CombiningTable } from './combine.ts';
import { chunksOf, consume, expand, type Flow, pushPairs, pushRecords } from './flow.ts';
import { mix } from './keys/hash.ts';
import { heapWatch, MemoryPool } from './memory.ts';
import { operatorNamed } from './operators/index.ts';
import { routeOf } from './routing.ts';
import { SpillFile } from './spill.ts';
import {
  type Block,
  mappedPartitions,
  type ShuffleOutput,
  type StageNode,
  type StageProgram,
  type TaskHost,
  type TaskMetrics,
  type TaskOutcome,
} from './stage.ts';
import { TaskContext } from './task-context.ts';
import type { Workspace } from './workspace.ts';

const sharedRecords = new WeakMap<Block, Values>();

function decodeShared(block: Block): Values {
  if (!sharedRecords.has(block)) sharedRecords.set(block, decodeRecords(block, true));
  return sharedRecords.get(block)!;
}

class Task implements Workspace {
  readonly memory: MemoryPool;
  readonly spill: SpillFile;
  readonly metrics: TaskMetrics = { recordsWritten: 0, bytesRead: 0, bytesWritten: 0, bytesSpilled: 0 };
  readonly #program: StageProgram;
  readonly #host: TaskHost;

  constructor(program: StageProgram, host: TaskHost) {
    this.memory = new MemoryPool(host.memory);
    this.spill = new SpillFile(host.scratchDirectory);
    this.#program = program;
    this.#host = host;
  }

  async run(): Promise<void> {
    const { nodes, output, broadcasts } = this.#program;
    const host = this.#host;
    await receiveBroadcasts(broadcasts, (id) => host.broadcast(id), host.memory);
    const flow = await this.#open(nodes[nodes.length - 1], [host.partition]);
    if (output.kind === 'records') await this.#writeRecords(flow);
    else if (output.kind === 'shuffle') await this.#writeShuffle(flow, output);
    else {
      const blocks = expand(chunksOf(flow), (chunk) => chunk as Block[]);
      await consume(blocks, (block) => this.#emit(host.partition, block));
    }
  }

  readonly #emit: EmitBlock = (partition, block) => {
    this.metrics.bytesWritten += block.length;
    this.#host.write(partition, block);
  };

  /** The records of some partitions of a node, one partition after the other. */
  async #open(node: StageNode, partitions: readonly number[]): Promise<Flow> {
    if (node.kind === 'input') {
      const blocks = { [Symbol.iterator]: () => this.#read(node.input, partitions) };
      const decode = node.readOnly ? decodeShared : decodeRecords;
      return { blocks, chunks: expand(blocks, (block) => [decode(block)]) };
    }
    if (partitions.length !== 1) return { chunks: partitions.length === 0 ? [] : this.#concatenate(node, partitions) };
    const [partition] = partitions;
    const inputs: Flow[] = [];
    for (const parent of node.parents) {
      const source = this.#program.nodes[parent.node];
      inputs.push(await this.#open(source, mappedPartitions(parent.mapping, partition, source.partitions)));
    }
    const { name, code, options } = node.operator;
    const call = { inputs, partition, partitions: node.partitions, workspace: this, options };
    return operatorNamed(name)({ ...call, code: code && (await revive(code)) });
  }

  async *#concatenate(node: StageNode, partitions: readonly number[]): AsyncIterable<Values> {
    for (const partition of partitions) yield* chunksOf(await this.#open(node, [partition]));
  }

  *#read(input: number, partitions: readonly number[]): Generator<Block> {
    for (const partition of partitions) {
      for (const block of this.#host.read(input, partition)) {
        this.metrics.bytesRead += block.length;
        yield block;
      }
    }
  }

  async #writeRecords(flow: Flow): Promise<void> {
    const { partition } = this.#host;
    if (flow.blocks) {
      for (const block of flow.blocks) {
        this.metrics.recordsWritten += countRecords(block);
        this.#emit(partition, block);
      }
      return;
    }
    const buckets = new RecordBuckets(1, 0, this.memory.allowance, (_, block) => this.#emit(partition, block));
    await pushRecords(
      this.#watched(flow, () => buckets.flush()),
      buckets,
    );
    this.metrics.recordsWritten = buckets.flush();
  }

  async #writeShuffle(flow: Flow, output: ShuffleOutput<Uint8Array>): Promise<void> {
    const bufferBytes = this.memory.allowance / 2;
    if (output.routing.kind === 'roundRobin') {
      const first = mix(0, this.#host.partition) >>> 0;
      const buckets = new RecordBuckets(output.partitions, first, bufferBytes, this.#emit);
      await pushRecords(
        this.#watched(flow, () => buckets.flush()),
        buckets,
      );
      this.metrics.recordsWritten = buckets.flush();
      return;
    }
    const buckets = new PairBuckets(output.partitions, await routeOf(output), bufferBytes, this.#emit);
    if (output.combiner) {
      const combiner = (await revive(output.combiner)) as Combiner;
      const allowance = (): number => this.memory.allowance;
      const table = new CombiningTable(combiner, allowance, (contents) => addRun(buckets, contents));
      const empty = (): void => {
        addRun(buckets, table.take());
        buckets.flush();
      };
      await pushPairs(this.#watched(flow, empty), table, combiner.mergeValue);
      empty();
    } else
      await pushPairs(
        this.#watched(flow, () => buckets.flush()),
        buckets,
      );
    this.metrics.recordsWritten = buckets.flush();
  }

  /** Writing early changes neither the records nor their order, so it may depend on the state of the heap. */
  #watched({ chunks, steps }: Flow, writeEarly: () => void): Flow {
    const look = heapWatch(this.#host.memory, writeEarly);
    const watchedChunks = expand(chunks, (chunk) => {
      look();
      return [chunk];
    });
    return { chunks: watchedChunks, steps };
  }
}

/** Runs a task to its end. A process runs one at a time. On failure, the host discards what was written. */
export async function runTask(program: StageProgram, host: TaskHost): Promise<TaskOutcome> {
  const task = new Task(program, host);
  try {
    const accumulatorUpdates = await TaskContext.run(host, () => task.run());
    return { accumulatorUpdates, metrics: { ...task.metrics, bytesSpilled: task.spill.size } };
  } finally {
    task.spill.close();
  }
}
