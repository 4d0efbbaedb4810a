import { type ForeignForm, foreignCode } from '../../engine/job-foreign.ts';
import type { UserFunction } from '../../executor/operators/call.ts';
import type { MapInput, Plan } from '../../plan/plan.ts';
import { atCallSite } from '../dataframe/literals.ts';
import { planWithSchema, type SchemaLike } from '../session/schemas.ts';
import { functionArgument } from './arguments.ts';

/** The step that runs a function over partitions or groups. The function is captured now. */
export function mapPlan(form: ForeignForm, f: UserFunction, inputs: readonly MapInput[], schema: SchemaLike): Plan {
  return atCallSite(() => {
    const code = foreignCode(form, functionArgument('f', f));
    return planWithSchema<Plan>(schema, (struct) => ({ kind: 'mapBatches', ...code, inputs, schema: struct }));
  });
}
