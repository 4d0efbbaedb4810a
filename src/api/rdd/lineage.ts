/** The dataset behind an RDD, with what the driver alone needs to know of it. */
import { callSite, type Origin, SparkError } from '../../core/errors.ts';
import type { Dataset, Definition, Storage } from '../../engine/job.ts';
import { computed, nextDatasetId, parentsOf } from '../../engine/job-datasets.ts';
import type { Operator } from '../../executor/stage.ts';
import type { Action } from './action.ts';
import type { Partitioner } from './partitioner.ts';

/** Work that must be done before the first job over a dataset, such as sampling for a sort. */
export type Preparation = (action: Action) => Promise<void>;

export interface LineageOptions {
  readonly partitioner?: Partitioner;
  /** The size of a source. */
  readonly bytes?: number;
}

/** A chain of narrow steps is stored and cut at this length, so that no stage is deep enough to overflow a stack. */
const MAX_STAGE_DEPTH = 200;
const ON_DISK: Storage = { memory: false, disk: true };

export class Lineage implements Dataset {
  readonly id = nextDatasetId();
  readonly partitions: number;
  readonly partitioner: Partitioner | undefined;
  /** The size of the sources: a first guess at which of two datasets is the smaller. */
  readonly sourceBytes: number;
  label: string;
  origin: Origin | undefined = callSite();
  definition: Definition;
  /** What `persist` asked for. */
  persisted: Storage | undefined;
  /** Storage that `unpersist` does not take away. */
  pinned: Storage | undefined;
  readonly #depth: number;
  /** The datasets to prepare before this one. Emptied once they are. */
  #waitsFor: Lineage[];
  readonly #preparations: Preparation[] = [];
  #preparing: Promise<unknown> | undefined;

  constructor(label: string, partitions: number, definition: Definition, options: LineageOptions = {}) {
    this.label = label;
    this.partitions = partitions;
    this.partitioner = options.partitioner;
    this.definition = definition;
    const parents = parentsOf(this) as Lineage[];
    this.#waitsFor = parents;
    this.sourceBytes = options.bytes ?? parents.reduce((most, parent) => Math.max(most, parent.sourceBytes), 0);
    const depth = definition.kind === 'compute' ? 1 + parents.reduce((most, p) => Math.max(most, p.#depth), 0) : 0;
    this.#depth = depth % MAX_STAGE_DEPTH;
    if (depth === MAX_STAGE_DEPTH) this.pinned = ON_DISK;
  }

  /** Other kinds of dataset are kept anyway. */
  get storage(): Storage | undefined {
    const { persisted, pinned, definition } = this;
    if (definition.kind !== 'compute' && definition.kind !== 'truncated') return undefined;
    return persisted && pinned ? { ...pinned, ...persisted } : (persisted ?? pinned);
  }

  /** The dataset that an operator makes of each partition. */
  through(label: string, operator: Operator, keepsKeys = false): Lineage {
    const partitioner = keepsKeys ? this.partitioner : undefined;
    return new Lineage(label, this.partitions, computed(operator, [this]), { partitioner });
  }

  needs(preparation: Preparation, ...others: Lineage[]): this {
    this.#preparations.push(preparation);
    this.#waitsFor.push(...others);
    return this;
  }

  /** Lets go of everything that this dataset was made from. */
  replace(definition: Definition): void {
    this.definition = definition;
    // A stack trace keeps alive the objects whose methods it shows, the parent among them.
    this.origin = undefined;
  }

  /** Does the outstanding preparations of the lineage, parents first. Each dataset is visited once in its life. */
  async prepare(action: Action): Promise<this> {
    const pending: Lineage[] = [this];
    while (pending.length > 0) {
      const node = pending[pending.length - 1];
      node.#waitsFor = node.#waitsFor.filter((parent) => parent.#waitsFor.length + parent.#preparations.length > 0);
      if (node.#waitsFor.length > 0) for (const parent of node.#waitsFor) pending.push(parent);
      else if (node.#preparing) await node.#preparing;
      else if (node.#preparations.length > 0) await node.#prepareNext(action);
      else pending.pop();
    }
    return this;
  }

  /** If it fails or is canceled, the next action tries again. */
  async #prepareNext(action: Action): Promise<void> {
    const work = this.#preparations[0](action).then(() => void this.#preparations.shift());
    this.#preparing = work
      .catch(() => {})
      .then(() => {
        this.#preparing = undefined;
      });
    await work.catch((error) => Promise.reject(error instanceof SparkError ? error.at(this.origin) : error));
  }
}
