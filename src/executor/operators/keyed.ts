/** Operators over pairs whose equal keys are all in one partition. */
import { type PairColumns, type Values, zipPairs } from '../codec/columns.ts';
import { Aggregator, type Combiner, resultsCombiner } from '../combine.ts';
import { consume, expand, type Flow, pairRuns, pushPairs } from '../flow.ts';
import { type JoinOptions, join as joinFlows } from '../join.ts';
import { Sorter } from '../sort/sorter.ts';
import type { Workspace } from '../workspace.ts';
import type { Call } from './call.ts';

function flowOfPairs(runs: Iterable<PairColumns<Values>>): Flow {
  return { chunks: expand(runs, (run) => [zipPairs(run)]) };
}

async function feed(flow: Flow, aggregator: Aggregator, calls?: unknown): Promise<void> {
  if (flow.blocks) await consume(pairRuns(flow), (run) => aggregator.addDecoded(run));
  else await pushPairs(flow, aggregator.table, calls);
  aggregator.table.flush();
}

async function aggregate(flow: Flow, combiner: Combiner, workspace: Workspace): Promise<Flow> {
  const aggregator = new Aggregator(combiner, workspace);
  await feed(flow, aggregator, combiner.mergeValue);
  return flowOfPairs(aggregator.results());
}

/** With `partial`, the values are results that the map side has combined. */
export function combine({ inputs, code, options, workspace }: Call<Combiner, { partial: boolean }>): Promise<Flow> {
  return aggregate(inputs[0], options.partial ? resultsCombiner(code) : code, workspace);
}

function append(list: unknown[], value: unknown): unknown[] {
  list.push(value);
  return list;
}

function appendAll(list: unknown[], values: unknown[]): unknown[] {
  for (const value of values) list.push(value);
  return list;
}

export function group({ inputs, workspace }: Call): Promise<Flow> {
  return aggregate(inputs[0], { create: (value) => [value], mergeValue: append, mergeResults: appendAll }, workspace);
}

export async function cogroup({ inputs, workspace }: Call): Promise<Flow> {
  let side = 0;
  const combiner: Combiner<unknown, unknown[][]> = {
    create: (value) => inputs.map((_, index) => (index === side ? [value] : [])),
    mergeValue(groups, value) {
      groups[side].push(value);
      return groups;
    },
    mergeResults: (groups, more) => groups.map((list, index) => appendAll(list, more[index])),
  };
  const aggregator = new Aggregator(combiner, workspace);
  for (; side < inputs.length; side++) await feed(inputs[side], aggregator);
  return flowOfPairs(aggregator.results());
}

export async function sort({ inputs, options, workspace }: Call<undefined, { ascending: boolean }>): Promise<Flow> {
  const sorter = new Sorter(workspace, options.ascending);
  await consume(pairRuns(inputs[0]), (run) => sorter.add(run));
  return flowOfPairs(sorter.sorted());
}

export function join({ inputs, options, workspace }: Call<undefined, JoinOptions>): Promise<Flow> {
  return joinFlows(inputs[0], inputs[1], options, workspace);
}
