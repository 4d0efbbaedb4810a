/** The rows of a query as responses. They stay bytes from the engine to the socket. */
import type { Batch, Vector } from '../core/batch/batch.ts';
import { batchOfDatums, vectorOf } from '../core/batch/build.ts';
import { concatBatches } from '../core/batch/reshape.ts';
import { TIME_ZONE } from '../core/settings.ts';
import { StructType, VOID } from '../core/types.ts';
import type { Plan } from '../plan/plan.ts';
import { encodeArrow } from '../protocol/arrow.ts';
import { encodeType } from '../protocol/data-types.ts';
import { runtimeFailure } from './failures.ts';
import type { Response } from './operation.ts';
import type { Request } from './request.ts';

/** PySpark confirms each response by a call of its own, so a few large ones are quicker than many small. */
const RESPONSE_BYTES = 2 << 20;
const END_OF_STREAM_BYTES = 8;

function bytesIn(vector: Vector): number {
  switch (vector.layout) {
    case 'fixed':
      return vector.values.byteLength;
    case 'bytes':
      return vector.offsets.byteLength + vector.bytes.byteLength;
    case 'list':
      return vector.offsets.byteLength + bytesIn(vector.elements);
    case 'struct':
      return vector.fields.reduce((sum, field) => sum + bytesIn(field), 0);
  }
}

/** Rows of no columns: the empty schema, then the record batch of a null column, which has a length but no buffers. */
export function arrowOf(schema: StructType, batches: readonly Batch[], timeZone: string): Uint8Array {
  if (schema.fields.length > 0) return encodeArrow(schema, batches, timeZone);
  const nulls = new StructType().add('', VOID);
  const counted = batches.map(({ length }) => ({
    schema: nulls,
    length,
    columns: [vectorOf(VOID, new Array(length).fill(null))],
  }));
  const header = (of: StructType): Uint8Array => encodeArrow(of, []).subarray(0, -END_OF_STREAM_BYTES);
  return Buffer.concat([header(schema), encodeArrow(nulls, counted).subarray(header(nulls).length)]);
}

export async function* queryResponses(request: Request, plan: Plan): AsyncGenerator<Response> {
  const { schema, batches } = await request.execute(plan);
  const timeZone = request.settings.read(TIME_ZONE);
  let pending: Batch[] = [];
  let bytes = 0;
  let sent = 0n;

  function flush(): Response {
    // PySpark takes exactly one record batch in a response.
    const batch = pending.length > 0 ? concatBatches(schema, pending) : batchOfDatums(schema, []);
    const rowCount = BigInt(batch.length);
    const value = { rowCount, startOffset: sent, data: arrowOf(schema, [batch], timeZone) };
    sent += rowCount;
    pending = [];
    bytes = 0;
    return { responseType: { case: 'arrowBatch', value }, observedMetrics: request.takeMetrics() };
  }

  yield { schema: encodeType(schema) };
  try {
    for await (const batch of batches) {
      if (batch.length === 0) continue;
      pending.push(batch);
      bytes += batch.columns.reduce((sum, column) => sum + bytesIn(column), batch.length);
      if (bytes >= RESPONSE_BYTES) yield flush();
    }
  } catch (error) {
    throw runtimeFailure(error);
  }
  if (pending.length > 0 || sent === 0n) yield flush();
}
