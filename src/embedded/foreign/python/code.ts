/** A pickled Python function, with how to call it, as the payload of a plan's node. */
import type { ForeignCode } from '../../../plan/plan.ts';

export interface PythonForm {
  /** What one call takes. `foreach` and `foreachBatch` take the micro-batches of a stream. */
  readonly shape: 'rows' | 'columns' | 'aggregate' | 'partitions' | 'groups' | 'foreach' | 'foreachBatch';
  /** It takes and gives pandas objects, and otherwise Arrow ones. */
  readonly pandas?: boolean;
  /** It takes and gives an iterator. */
  readonly iterates?: boolean;
  /** A result of another type than the declared one is cast, and otherwise null. */
  readonly casts?: boolean;
  /** The number of frames whose groups it takes. */
  readonly sides?: number;
}

export interface PythonFunction extends PythonForm {
  /** The Python that pickled it, such as `3.11`. */
  readonly version: string;
  readonly pythonPath: readonly string[];
  readonly workingFolder?: string;
}

const LINE_FEED = 10;

/** A line of JSON, and then the pickle. */
export function pythonCode(description: PythonFunction, pickle: Uint8Array): ForeignCode {
  return { runtime: 'python', payload: Buffer.concat([Buffer.from(`${JSON.stringify(description)}\n`), pickle]) };
}

export function describedBy({ payload }: ForeignCode): PythonFunction {
  return JSON.parse(new TextDecoder().decode(payload.subarray(0, payload.indexOf(LINE_FEED))));
}
