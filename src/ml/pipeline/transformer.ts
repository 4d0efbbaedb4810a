import { wrongArgument } from '../../api/dataframe/arguments.ts';
import type { Column } from '../../api/dataframe/column.ts';
import { DataFrame } from '../../api/dataframe/dataframe.ts';
import type { Row, Untyped } from '../../api/dataframe/typing/columns.ts';
import { udf } from '../../api/rdd/udf.ts';
import { SparkError } from '../../core/errors.ts';
import type { DataType, Metadata, StructField, StructType } from '../../core/types.ts';
import { columnFault, invalidParameter } from '../errors.ts';
import { type ColumnKind, fieldOf, missingColumn } from './columns.ts';
import { columnNamed } from './expressions.ts';
import type { Specs, ValuesOf } from './params.ts';
import { Stage, type StageClass, withParams } from './stage.ts';

export function frameArgument(dataset: unknown): DataFrame {
  if (dataset instanceof DataFrame) return dataset;
  throw wrongArgument('NOT_DATAFRAME', 'dataset', 'a DataFrame', dataset);
}

/** A stage that turns one DataFrame into another. Extend it to put a step of your own in a pipeline. */
export abstract class Transformer<P extends object = object> extends Stage<P> {
  /** The frame with this stage's columns added. Like any transformation, it is lazy. */
  abstract transform(dataset: DataFrame): DataFrame;

  /**
   * The same for one row, at once and with no session. It gives null for a row that `handleInvalid: 'skip'` drops.
   *
   * @example
   * const { prediction } = model.transformRow({ age: 31, city: 'Porto' })!;
   */
  abstract transformRow(row: object): Row | null;
}

/** How one output column comes from the input columns of its row. */
export interface Derivation {
  /** An empty name leaves the column out. */
  readonly output: string;
  readonly type: DataType;
  readonly inputs: readonly string[];
  readonly kind: ColumnKind;
  /** Runs on the executors too, so it must not refer to its stage. */
  readonly compute: (...values: Untyped[]) => unknown;
  /** The same as `compute`, for the engine to run by itself, where these inputs allow it. */
  expression?(fields: readonly StructField[]): Column | undefined;
  metadata?(fields: readonly StructField[]): Metadata | undefined;
  /** A row goes where the output is null. */
  readonly dropsNulls?: boolean;
  /** The output may take the place of a column. */
  readonly replaces?: boolean;
}

function outputColumn(derivation: Derivation, schema: StructType): Column {
  const { output, type, inputs, kind, compute, replaces } = derivation;
  if (!replaces && schema.fieldNames().some((name) => name.toLowerCase() === output.toLowerCase())) {
    const fix = "Drop it first, or give the stage's output another name";
    throw new SparkError('COLUMN_ALREADY_EXISTS', columnFault(output, 'is in the input already', fix));
  }
  const fields = inputs.map((name) => fieldOf(schema, name, kind));
  const value = derivation.expression?.(fields) ?? udf(compute, type)(...fields.map(({ name }) => columnNamed(name)));
  return value.alias(output, { metadata: derivation.metadata?.(fields) ?? {} });
}

/** A transformer that says once how each of its columns is derived, for frames and for single rows. */
export abstract class ColumnTransformer<P extends object = object> extends Transformer<P> {
  #prepared: { readonly params: P; readonly derivations: readonly Derivation[] } | undefined;

  /** @internal */
  abstract derive(): Derivation[];

  get #derivations(): readonly Derivation[] {
    const { params } = this;
    if (this.#prepared?.params !== params) {
      this.#prepared = { params, derivations: this.derive().filter(({ output }) => output !== '') };
    }
    return this.#prepared.derivations;
  }

  transform(dataset: DataFrame): DataFrame {
    const derivations = this.#derivations;
    return frameArgument(dataset).rewrite(async (probe, input) => {
      const schema = await probe.analyze(input);
      const columns = Object.fromEntries(derivations.map((each) => [each.output, outputColumn(each, schema)]));
      return derivations
        .filter(({ dropsNulls }) => dropsNulls)
        .reduce<DataFrame>(
          (kept, { output }) => kept.where(columnNamed(output).isNotNull()),
          dataset.withColumns(columns),
        ).plan;
    });
  }

  transformRow(row: object): Row | null {
    if (typeof row !== 'object' || row === null) throw wrongArgument('NOT_DICT', 'row', 'an object', row);
    const read = (name: string): unknown => {
      if (name in row) return (row as Row)[name] ?? null;
      throw missingColumn(name, Object.keys(row));
    };
    const result: Row = { ...row };
    for (const { output, inputs, compute, dropsNulls } of this.#derivations) {
      result[output] = compute(...inputs.map(read));
      if (dropsNulls && result[output] === null) return null;
    }
    return result;
  }
}

/** A transformer that an estimator has fitted. */
export abstract class Model<P extends object, Learned> extends ColumnTransformer<P> {
  readonly #learned: Learned;

  constructor(params: Partial<P>, learned: Learned) {
    super(params);
    if (learned === undefined) throw invalidParameter(`A ${this.kind} comes from an estimator's fit, or from load.`);
    this.#learned = learned;
  }

  /** @internal */
  override get learned(): Learned {
    return this.#learned;
  }
}

export function transformer<S extends Specs>(specs: S): StageClass<S, ColumnTransformer<ValuesOf<S>>> {
  return withParams(ColumnTransformer, specs);
}

/** The base class of a model: `class M extends model(PARAMS)<Learned>() {}`. */
export function model<S extends Specs>(specs: S): <Learned>() => StageClass<S, Model<ValuesOf<S>, Learned>, [Learned]> {
  return () => withParams(Model, specs);
}
