/** Turns a typed plan with streaming sources into operators that run it one micro-batch at a time. */
import type { Analyzed } from '../../../analyzer/analyze.ts';
import {
  type Aggregate,
  type Binding,
  type CommonTable,
  type Compute,
  type Foreign,
  inputsOf,
  type Join,
  type Logical,
  type Scan,
  type Selection,
  type SetOperation,
  type TableReference,
} from '../../../analyzer/logical.ts';
import type { DataType, StructType } from '../../../core/types.ts';
import type { OutputMode } from '../../../engine/stream-source.ts';
import type { Environment } from '../../../functions/environment.ts';
import type { Attribute, Typed } from '../../../functions/typed.ts';
import { columnsMade, Usage } from '../../lowering/usage.ts';
import type { StateTable } from '../state/table.ts';
import { type Step, scanOf } from '../step.ts';
import { isStreaming, type StreamRelation, unsupported } from '../stream-relation.ts';
import { aggregate } from './aggregate.ts';
import { conditionsBelow, conditionsOfSide } from './conditions.ts';
import { joinStreams } from './join.ts';
import { checkStreamable } from './refusals.ts';
import { deduplicate, limit } from './rows.ts';
import { type Compilation, delayOf, type EventTimes, type Stream, slowest, wrongMode } from './stream.ts';
import { delayMsOf, watermark } from './watermark.ts';

type Unary = Extract<Logical, { input: Logical }>;

export interface StateDeclaration {
  readonly description: string;
  readonly types: readonly DataType[];
}

function columnsAt(node: Logical): Attribute[] {
  if (node.kind === 'cached') return columnsAt(node.input);
  if ('output' in node || node.kind === 'aggregate') return [...columnsMade(node)];
  const hidesRight = node.kind === 'join' && (node.type === 'semi' || node.type === 'anti');
  return [...(hidesRight ? [node.left] : inputsOf(node)).flatMap(columnsAt), ...columnsMade(node)];
}

function bindingsOf(node: Unary): readonly Binding[] {
  if (node.kind === 'generate') return [{ attribute: node.columns[0], value: node.generator }];
  return node.kind === 'compute' ? node.bindings : [];
}

/** The event times of `from`, under the ids that the same positions have in `to`. */
function renamedTimes(times: EventTimes, from: readonly Attribute[], to: readonly Attribute[]): EventTimes {
  return new Map(from.flatMap(({ id }, i) => (times.has(id) ? [[to[i].id, times.get(id)!] as const] : [])));
}

/** One analysis of a streaming query, made ready to run. Sources, watermarks and state are numbered in plan order. */
export class CompiledQuery implements Compilation {
  readonly env: Environment;
  readonly mode: OutputMode;
  readonly schema: StructType;
  readonly sources: StreamRelation[] = [];
  readonly states: StateDeclaration[] = [];
  /** The delay of each `withWatermark`, in milliseconds. */
  readonly delays: number[] = [];
  followsWatermark = false;
  readonly #analyzed: Analyzed;
  readonly #usage: Usage;
  readonly #root: Stream;
  readonly #tables = new Map<CommonTable, Omit<Stream, 'run'> & { rows(step: Step): Promise<string> }>();
  readonly #sessions = new Set<number>();
  /** The durations of the time windows, by their columns. */
  readonly #grids = new Map<number, string>();
  /** What each input of an `observe` came to in the batch. */
  readonly #observed = new Map<Logical, Logical | undefined>();

