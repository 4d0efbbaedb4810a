/** Works on up to `width` items at a time, and yields the results in order. */
export async function* inParallel<T, U>(
  items: AsyncIterable<T>,
  width: number,
  work: (item: T) => Promise<U[]>,
): AsyncIterable<U> {
  const pending: Promise<U[]>[] = [];
  for await (const item of items) {
    const result = work(item);
    // The failure is reported when its turn comes, unless an earlier one is.
    result.catch(() => {});
    if (pending.push(result) > width) yield* await pending.shift()!;
  }
  for (const result of pending) yield* await result;
}
