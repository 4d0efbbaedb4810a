import { wrongArgument } from '../../api/dataframe/arguments.ts';
import type { Input } from './input.ts';
import { receiverInput } from './receiver.ts';

export interface IterableContext {
  /** The number of records that earlier runs from this checkpoint have logged. Skip as many, and none comes twice. */
  readonly received: number;
  /** Aborts when the job stops. */
  readonly signal: AbortSignal;
}

type Records<T> = AsyncIterable<T> | Iterable<T>;

export type IterableSource<T> = Records<T> | ((context: IterableContext) => Records<T> | Promise<Records<T>>);

function recordsArgument<T>(value: Records<T>): Records<T> {
  const object = Object(value);
  if (typeof value === 'object' && (Symbol.asyncIterator in object || Symbol.iterator in object)) return value;
  throw wrongArgument('NOT_ITERABLE', 'source', 'an iterable, an async iterable, or a function that gives one', value);
}

export function iterableInput<T>(source: IterableSource<T>): Input<number> {
  if (typeof source !== 'function') recordsArgument(source);
  return receiverInput('iterableStream', async ({ received, signal, push }) => {
    const records = typeof source === 'function' ? recordsArgument(await source({ received, signal })) : source;
    for await (const record of records) {
      const room = push(record);
      if (room) await room;
      if (signal.aborted) return;
    }
  });
}
