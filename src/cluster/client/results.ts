/** What an operation's responses hold. */
import type { Batch } from '../../core/batch/batch.ts';
import { batchOfDatums } from '../../core/batch/build.ts';
import { datumsOf } from '../../core/batch/read.ts';
import type { Datum } from '../../core/datum.ts';
import { StructField, StructType } from '../../core/types.ts';
import type { ExecuteOptions } from '../../engine/engine.ts';
import { decodeArrow } from '../../protocol/arrow.ts';
import { decodeType } from '../../protocol/data-types.ts';
import type { ExecutePlanResponse } from '../../protocol/generated/base_pb.ts';
import { decodeLiteral } from '../../protocol/literals.ts';

type Responses = AsyncIterable<ExecutePlanResponse>;

export function reportObserved(
  { observedMetrics }: ExecutePlanResponse,
  onObserved: ExecuteOptions['onObserved'],
): void {
  for (const { name, keys, values } of observedMetrics) {
    const metrics = values.map((value) => decodeLiteral(value));
    const schema = new StructType(metrics.map(({ type }, index) => new StructField(keys[index], type)));
    onObserved?.(name, batchOfDatums(schema, [metrics.map(({ value }) => value)]));
  }
}

export async function* batchesOf(
  responses: Responses,
  known?: StructType,
  onObserved?: ExecuteOptions['onObserved'],
): AsyncGenerator<Batch> {
  let schema = known;
  for await (const response of responses) {
    if (response.schema) schema = decodeType(response.schema) as StructType;
    reportObserved(response, onObserved);
    const { responseType: content } = response;
    if (content.case !== 'arrowBatch' || content.value.rowCount === 0n) continue;
    if (schema?.fields.length === 0) yield { schema, length: Number(content.value.rowCount), columns: [] };
    else yield* decodeArrow(content.value.data, schema).batches;
  }
}

export async function rowsOf(responses: Responses): Promise<Datum[][]> {
  const batches = [];
  for await (const batch of batchesOf(responses)) batches.push(batch);
  return batches.flatMap(datumsOf);
}

/** Waits for a command, and gives what it answered. */
export async function outcomeOf(
  responses: Responses,
  onObserved?: ExecuteOptions['onObserved'],
): Promise<ExecutePlanResponse['responseType'] | undefined> {
  let outcome: ExecutePlanResponse['responseType'] | undefined;
  for await (const response of responses) {
    reportObserved(response, onObserved);
    if (response.responseType.case?.endsWith('Result')) outcome = response.responseType;
  }
  return outcome;
}
