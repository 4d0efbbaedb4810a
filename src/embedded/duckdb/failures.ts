import { internalError, SparkError } from '../../core/errors.ts';
import type { ErrorExplainer } from './query.ts';
import { randomName } from './scratch.ts';
import { translateError } from './translate-error.ts';

type ErrorMaker = (...details: (string | null)[]) => SparkError;

/** Random, so that no value which DuckDB quotes in a message can pass for it. */
const MARK = `faisca-${randomName()}`;
const MARKED = new RegExp(`${MARK}:(\\d+):(.*)`, 's');

/** Only text passes through DuckDB. This turns it back into the errors of one query. */
export class Failures {
  readonly #makers: ErrorMaker[] = [];
  readonly explainers: ErrorExplainer[] = [];

  /** The text that stands for the error. A JSON array of its details may follow. */
  mark(maker: ErrorMaker): string {
    return `${MARK}:${this.#makers.push(maker) - 1}:`;
  }

  markThrown(error: unknown): string {
    return this.mark(() => (error instanceof SparkError ? error : internalError('A built-in function failed.', error)));
  }

  async explain(error: Error): Promise<SparkError> {
    // An error about the statement itself quotes its SQL, marks and all.
    const [message] = error.message.split(/^(?:Binder|Parser|Catalog) Error|\nLINE \d+:/);
    const marked = MARKED.exec(message);
    if (marked) return this.#makers[Number(marked[1])](...JSON.parse(marked[2].split('\n')[0] || '[]'));
    for (const explainer of this.explainers) {
      const explained = await explainer(error.message);
      if (explained) return explained;
    }
    return translateError(error);
  }
}
