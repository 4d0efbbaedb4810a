/** `spark.sql` and `checkpoint`: a frame that chains at once and can also be awaited. */

import type { RunOptions } from '../../engine/engine.ts';
import { isQuery } from '../../parser/index.ts';
import type { Plan, SqlParameters } from '../../plan/plan.ts';
import { expressionOf } from '../dataframe/column.ts';
import type { DataFrame } from '../dataframe/dataframe.ts';
import type { Untyped } from '../dataframe/typing/columns.ts';
import { stepOf } from './settle.ts';
import type { SparkSession } from './spark-session.ts';

/** The values of `?` markers by position, or of `:name` markers by name. */
export type SqlArguments = readonly unknown[] | Readonly<Record<string, unknown>>;

type Awaitable<R = Untyped> = DataFrame<R> & PromiseLike<DataFrame<R>>;

function parametersOf(values: SqlArguments): SqlParameters {
  if (Array.isArray(values)) return values.map(expressionOf);
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, expressionOf(value)]));
}

/** The frame's `then` gives another object, because a thenable that resolves to itself never settles. */
export function awaitableFrame<R>(plain: DataFrame<R>, options?: RunOptions): Awaitable<R> {
  const then: Awaitable<R>['then'] = (onFulfilled, onRejected) =>
    plain
      .schema(options)
      .then(() => plain)
      .then(onFulfilled, onRejected);
  return Object.assign(plain.sparkSession.frameAt<R>(plain.plan), { then });
}

/** The rows of a command that has been queued. A failure that nobody observes becomes an unhandled rejection. */
export function commandFrame<R = Untyped>(session: SparkSession, outcome: Promise<Plan | undefined>): DataFrame<R> {
  let observed = false;
  outcome.catch(async (error) => {
    // An action on the frame may be waiting for other commands, and gets its chance first.
    await session.runtime.idle;
    await new Promise(setImmediate);
    if (!observed) throw error;
  });
  const load = async (): Promise<Plan> => {
    observed = true;
    return (await outcome) ?? session.emptyDataFrame.plan;
  };
  return session.frame({ kind: 'deferred', load });
}

export function startStatement(
  session: SparkSession,
  text: string,
  values?: SqlArguments,
  options?: RunOptions,
): Awaitable {
  const { runtime } = session;
  const outcome = runtime.command({ kind: 'sql', text, parameters: values && parametersOf(values) }, options);
  if (/^\s*clear\s+cache\b/i.test(text)) runtime.storageLevels = new WeakMap();
  return awaitableFrame(startsAsQuery(text) ? session.frame(stepOf(outcome)) : commandFrame(session, outcome), options);
}

/** Text that cannot even be cut into tokens is no query, and its command reports why. */
function startsAsQuery(text: string): boolean {
  try {
    return isQuery(text);
  } catch {
    return false;
  }
}
