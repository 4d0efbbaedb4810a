/** Chooses how two RDDs are joined. */
import { bytesSetting, type Settings } from '../../core/settings.ts';
import type { Definition } from '../../engine/job.ts';
import { computed, SAME_PARTITION } from '../../engine/job-datasets.ts';
import type { Side } from '../../executor/join.ts';
import { operator } from '../../executor/operators/describe.ts';
import { choiceArgument, isPlainObject } from '../dataframe/arguments.ts';
import type { Action } from './action.ts';
import { Lineage } from './lineage.ts';
import type { Partitioner } from './partitioner.ts';
import { isPartitionedBy, partitioned, partitionerFor } from './shuffle.ts';
import type { Partitioning, ShuffleOptions } from './typing.ts';

const STRATEGIES = ['broadcast', 'shuffle_hash', 'merge'] as const;

export interface JoinOptions extends ShuffleOptions {
  /** Without one, the measured sizes decide. */
  readonly strategy?: (typeof STRATEGIES)[number];
}

const BROADCAST_THRESHOLD = bytesSetting('spark.sql.autoBroadcastJoinThreshold', '10485760b');
/** Up to this many packed bytes a partition, a hash table is expected to fit. */
const HASHED_PARTITION_BYTES = 32 << 20;

const PRESERVED_SIDES = {
  join: [],
  leftOuterJoin: ['left'],
  rightOuterJoin: ['right'],
  fullOuterJoin: ['left', 'right'],
} as const;

export type JoinKind = keyof typeof PRESERVED_SIDES;

type Sides = Readonly<Record<Side, Lineage>>;

interface Choice {
  readonly name: string;
  readonly definition: Definition;
}

const OTHER = { left: 'right', right: 'left' } as const;

class JoinPlanner {
  readonly #preserved: readonly Side[];
  readonly #inputs: Sides;
  /** The inputs with their keys where the partitioner puts them. Nothing is shuffled unless a plan uses it. */
  readonly #placed: Sides;
  readonly #partitioner: Partitioner;
  /** The likely smaller side first. */
  readonly #order: readonly Side[];

  constructor(preserved: readonly Side[], inputs: Sides, partitioner: Partitioner) {
    this.#preserved = preserved;
    this.#inputs = inputs;
    this.#placed = { left: partitioned(inputs.left, partitioner), right: partitioned(inputs.right, partitioner) };
    this.#partitioner = partitioner;
    this.#order = inputs.left.sourceBytes < inputs.right.sourceBytes ? ['left', 'right'] : ['right', 'left'];
  }

  get isCoPartitioned(): boolean {
    return this.#isInPlace('left') && this.#isInPlace('right');
  }

