import { wrongArgument } from '../../api/dataframe/arguments.ts';
import type { Param, ParamMap } from '../pipeline/stage.ts';

/**
 * Every combination of some values of parameters.
 *
 * @example
 * const grid = new ParamGridBuilder().addGrid(lr.regParam, [0.01, 0.1]).addGrid(lr.maxIter, [10, 50]).build();
 */
export class ParamGridBuilder {
  readonly #grid = new Map<Param, readonly unknown[]>();

  addGrid<T>(param: Param<T>, values: readonly NoInfer<T>[]): this {
    if (typeof param?.parent !== 'string') throw wrongArgument('NOT_PARAM', 'param', 'one such as lr.regParam', param);
    if (!Array.isArray(values)) throw wrongArgument('NOT_LIST', 'values', 'an array', values);
    this.#grid.set(param, [...values]);
    return this;
  }

  /** Gives some parameters one value in all the combinations. */
  baseOn(fixed: Iterable<readonly [Param, unknown]>): this {
    for (const [param, value] of fixed) this.addGrid(param, [value]);
    return this;
  }

  /** The parameter that was added last changes fastest. */
  build(): ParamMap[] {
    return [...this.#grid].reduce<ParamMap[]>(
      (maps, [param, values]) => maps.flatMap((map) => values.map((value) => new Map([...map, [param, value]]))),
      [new Map()],
    );
  }
}