  constructor(analyzed: Analyzed, mode: OutputMode) {
    if (!isStreaming(analyzed.plan))
      throw unsupported('writeStream needs a frame that reads a stream. Use write instead.');
    this.env = analyzed.env;
    this.mode = mode;
    this.schema = analyzed.schema;
    this.#analyzed = analyzed;
    this.#usage = new Usage(analyzed, (node) => this.#alsoRead(node));
    this.#root = this.#compile(analyzed.plan, []);
    if (mode === 'complete' && !this.#root.aggregated)
      throw wrongMode(mode, 'gives the whole result with each batch, and so needs an aggregate.');
  }

  /** The batch's result. */
  async run(step: Step): Promise<Selection> {
    return { plan: await this.#root.run(step), output: this.#analyzed.output };
  }

  /** The metrics of each `observe` over the batch that was run. */
  observations(): (Selection & { readonly name: string })[] {
    const rebased = (node: Logical): Logical =>
      this.#observed.get(node) ?? ('input' in node ? { ...node, input: rebased(node.input) } : node);
    return this.#analyzed.observations.map((metrics) => ({ ...metrics, plan: rebased(metrics.plan) }));
  }

  columnsOf(node: Logical): Attribute[] {
    const columns = new Map(columnsAt(node).map((column) => [column.id, column]));
    return [...columns.values()].filter(({ id }) => this.#usage.isNeededAbove(node, id));
  }

  readonly describe = (value: Typed): string => {
    const variant = value.kind === 'attribute' ? this.#grids.get(value.id) : 'variant' in value && value.variant;
    return `${value.text}${variant ? ` (${variant})` : ''}: ${value.type.simpleString()}`;
  };

  state(description: string, types: readonly DataType[]): (step: Step) => StateTable {
    const number = this.states.push({ description, types }) - 1;
    return (step) => step.inputs.states[number];
  }

  expiresState(): void {
    this.followsWatermark = true;
  }

  /** What a node reads in a stream and not in a batch query. */
  #alsoRead(node: Logical): readonly Typed[] {
    if (node.kind === 'watermark') return [node.column];
    const metrics = this.#analyzed.observations
      .map(({ plan }) => observing(plan))
      .filter(({ input }) => input === node);
    if (metrics.length > 0) this.#observed.set(node, undefined);
    const observed = metrics.flatMap(({ calls }) => calls.map(({ value }) => value));
    if (node.kind !== 'distinct' || !node.withinWatermark) return observed;
    return [...observed, ...watermarkColumns(node.input)];
  }

  #compile(node: Logical, conditions: readonly Typed[]): Stream {
    if (!isStreaming(node))
      return { eventTimes: new Map(), aggregated: false, watermark: () => undefined, run: async () => node };
    checkStreamable(node);
    const stream = this.#operator(node, conditions);
    if (!this.#observed.has(node)) return stream;
    return { ...stream, run: async (step) => this.#observed.set(node, await stream.run(step)).get(node)! };
  }

  #operator(node: Logical, conditions: readonly Typed[]): Stream {
    if (node.kind === 'scan') return this.#source(node);
    if (node.kind === 'tableReference') return this.#reference(node);
    if (node.kind === 'join') return this.#join(node, conditions);
    if (node.kind === 'setOperation' || node.kind === 'foreign') return this.#combined(node);
    if (node.kind === 'compute' && node.sessionsOf) return this.#ownSessions(node, node.sessionsOf, conditions);
    return this.#unary(node as Unary, conditions);
  }

  #unary(node: Unary, conditions: readonly Typed[]): Stream {
    const input = this.#compile(node.input, conditionsBelow(node, conditions));
    const isWholeResult = input.aggregated && this.mode === 'complete';
    switch (node.kind) {
      case 'cached':
        return input;
      case 'watermark':
        return watermark(node, this.delays.push(delayMsOf(node)) - 1, input, conditions, this);
      case 'aggregate':
        return aggregate(node, input, this.#sessions, this);
      case 'distinct':
        return isWholeResult
          ? this.#stateless(node, input)
          : deduplicate({ ...node, columns: this.columnsOf(node.input) }, input, this);
      case 'limit':
        return isWholeResult ? this.#stateless(node, input) : limit(node, input, this);
      case 'sort':
        if (!isWholeResult) throw unsupported('A stream can be sorted only after an aggregate, in complete mode.');
    }
    return this.#stateless(node, input);
  }

  #stateless(node: Unary, input: Stream): Stream {
    const eventTimes = new Map(input.eventTimes);
    for (const { attribute, value } of bindingsOf(node)) {
      const delay = delayOf(value, eventTimes);
      if (delay !== undefined) eventTimes.set(attribute.id, delay);
      const call = value.kind === 'generator' ? value.args[0] : value;
      if (call.kind === 'apply' && call.name === 'time_windows') this.#grids.set(attribute.id, call.variant!);
    }
    return { ...input, eventTimes, run: async (step) => ({ ...node, input: await input.run(step) }) };
  }

  #source(node: Scan): Stream {
    const source = node.source as StreamRelation;
    if (!this.sources.some(({ read }) => read === source.read)) this.sources.push(source);
    const columns = this.columnsOf(node);
    const positions = columns.map((column) => node.output.indexOf(column));
    return {
      eventTimes: new Map(),
      aggregated: false,
      watermark: () => undefined,
      run: async (step) => scanOf(await step.inputs.read(source, positions, step), columns),
    };
  }