  /** A preserved side is never broadcast, since every task would then give its unmatched records. */
  broadcastable(keepPartitioner: boolean): Side | undefined {
    const fits = (side: Side): boolean => !keepPartitioner || (this.#isInPlace(OTHER[side]) && !this.#isInPlace(side));
    return this.#order.find((side) => !this.#preserved.includes(side) && fits(side));
  }

  merge(): Choice {
    return this.#shuffled('sort-merge');
  }

  hash(build = this.#order[0]): Choice {
    return this.#shuffled('shuffle hash', build);
  }

  /** Every task reads all of the small side, which is computed once. */
  broadcast(build: Side): Choice {
    const parents = (['left', 'right'] as const).map((side) =>
      side === build
        ? { dataset: this.#stored(side), mapping: 'all' as const }
        : { dataset: this.#inputs[side], mapping: SAME_PARTITION },
    );
    const join = operator('join', undefined, { preserved: this.#preserved, build });
    return { name: `broadcast hash, ${build} side`, definition: { kind: 'compute', operator: join, parents } };
  }

  /** Measuring a side runs its shuffle, which the join then uses, so nothing is computed twice. */
  async measured(action: Action, candidate: Side | undefined): Promise<Choice> {
    const sizeOf = async (lineage: Lineage): Promise<number> => {
      if (lineage.definition.kind === 'local') return lineage.sourceBytes;
      return lineage.definition.kind === 'shuffle' || lineage.storage ? action.materialize(lineage) : Infinity;
    };
    const threshold = action.settings.read(BROADCAST_THRESHOLD);
    if (candidate && threshold >= 0 && (await sizeOf(this.#stored(candidate))) <= threshold) {
      return this.broadcast(candidate);
    }
    const [left, right] = await Promise.all([sizeOf(this.#placed.left), sizeOf(this.#placed.right)]);
    const fits = (bytes: number): boolean => bytes / this.#partitioner.numPartitions <= HASHED_PARTITION_BYTES;
    if (fits(Math.min(left, right))) return this.hash(left < right ? 'left' : 'right');
    // A side that was not measured gets its chance, since one that turns out too large falls back on sorting.
    if (Math.max(left, right) === Infinity) return this.hash(right === Infinity ? 'right' : 'left');
    return this.merge();
  }

  #isInPlace(side: Side): boolean {
    return this.#placed[side] === this.#inputs[side];
  }

  /** A form of a side whose blocks are kept. */
  #stored(side: Side): Lineage {
    const input = this.#inputs[side];
    if (input.definition.kind === 'local' || input.storage) return input;
    if (!this.#isInPlace(side)) return this.#placed[side];
    const copy = input.through('broadcast', operator('select'));
    copy.pinned = { memory: false, disk: true };
    return copy;
  }

  #shuffled(name: string, build?: Side): Choice {
    const join = operator('join', undefined, { preserved: this.#preserved, build });
    return { name, definition: computed(join, [this.#placed.left, this.#placed.right]) };
  }
}

export function joined(
  kind: JoinKind,
  inputs: Sides,
  how: Partitioning | JoinOptions | undefined,
  settings: Settings,
): Lineage {
  const { strategy, ...options } = isPlainObject(how) ? (how as JoinOptions) : { strategy: undefined };
  const asked = isPlainObject(how) ? (Object.values(options).some(Boolean) ? options : undefined) : how;
  const { left, right } = inputs;
  const forced = strategy === undefined ? undefined : choiceArgument('strategy', strategy, STRATEGIES);
  // A broadcast leaves the other side's partitions as they are, so the result needs at least as many.
  const most = Math.max(1, left.partitions, right.partitions);
  const keepsPartitioner = asked !== undefined || Boolean(left.partitioner ?? right.partitioner);
  let partitioner = partitionerFor(asked, settings, [left, right]);
  if (!keepsPartitioner && partitioner.numPartitions < most) partitioner = partitionerFor(most, settings, []);

  const planner = new JoinPlanner(PRESERVED_SIDES[kind], inputs, partitioner);
  const build = planner.broadcastable(keepsPartitioner && forced !== 'broadcast');
  const make = ({ name, definition }: Choice, partitions: number, promised: Partitioner | undefined): Lineage =>
    new Lineage(`${kind} (${name})`, partitions, definition, { partitioner: promised });
  if (forced === 'broadcast' && build) {
    const streamed = inputs[OTHER[build]];
    return make(planner.broadcast(build), streamed.partitions, streamed.partitioner);
  }
  if (forced)
    return make(forced === 'shuffle_hash' ? planner.hash() : planner.merge(), partitioner.numPartitions, partitioner);
  if (planner.isCoPartitioned) return make(planner.hash(), partitioner.numPartitions, partitioner);

  const unplanned = { ...planner.merge(), name: 'strategy chosen at the first action' };
  const mayMoveKeys = build !== undefined && !isPartitionedBy(inputs[OTHER[build]], partitioner);
  const lineage = make(unplanned, partitioner.numPartitions, mayMoveKeys ? undefined : partitioner);
  return lineage.needs(async (action) => {
    const { name, definition } = await planner.measured(action, build);
    lineage.label = `${kind} (${name})`;
    lineage.definition = definition;
  });
}
