/** The graph behind DStreams. In each batch, every node that an output needs is stepped once, parents first. */
import type { RDD } from '../api/rdd/rdd.ts';
import type { StorageLevel } from '../api/session/storage-level.ts';
import { callSite } from '../core/errors.ts';
import type { CheckpointRecord } from '../engine/checkpoint/record.ts';
import type { Input } from './inputs/input.ts';

/** What a keeper saved in the batch of this number. */
export interface Saved<Value = unknown> extends CheckpointRecord<Value> {
  readonly number: number;
}

/** Something that a node carries from batch to batch. */
export interface Keeper {
  /** What must stay the same for saved entries to make sense. */
  readonly shape: string;
  /** Called before the first batch of a job that resumes, with the entries that it still needs, oldest first. */
  restore(entries: readonly Saved[]): void;
}

export interface StreamBatch {
  /** Counts from 1, and goes on across restarts. */
  readonly number: number;
  readonly time: number;
  /** Whether the job has a checkpoint. */
  readonly isDurable: boolean;
  rddOf(input: Input): RDD<unknown>;
  /** Saves at most one entry a batch. Those of batches before `keepFrom` are no longer needed. */
  save(keeper: Keeper, entry: () => CheckpointRecord<unknown>, keepFrom: number): Promise<void>;
}

/** The RDD of a stream in one batch. A stream that slides by several batches has none in between. */
export type Generated = RDD<unknown> | undefined;

export interface NodeDefinition {
  /** The number of batches from one of its RDDs to the next. */
  readonly slide: number;
  readonly parents: readonly StreamNode[];
  readonly input?: Input;
  readonly keeper?: Keeper;
  readonly isOutput?: boolean;
  step(batch: StreamBatch, parents: readonly Generated[]): Generated | Promise<Generated>;
}

export class StreamNode {
  readonly definition: NodeDefinition;
  readonly origin = callSite();
  /** The RDDs that are still remembered, by the time of their batch. */
  readonly generated = new Map<number, RDD<unknown>>();
  /** Under which a checkpoint knows its input or its state. */
  name: string | undefined;
  level: StorageLevel | undefined;
  /** The RDDs that were persisted on this node's behalf. */
  readonly #persisted = new WeakSet<RDD<unknown>>();

  constructor(definition: NodeDefinition) {
    this.definition = definition;
  }

  async step(batch: StreamBatch): Promise<void> {
    const parents = this.definition.parents.map((parent) => parent.generated.get(batch.time));
    const rdd = await this.definition.step(batch, parents);
    if (!rdd) return;
    if (this.level && !rdd.lineage.persisted) this.#persisted.add(rdd.persist(this.level));
    this.generated.set(batch.time, rdd);
  }

  forgetBefore(time: number): void {
    for (const [made, rdd] of this.generated) {
      if (made >= time) return;
      this.generated.delete(made);
      if (this.#persisted.has(rdd)) rdd.unpersist();
    }
  }
}

/** The nodes that outputs depend on, in the order in which they were made. */
export function neededNodes(nodes: readonly StreamNode[]): StreamNode[] {
  const needed = new Set(nodes.filter((node) => node.definition.isOutput));
  for (const node of needed) for (const parent of node.definition.parents) needed.add(parent);
  return nodes.filter((node) => needed.has(node));
}
