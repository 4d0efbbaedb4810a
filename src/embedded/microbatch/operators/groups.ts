import { asColumns, bind, compute } from '../../../analyzer/build.ts';
import type { Aggregate, Binding, Logical, Selection } from '../../../analyzer/logical.ts';
import { BIGINT, INT } from '../../../core/types.ts';
import { constant } from '../../../functions/constant.ts';
import type { Environment } from '../../../functions/environment.ts';
import {
  type AggregateCall,
  type Attribute,
  attribute,
  type GeneratorCall,
  isFoldable,
  substitute,
  type Typed,
} from '../../../functions/typed.ts';
import { scanOf } from '../step.ts';
import { type Partial, Partials } from './partials.ts';

type Grouped = Pick<Aggregate, 'input' | 'keys' | 'grouping'>;

/** The keys, then each value, which may be any expression over aggregates. */
function aggregateOf(grouped: Grouped, keys: readonly Attribute[], values: readonly Typed[]): Selection {
  const calls: Binding<AggregateCall>[] = [];
  const lifted = values.map((value) =>
    substitute(value, (node) => (node.kind === 'aggregate' ? calls[calls.push(bind(node)) - 1].attribute : undefined)),
  );
  return asColumns({ kind: 'aggregate', ...grouped, calls }, [...keys, ...lifted]);
}

function asKeys(columns: readonly Attribute[]): Binding[] {
  return columns.map((column) => ({ attribute: column, value: column }));
}

function columnsFor(values: readonly Typed[]): Attribute[] {
  return values.map(({ text, type }) => attribute(text, type, true));
}

/**
 * One row of state for each group of an aggregate: its keys, then the parts of its aggregates. Those that cannot be
 * merged share one last part, the list of their arguments in every row, and are computed from that.
 */
export class Groups {
  readonly keys: readonly Attribute[];
  /** The keys and the parts. */
  readonly columns: readonly Attribute[];
  readonly #node: Aggregate;
  readonly #fn: Partials['fn'];
  readonly #mergeable: { readonly result: Attribute; readonly partial: Partial }[] = [];
  readonly #holistic: Binding<AggregateCall>[] = [];
  readonly #arguments: readonly Typed[];
  readonly #partials: Partial[];

  constructor(node: Aggregate, calls: readonly Binding<AggregateCall>[], env: Environment) {
    const partials = new Partials(env);
    this.#node = node;
    this.#fn = partials.fn.bind(partials);
    for (const call of calls) {
      const partial = partials.of(call.value);
      if (partial) this.#mergeable.push({ result: call.attribute, partial });
      else this.#holistic.push(call);
    }
    this.#partials = this.#mergeable.map(({ partial }) => partial);
    const varying = this.#holistic.flatMap(({ value }) => value.args.filter((arg) => !isFoldable(arg)));
    this.#arguments = varying.length > 0 ? varying : [constant(0, INT)];
    if (this.#holistic.length > 0) {
      const distinct = this.#holistic.every(({ value }) => value.name === 'approx_count_distinct');
      const rows = this.#fn(distinct ? 'collect_set' : 'collect_list', this.#fn('struct', ...this.#arguments));
      this.#partials.push(partials.list(rows, distinct));
    }
    this.keys = [...node.keys.map((key) => key.attribute), ...(node.grouping ? [node.grouping.id] : [])];
    // A table needs a column.
    if (this.keys.length + calls.length === 0)
      this.#partials.push(partials.of(this.#fn('count', constant(0, INT)) as AggregateCall)!);
    this.columns = [...this.keys, ...columnsFor(this.#partials.flatMap(({ parts }) => parts))];
  }

  /** The groups of one batch's rows. */
  of(input: Logical): Selection {
    const { keys, grouping } = this.#node;
    return aggregateOf(
      { input, keys, grouping },
      this.keys,
      this.#partials.flatMap(({ parts }) => parts),
    );
  }

  /** One row for each group among rows that have the columns and then their age. */
  merged(from: string): Selection {
    const columns = columnsFor(this.columns);
    const age = attribute('age', BIGINT, false);
    const keys = columns.slice(0, this.keys.length);
    const values = this.#partsOf(columns).flatMap((parts, i) => this.#partials[i].merge(parts, age));
    return aggregateOf({ input: scanOf(from, [...columns, age]), keys: asKeys(keys) }, keys, values);
  }

  /** The aggregate's own columns, from rows of state. */
  results(from: string): Logical {
    const rows = scanOf(from, this.columns);
    const { plan, output } =
      this.#holistic.length > 0 ? this.#withHolistic(rows) : { plan: rows, output: this.columns };
    const parts = this.#partsOf(output);
    return compute(
      plan,
      this.#mergeable.map(({ result, partial }, i) => ({ attribute: result, value: partial.finish(parts[i]) })),
    );
  }

  #partsOf(columns: readonly Attribute[]): Attribute[][] {
    const rest = columns.slice(this.keys.length);
    return this.#partials.map(({ parts }) => rest.splice(0, parts.length));
  }

  /** Spreads each group's list into rows again, and aggregates those. */
  #withHolistic(groups: Logical): Selection {
    const columns = columnsFor(this.#arguments);
    const generator = this.#fn('inline', this.columns.at(-1)!) as GeneratorCall;
    const kept = (arg: Typed): Typed => columns[this.#arguments.indexOf(arg)] ?? arg;
    const passed = this.columns
      .slice(this.keys.length, -1)
      .map((part) => bind(this.#fn('first', part) as AggregateCall));
    const calls = this.#holistic.map((call) => ({
      ...call,
      value: { ...call.value, args: call.value.args.map(kept) },
    }));
    const input: Logical = { kind: 'generate', input: groups, generator, columns };
    return {
      plan: { kind: 'aggregate', input, keys: asKeys(this.keys), calls: [...passed, ...calls] },
      output: [...this.keys, ...passed.map((part) => part.attribute)],
    };
  }
}
