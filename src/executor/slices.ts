/** Where slice `index` of `count` things begins, when they are cut into `slices` as Spark cuts them. */
export function sliceStart(index: number, count: number, slices: number): number {
  return Number((BigInt(index) * BigInt(count)) / BigInt(slices));
}
