/** Spark's Murmur3 hash of an int, with the seed by which it partitions. */
function sparkHash(value: number): number {
  const rotate = (bits: number, by: number): number => (bits << by) | (bits >>> (32 - by));
  const mixed = Math.imul(rotate(Math.imul(value, 0xcc9e2d51), 15), 0x1b873593);
  let hash = (Math.imul(rotate(42 ^ mixed, 13), 5) + 0xe6546b64) ^ 4;
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}

/** For each of `count` partitions, an int that Spark's hash partitioning sends there. */
export function partitionTokens(count: number): number[] {
  const tokens = new Array<number>(count);
  for (let token = 0, missing = count; missing > 0; token++) {
    const partition = ((sparkHash(token) % count) + count) % count;
    if (tokens[partition] !== undefined) continue;
    tokens[partition] = token;
    missing--;
  }
  return tokens;
}
