/** `spark.sql`: a frame that chains at once and can also be awaited. */
import type { RunOptions } from '../../engine/engine.ts';
import { isQuery } from '../../parser/index.ts';
import type { Plan, SqlParameters } from '../../plan/plan.ts';
import { expressionOf } from '../dataframe/column.ts';
import { DataFrame } from '../dataframe/dataframe.ts';
import type { SparkSession } from './spark-session.ts';

/** The values of `?` markers by position, or of `:name` markers by name. */
export type SqlArguments = readonly unknown[] | Readonly<Record<string, unknown>>;

function parametersOf(values: SqlArguments): SqlParameters {
  if (Array.isArray(values)) return values.map(expressionOf);
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, expressionOf(value)]));
}

export function startStatement(
  session: SparkSession,
  text: string,
  values: SqlArguments | undefined,
  options: RunOptions | undefined,
): DataFrame & PromiseLike<DataFrame> {
  const { runtime } = session;
  const outcome = runtime.command({ kind: 'sql', text, parameters: values && parametersOf(values) }, options);
  let observed = false;
  const load = async (): Promise<Plan> => {
    observed = true;
    return (await outcome) ?? session.emptyDataFrame.plan;
  };

  // A query is lazy, so only a command's failure is left as an unhandled rejection. An action that has been called
  // on the frame may still be waiting for other commands, and gets its chance to observe the failure first.
  outcome.catch(async (error) => {
    await runtime.idle;
    await new Promise(setImmediate);
    if (!observed && !isQuery(text)) throw error;
  });

  const plain = session.frame({ kind: 'deferred', load });
  // It resolves to another object, because a thenable that resolves to itself never settles.
  const then: PromiseLike<DataFrame>['then'] = (onFulfilled, onRejected) =>
    plain
      .schema(options)
      .then(() => plain)
      .then(onFulfilled, onRejected);
  return Object.assign(new DataFrame(session, plain.plan), { then });
}
