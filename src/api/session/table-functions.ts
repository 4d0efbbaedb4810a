import { call } from '../../plan/build.ts';
import { referenceOf } from '../dataframe/column.ts';
import type { DataFrame } from '../dataframe/dataframe.ts';
import { literalOf } from '../dataframe/literals.ts';
import type { ColumnOrName } from '../dataframe/typing/columns.ts';
import type { SparkSession } from './spark-session.ts';

/**
 * The functions that give a table. In a lateral join, their arguments may be columns of the left side.
 *
 * @example
 * spark.tvf.explode(F.array(F.lit(1), F.lit(2)));
 */
export class TableValuedFunction {
  readonly #session: SparkSession;

  /** @internal */
  constructor(session: SparkSession) {
    this.#session = session;
  }

  /** The same as `spark.range`. */
  range(...args: Parameters<SparkSession['range']>): DataFrame {
    return this.#session.range(...args);
  }

  /** A row for each element of an array or entry of a map. */
  explode(collection: ColumnOrName): DataFrame {
    return this.#call('explode', collection);
  }

  /** `explode`, with a row of nulls for a null or empty collection. */
  explode_outer(collection: ColumnOrName): DataFrame {
    return this.#call('explode_outer', collection);
  }

  /** `explode`, with each element's position. */
  posexplode(collection: ColumnOrName): DataFrame {
    return this.#call('posexplode', collection);
  }

  /** `posexplode`, with a row of nulls for a null or empty collection. */
  posexplode_outer(collection: ColumnOrName): DataFrame {
    return this.#call('posexplode_outer', collection);
  }

  /** A row for each struct of an array, with a column for each field. */
  inline(input: ColumnOrName): DataFrame {
    return this.#call('inline', input);
  }

  /** `inline`, with a row of nulls for a null or empty array. */
  inline_outer(input: ColumnOrName): DataFrame {
    return this.#call('inline_outer', input);
  }

  /** One row with these fields of a JSON object. */
  json_tuple(input: ColumnOrName, ...fields: ColumnOrName[]): DataFrame {
    return this.#call('json_tuple', input, ...fields);
  }

  /** Deals the values into `n` rows. */
  stack(n: ColumnOrName | number, ...fields: ColumnOrName[]): DataFrame {
    return this.#call('stack', n, ...fields);
  }

  /** A row for each element or field of a variant. */
  variant_explode(input: ColumnOrName): DataFrame {
    return this.#call('variant_explode', input);
  }

  /** `variant_explode`, with a row of nulls where there is no element. */
  variant_explode_outer(input: ColumnOrName): DataFrame {
    return this.#call('variant_explode_outer', input);
  }

  #call(name: string, ...args: unknown[]): DataFrame {
    const operands = args.map((arg) => (typeof arg === 'number' ? literalOf(arg) : referenceOf(arg)));
    return this.#session.frame({ kind: 'tableFunction', call: call(name, ...operands) });
  }
}