  /** Each row keeps its own window. The aggregate above joins them, with those of earlier batches. */
  #ownSessions(node: Compute, rows: Selection, conditions: readonly Typed[]): Stream {
    const { attribute } = node.bindings[0];
    this.#sessions.add(attribute.id);
    const own: Compute = { kind: 'compute', input: rows.plan, bindings: [{ attribute, value: rows.output[0] }] };
    return this.#stateless(own, this.#compile(rows.plan, conditions));
  }

  /** A CTE runs once in a batch, however often it is read. */
  #reference({ table, output }: TableReference): Stream {
    const anchor = this.#usage.needed(table, table.anchor);
    if (!this.#tables.has(table)) {
      const stream = this.#compile(anchor.plan, []);
      let stored: string | undefined;
      const rows = async (step: Step): Promise<string> => {
        stored ??= (await step.store({ ...anchor, plan: await stream.run(step) })).table;
        return stored;
      };
      this.#tables.set(table, { ...stream, rows });
    }
    const shared = this.#tables.get(table)!;
    const columns = this.#usage.needed(table, { plan: anchor.plan, output }).output;
    return {
      ...shared,
      eventTimes: renamedTimes(shared.eventTimes, anchor.output, columns),
      run: async (step) => scanOf(await shared.rows(step), columns),
    };
  }

  #join(node: Join, conditions: readonly Typed[]): Stream {
    const inputs = (['left', 'right'] as const).map((side) =>
      this.#compile(node[side], conditionsOfSide(node, side, conditions, this.env)),
    );
    if (isStreaming(node.left) && isStreaming(node.right)) return joinStreams(node, inputs, this);
    const [left, right] = inputs;
    return {
      ...(isStreaming(node.left) ? left : right),
      run: async (step) => ({ ...node, left: await left.run(step), right: await right.run(step) }),
    };
  }

  #combined(node: SetOperation | Foreign): Stream {
    const inputs = node.inputs.map(({ plan }) => this.#compile(plan, []));
    const isSet = node.kind === 'setOperation';
    const stream: Stream = {
      eventTimes: isSet ? renamedTimes(inputs[0].eventTimes, node.inputs[0].output, node.output) : new Map(),
      aggregated: inputs.some(({ aggregated }) => aggregated),
      watermark: slowest(inputs),
      async run(step) {
        const rows = [];
        for (const [i, input] of node.inputs.entries()) rows.push({ ...input, plan: await inputs[i].run(step) });
        return { ...node, inputs: rows };
      },
    };
    if (!isSet || node.all || (stream.aggregated && this.mode === 'complete')) return stream;
    return deduplicate({ columns: node.output, keys: node.output }, stream, this);
  }
}

/** The aggregate at the heart of an observation. */
function observing(plan: Logical): Aggregate {
  return plan.kind === 'aggregate' ? plan : observing(inputsOf(plan)[0]);
}

function watermarkColumns(node: Logical): Attribute[] {
  return node.kind === 'watermark' ? [node.column] : inputsOf(node).flatMap(watermarkColumns);
}
