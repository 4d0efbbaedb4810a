/** The JavaScript functions in a plan, as lineage: both engines run them as ordinary stages from batches to batches. */
import { deserialize, serialize } from 'node:v8';
import { ALWAYS_BIGINT, type Settings } from '../core/settings.ts';
import type { StructType } from '../core/types.ts';
import { captureCode } from '../executor/code.ts';
import type { UserFunction } from '../executor/operators/call.ts';
import { operator, withCode } from '../executor/operators/describe.ts';
import type { BatchInput, ModuleCall } from '../executor/operators/frames.ts';
import type { Code, Operator } from '../executor/stage.ts';
import type { ForeignCode } from '../plan/plan.ts';
import type { Dataset } from './job.ts';
import { type AsyncOptions, asyncLanes, computed, datasetOf } from './job-datasets.ts';
import { defaultParallelism } from './job-settings.ts';

/** What the function is called with. */
export type ForeignForm =
  /** The arguments of one row. */
  | { readonly kind: 'scalar'; readonly name: string }
  /** The rows of a partition, or its `Batch`es. It gives back the same. */
  | { readonly kind: 'partition' | 'batches' }
  | { readonly kind: 'async'; readonly options: AsyncOptions }
  /** The rows of one key in each input, and the key. */
  | { readonly kind: 'groups' }
  /** The `Batch`es of a partition and an argument. The function is an export of one of our own modules. */
  | { readonly kind: 'module'; readonly call: ModuleCall };

/** Captures the function now. */
export function foreignCode(form: ForeignForm, fn: UserFunction): ForeignCode {
  return { runtime: 'js', payload: serialize({ form, code: captureCode(fn, 'the function') }) };
}

/** Names a function that tasks import for themselves. `argument` is what `structuredClone` can copy. */
export function moduleCode(specifier: string, name: string, argument: unknown): ForeignCode {
  return { runtime: 'js', payload: serialize({ form: { kind: 'module', call: { specifier, name, argument } } }) };
}

export interface ForeignInput {
  /** Its blocks are batches as bytes. */
  readonly dataset: Dataset;
  readonly schema: StructType;
  /** For groups: the first so many columns are the keys, and the rest are the row. */
  readonly keyColumns?: number;
}

export interface ForeignOptions {
  readonly settings: Settings;
  /** For groups: the number of partitions to shuffle into. Without it, each key must be in one partition already. */
  readonly shuffleInto?: number;
}

/** A payload, opened once for any number of datasets. */
export class ForeignFunction {
  readonly form: ForeignForm;
  readonly #code: Code;

  constructor(payload: Uint8Array) {
    ({ form: this.form, code: this.#code } = deserialize(payload));
  }

  /** The dataset of the function's results, for the stage output `batches`. A scalar function's has one column. */
  over(inputs: readonly ForeignInput[], schema: StructType, { settings, shuffleInto }: ForeignOptions): Dataset {
    const { form } = this;
    const code = this.#code;
    const [first] = inputs;
    const batchInput = ({ schema, keyColumns }: ForeignInput): BatchInput => ({
      schema: schema.jsonValue(),
      keyColumns,
      alwaysBigInt: settings.read(ALWAYS_BIGINT),
    });
    const result = schema.jsonValue();
    if (form.kind === 'scalar') {
      return next(withCode('udf', code, { ...batchInput(first), name: form.name, result }), [first.dataset]);
    }
    if (form.kind === 'module') {
      return next(operator('mapInModule', undefined, { ...batchInput(first), ...form.call }), [first.dataset]);
    }
    if (form.kind === 'batches') return next(withCode('mapBatches', code, batchInput(first)), [first.dataset]);

    const rows = inputs.map((input) => next(operator('rowsOfBatches', undefined, batchInput(input)), [input.dataset]));
    let results: Dataset;
    if (form.kind === 'async') {
      const { maxTasks, limits } = asyncLanes(form.options, first.dataset.partitions, defaultParallelism(settings));
      results = next(withCode('mapAsync', code, limits), rows, maxTasks);
    } else if (form.kind === 'groups') {
      const groups = next(operator('cogroup'), shuffleInto ? rows.map((side) => byHash(side, shuffleInto)) : rows);
      const keyNames = first.schema.fieldNames().slice(0, first.keyColumns);
      results = next(withCode('applyInGroups', code, { keyNames }), [groups]);
    } else results = next(withCode('mapPartitions', code, { name: 'mapPartitions' }), rows);
    return next(operator('batchesOfRows', undefined, { schema: result }), [results]);
  }
}

function next(step: Operator, parents: readonly Dataset[], maxTasks?: number): Dataset {
  return datasetOf(step.name, parents[0].partitions, computed(step, parents, maxTasks));
}

function byHash(parent: Dataset, partitions: number): Dataset {
  const output = { kind: 'shuffle', partitions, routing: { kind: 'hash' } } as const;
  return datasetOf('shuffle', partitions, { kind: 'shuffle', parent, output });
}
