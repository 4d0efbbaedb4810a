/** An RDD as a DataFrame. */
import { StructField, StructType } from '../../core/types.ts';
import type { RowSource } from '../../engine/job.ts';
import { operator } from '../../executor/operators/describe.ts';
import { parseTypeOrSchema } from '../../parser/index.ts';
import type { Local, Plan } from '../../plan/plan.ts';
import { atCallSite } from '../dataframe/literals.ts';
import { type LocalSchema, localPlan } from '../session/local-data.ts';
import { dataTypeOf, isPromiseLike, structOf } from '../session/schemas.ts';
import { Action } from './action.ts';
import type { RddCore } from './core.ts';

export function planOfRdd({ lineage, context }: RddCore, given: LocalSchema | undefined): Plan {
  const external = (schema: StructType, alwaysWrap = false): Plan => {
    const dataset = lineage.through(
      'toDF',
      operator('batchesOfRows', undefined, { schema: schema.jsonValue(), alwaysWrap }),
    );
    return { kind: 'external', schema, source: { dataset } satisfies RowSource };
  };
  const deferred = (build: (action: Action) => Promise<Plan>): Plan => ({
    kind: 'deferred',
    load: async (signal?: AbortSignal) => {
      const action = new Action(context.session.runtime, { signal, description: 'toDF' });
      await lineage.prepare(action);
      return build(action);
    },
  });

  if (given === undefined || Array.isArray(given)) {
    return deferred(async (action) => {
      const sample = localPlan(await action.records(lineage, operator('witnesses')), given);
      if (sample.kind !== 'nameColumns') return external((sample as Local).schema);
      return { ...sample, input: external((sample.input as Local).schema) };
    });
  }
  if (isPromiseLike(given)) {
    const promised = Promise.resolve(given);
    // The first action reports a failure.
    promised.catch(() => {});
    return deferred(async () => external(structOf(await promised)));
  }
  const type = atCallSite(() =>
    typeof given === 'string' ? parseTypeOrSchema(given) : dataTypeOf(given as StructType),
  );
  return deferred(async () =>
    type instanceof StructType ? external(type) : external(new StructType([new StructField('value', type)]), true),
  );
}
