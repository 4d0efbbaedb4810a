/**
 * Trees as integers, for sending binned rows down them. A leaf is `LEAF` and its number. A fork is its feature, the
 * positions of its children, and the last bin that goes left, or `BY_TABLE` followed by the side of each bin.
 */
import type { BinnedBlock } from './bins.ts';
import type { TreeNode } from './node.ts';

const LEAF = -1;
const BY_TABLE = -1;

/** Adds a tree to `code`, and gives its position. */
export function appendRoute(
  code: number[],
  node: TreeNode,
  bins: number,
  numberOf: (leaf: TreeNode) => number,
): number {
  const at = code.length;
  if (!node.fork) {
    code.push(LEAF, numberOf(node));
    return at;
  }
  const { feature, bin, categories, left, right } = node.fork;
  code.push(feature, 0, 0, categories ? BY_TABLE : bin);
  for (let category = 0; categories && category < bins; category++) code.push(Number(!categories.includes(category)));
  code[at + 1] = appendRoute(code, left, bins, numberOf);
  code[at + 2] = appendRoute(code, right, bins, numberOf);
  return at;
}

/** The number of the leaf for the row whose bins begin at `base`. */
export function followRoute(code: Int32Array, root: number, bins: BinnedBlock['bins'], base: number): number {
  let at = root;
  for (let feature = code[at]; feature !== LEAF; feature = code[at]) {
    const bin = bins[base + feature];
    const last = code[at + 3];
    at = code[at + 1 + (last === BY_TABLE ? code[at + 4 + bin] : Number(bin > last))];
  }
  return code[at + 1];
}
