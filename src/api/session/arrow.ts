/** Apache Arrow in and out. The entry point supplies the codec, which the API may not import. */

import type { Batch } from '../../core/batch/batch.ts';
import { SparkError } from '../../core/errors.ts';
import { TIME_ZONE } from '../../core/settings.ts';
import type { StructType } from '../../core/types.ts';
import type { Plan } from '../../plan/plan.ts';
import type { Probe } from '../dataframe/rewrites/probe.ts';
import type { Row, Untyped } from '../dataframe/typing/columns.ts';

interface ArrowCodec {
  encodeArrow(schema: StructType, batches: readonly Batch[], timeZone: string): Uint8Array;
  decodeArrow(stream: Uint8Array): { schema: StructType; batches: Batch[] };
}

/** @internal */
export const arrow = {} as { codec: () => Promise<ArrowCodec> };

/** The commonest members of flechette's `Table`, whose own declarations do not compile in every strict project. */
export interface ArrowTable extends Iterable<Row> {
  readonly numRows: number;
  readonly numCols: number;
  readonly names: string[];
  readonly schema: { readonly fields: readonly Untyped[] };
  getChild(name: string): Untyped;
  getChildAt(index: number): Untyped;
  at(index: number): Row;
  toArray(): Row[];
  toColumns(): Record<string, Untyped>;
}

/** How flechette turns Arrow's values into JavaScript's. */
export type ArrowOptions = Partial<Record<'useBigInt' | 'useDate' | 'useDecimalInt' | 'useMap' | 'useProxy', boolean>>;

/** A table of flechette or of apache-arrow, or the bytes of an Arrow IPC stream or file. */
export type ArrowData =
  Uint8Array | { readonly numRows: number; readonly schema: { readonly fields: readonly unknown[] } };

export function isArrowData(data: unknown): data is ArrowData {
  const table = data as Partial<ArrowTable> | undefined;
  return data instanceof Uint8Array || (typeof table?.numRows === 'number' && Array.isArray(table.schema?.fields));
}

async function bytesOf(data: ArrowData): Promise<Uint8Array> {
  if (data instanceof Uint8Array) return data;
  // Whoever has a table of apache-arrow has that package, which is no dependency of ours.
  const library = 'batches' in data ? 'apache-arrow' : '@uwdata/flechette';
  const { tableToIPC } = await import(library);
  return 'batches' in data ? tableToIPC(data, 'stream') : tableToIPC(data, { format: 'stream' });
}

export async function planOfArrow(data: ArrowData): Promise<Plan> {
  const { decodeArrow } = await arrow.codec();
  try {
    return { kind: 'local', ...decodeArrow(await bytesOf(data)) };
  } catch (cause) {
    if (cause instanceof SparkError) throw cause;
    throw new SparkError('INVALID_ARROW_DATA', `The Arrow data cannot be read: ${(cause as Error).message}`, { cause });
  }
}

export async function collectArrowStream(probe: Probe, plan: Plan): Promise<Uint8Array> {
  const { encodeArrow } = await arrow.codec();
  const result = await probe.execute(plan);
  const batches: Batch[] = [];
  for await (const batch of result.batches) batches.push(batch);
  return encodeArrow(result.schema, batches, probe.settings.read(TIME_ZONE));
}

/** By default flechette reads 64-bit integers and decimals as floating-point numbers, which would round them. */
export async function tableOfStream(stream: Uint8Array, options?: ArrowOptions): Promise<ArrowTable> {
  const { tableFromIPC } = await import('@uwdata/flechette');
  return tableFromIPC(stream, { useBigInt: true, useDecimalInt: true, ...options });
}
