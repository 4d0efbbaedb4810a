/** What an engine hands to an executor. All of it is plain data that `v8.serialize` can carry. */

/** Packed records, or a `Batch` as bytes. Only the executor's codecs look inside; engines move and keep blocks. */
export type Block = Uint8Array;

/** The captured value of a broadcast variable. */
export interface BroadcastData {
  readonly id: string;
  readonly bytes: Uint8Array;
}

/** Captured functions and values of the user's, with the broadcast variables that they refer to. */
export interface Code {
  readonly bytes: Uint8Array;
  readonly broadcasts: readonly BroadcastData[];
}

/** A call of one of the executor's operators, which are listed in `operators/index.ts`. */
export interface Operator<Captured = Code> {
  readonly name: string;
  readonly code?: Captured;
  readonly options?: unknown;
}

/** How a shuffle chooses the partition of a record. */
export type Routing<Captured = Code> =
  | { readonly kind: 'hash' | 'roundRobin' }
  /** `bounds` holds the greatest key of each partition but the last, in ascending order. */
  | { readonly kind: 'range'; readonly bounds: Block; readonly ascending: boolean }
  | { readonly kind: 'custom'; readonly code: Captured };

export interface ShuffleOutput<Captured = Code> {
  readonly kind: 'shuffle';
  readonly partitions: number;
  readonly routing: Routing<Captured>;
  /** Merges the values of each key before they are written. */
  readonly combiner?: Captured;
}

/** What a task writes: blocks for the partitions of a shuffle, or blocks for its own partition. */
export type StageOutput<Captured = Code> =
  | ShuffleOutput<Captured>
  | { readonly kind: 'records' }
  /** Each record is a `Batch` as bytes, and is written as a block by itself. */
  | { readonly kind: 'batches' };

/**
 * Which partitions of a parent go into partition `p` of its child: `p - offset` where the parent has it, all of them,
 * or those listed at `p`.
 */
export type PartitionMapping = { readonly offset: number } | 'all' | readonly (readonly number[])[];

export type StageNode =
  | {
      readonly kind: 'input';
      readonly partitions: number;
      /** A position in the stage's inputs. */
      readonly input: number;
      /** No task changes these records, so those of a block that the host hands out twice are decoded once. */
      readonly readOnly: boolean;
    }
  | {
      readonly kind: 'compute';
      readonly partitions: number;
      readonly operator: Operator<Uint8Array>;
      readonly parents: readonly { readonly node: number; readonly mapping: PartitionMapping }[];
    };

/** A pure function from blocks to blocks. It refers to broadcast variables by id, and the host supplies them. */
export interface StageProgram {
  /** Parents come before their children, and the last node feeds the output. */
  readonly nodes: readonly StageNode[];
  readonly output: StageOutput<Uint8Array>;
  readonly broadcasts: readonly string[];
}

/** What an engine provides to a running task. */
export interface TaskHost {
  readonly stageId: number;
  readonly partition: number;
  /** 0 for the first try. */
  readonly attempt: number;
  /** The memory of the executor in bytes, of which operators use a share before they spill. */
  readonly memory: number;
  /** An existing folder for spill files. The task removes its own. */
  readonly scratchDirectory: string;
  /**
   * The blocks of one partition of an input, which may be asked for more than once. The order is that of the tasks
   * that wrote them, and within a task that of writing.
   */
  read(input: number, partition: number): Iterable<Block>;
  /** Takes a block for a partition of the shuffle, or for the task's own partition. The host may keep it. */
  write(partition: number, block: Block): void;
  /** Asked once by each executor process for each variable. */
  broadcast(id: string): Uint8Array;
}

export interface TaskMetrics {
  recordsWritten: number;
  bytesRead: number;
  bytesWritten: number;
  bytesSpilled: number;
}

export interface TaskOutcome {
  /** For `mergeAccumulatorUpdates` on the driver, once for each partition. */
  readonly accumulatorUpdates?: Block;
  readonly metrics: TaskMetrics;
}

export function mappedPartitions(mapping: PartitionMapping, partition: number, available: number): readonly number[] {
  if (mapping === 'all') return Array.from({ length: available }, (_, index) => index);
  if (!('offset' in mapping)) return mapping[partition];
  const source = partition - mapping.offset;
  return source >= 0 && source < available ? [source] : [];
}

export interface InputPartition {
  readonly input: number;
  readonly partition: number;
}

/** Everything that the task for `partition` may read, each named once. */
export function inputPartitions({ nodes }: StageProgram, partition: number): InputPartition[] {
  const needed: Set<number>[] = [];
  needed[nodes.length - 1] = new Set([partition]);
  const found: InputPartition[] = [];
  for (let index = nodes.length - 1; index >= 0; index--) {
    const node = nodes[index];
    for (const own of needed[index] ?? []) {
      if (node.kind === 'input') {
        found.push({ input: node.input, partition: own });
        continue;
      }
      for (const parent of node.parents) {
        for (const source of mappedPartitions(parent.mapping, own, nodes[parent.node].partitions)) {
          needed[parent.node] ??= new Set();
          needed[parent.node].add(source);
        }
      }
    }
  }
  return found;
}
