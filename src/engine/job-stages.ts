/** Cuts a lineage into stages. Both engines run the same stages; they differ in who moves and keeps the blocks. */
import type {
  BroadcastData,
  Code,
  Operator,
  ShuffleOutput,
  StageNode,
  StageOutput,
  StageProgram,
} from '../executor/stage.ts';
import type { Dataset } from './job.ts';

export interface Stage {
  /** The dataset whose partitions the tasks compute, one each. */
  readonly dataset: Dataset;
  readonly program: StageProgram;
  /** The transformations that it fuses, from the first to the last. */
  readonly steps: readonly string[];
  /**
   * Where the blocks come from: the driver (`local`), a query (`frame`), or `stageProducing(input)` for a shuffle and
   * for a dataset with `storage`. `inputPartitions` tells which of their partitions each task reads.
   */
  readonly inputs: readonly Dataset[];
  readonly broadcasts: readonly BroadcastData[];
  /** The datasets in this stage that only so many tasks may compute at a time. */
  readonly limits: readonly { readonly datasetId: number; readonly maxTasks: number }[];
}

class StageBuilder {
  readonly nodes: StageNode[] = [];
  readonly steps: string[] = [];
  readonly inputs: Dataset[] = [];
  readonly limits: Stage['limits'][number][] = [];
  readonly broadcasts = new Map<string, BroadcastData>();
  readonly #positions = new Map<Dataset, number>();

  /** Adds a dataset and what it needs, and gives its position. `recompute` ignores the dataset's own stored copy. */
  add(dataset: Dataset, recompute = false): number {
    const known = this.#positions.get(dataset);
    if (known !== undefined) return known;
    const position = this.nodes.push(this.#node(dataset, recompute)) - 1;
    this.#positions.set(dataset, position);
    if (dataset.definition.kind !== 'shuffle' && dataset.label !== this.steps.at(-1)) this.steps.push(dataset.label);
    return position;
  }

  #node(dataset: Dataset, recompute: boolean): StageNode {
    const { definition, partitions, storage } = dataset;
    if (definition.kind !== 'compute' || (storage && !recompute)) {
      return { kind: 'input', partitions, input: this.inputs.push(dataset) - 1, readOnly: storage?.readOnly ?? false };
    }
    if (definition.maxTasks) this.limits.push({ datasetId: dataset.id, maxTasks: definition.maxTasks });
    const parents = definition.parents.map(({ dataset, mapping }) => ({ node: this.add(dataset), mapping }));
    return { kind: 'compute', partitions, operator: this.#operator(definition.operator), parents };
  }

  #operator({ name, code, options }: Operator): Operator<Uint8Array> {
    return { name, options, code: code && this.#bytes(code) };
  }

  #bytes(code: Code): Uint8Array {
    for (const broadcast of code.broadcasts) this.broadcasts.set(broadcast.id, broadcast);
    return code.bytes;
  }

  shuffle({ partitions, routing, combiner }: ShuffleOutput): ShuffleOutput<Uint8Array> {
    return {
      kind: 'shuffle',
      partitions,
      routing: routing.kind === 'custom' ? { kind: 'custom', code: this.#bytes(routing.code) } : routing,
      combiner: combiner && this.#bytes(combiner),
    };
  }
}

function buildStage(dataset: Dataset, output: StageOutput, recompute: boolean): Stage {
  const builder = new StageBuilder();
  builder.add(dataset, recompute);
  const shipped = output.kind === 'shuffle' ? builder.shuffle(output) : output;
  const { nodes, steps, inputs, limits, broadcasts } = builder;
  const program = { nodes, output: shipped, broadcasts: [...broadcasts.keys()] };
  return { dataset, program, steps, inputs, limits, broadcasts: [...broadcasts.values()] };
}

/** The last stage of a job, which writes the records of `dataset`. */
export function resultStage(dataset: Dataset, output: StageOutput = { kind: 'records' }): Stage {
  return buildStage(dataset, output, false);
}

/** The stage that writes a shuffle, or the stored copy of a persisted dataset. */
export function stageProducing(input: Dataset): Stage {
  const { definition } = input;
  return definition.kind === 'shuffle'
    ? buildStage(definition.parent, definition.output, false)
    : buildStage(input, { kind: 'records' }, true);
}
