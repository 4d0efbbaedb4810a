import type { Settings } from '../../core/settings.ts';
import type { StructType } from '../../core/types.ts';
import { datasetOf } from '../../engine/job-datasets.ts';
import { ForeignFunction } from '../../engine/job-foreign.ts';
import { defaultParallelism } from '../../engine/job-settings.ts';
import { resultStage, type Stage } from '../../engine/job-stages.ts';

/** Spark does not tell how many partitions a query has. */
const ANY_NUMBER = 2 ** 30;

/** The stage that runs a function of a plan. The executor builds it too, as only it learns the types of a UDF's arguments. */
export function foreignStage(
  payload: Uint8Array,
  schemas: readonly StructType[],
  keyColumns: number | undefined,
  result: StructType,
  settings: Settings,
): Stage {
  const foreign = new ForeignFunction(payload);
  const partitions = foreign.form.kind === 'async' ? defaultParallelism(settings) : ANY_NUMBER;
  const inputs = schemas.map((schema) => {
    return { dataset: datasetOf('rows', partitions, { kind: 'local', blocks: [] }), schema, keyColumns };
  });
  return resultStage(foreign.over(inputs, result, { settings }), { kind: 'batches' });
}
