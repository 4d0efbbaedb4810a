import { decodeRecords } from './decode.ts';
import { encodeRecords } from './encode.ts';

function isPrimitive(value: unknown): boolean {
  return typeof value !== 'object' || value === null;
}

/** Makes deep copies of a value, as it is now. */
export function copier(value: unknown): () => unknown {
  if (isPrimitive(value)) return () => value;
  const prototype = Object.getPrototypeOf(value);
  if (!ArrayBuffer.isView(value) && Object.values(value as object).every(isPrimitive)) {
    if (prototype === Array.prototype) return Array.prototype.slice.bind([...(value as unknown[])]);
    const fields = { ...(value as object) };
    if (prototype === Object.prototype) return () => ({ ...fields });
  }
  const block = encodeRecords([value]);
  return () => decodeRecords(block)[0];
}
