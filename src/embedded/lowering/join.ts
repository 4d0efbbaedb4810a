import type { Join } from '../../analyzer/logical.ts';
import type { JoinType } from '../../plan/plan.ts';
import type { Select } from './select.ts';
import type { Writer } from './writer.ts';

const KEYWORDS: Readonly<Record<JoinType, string>> = {
  inner: 'JOIN',
  cross: 'JOIN',
  left: 'LEFT JOIN',
  right: 'RIGHT JOIN',
  full: 'FULL JOIN',
  semi: 'SEMI JOIN',
  anti: 'ANTI JOIN',
};

/** A chain of joins stays in one FROM clause wherever it can, since DuckDB reorders joins only within one. */
export function lowerJoin(node: Join, leftInput: Select, writer: Writer): Select {
  const asSide = (select: Select, keepsFilter: boolean): Select => {
    const computes = [...select.columns.keys()].some(
      (id) => select.isComputed(id) && writer.usage.isNeededAt(node, id),
    );
    const bare =
      select.from && !computes && !select.orderBy && !select.sliced && (keepsFilter || select.where.length === 0);
    return bare ? select : writer.nest(select, node);
  };
  // The columns that a lateral side reads are needed by a node below the join, and must come through as well.
  const left = node.lateral
    ? leftInput.nest((id) => writer.usage.isNeededAbove(node.left, id))
    : asSide(leftInput, node.type !== 'right' && node.type !== 'full');
  const right = node.lateral
    ? writer.within(left.columns, () => writer.nest(writer.lowerPlan(node.right), node))
    : asSide(writer.lowerPlan(node.right), false);
  const table = right.joined ? `(${right.from})` : right.from;
  const condition = node.condition && writer.condition(node.condition, left, right);
  const cross = !condition && KEYWORDS[node.type] === 'JOIN';
  left.from += ` ${cross ? 'CROSS ' : ''}${KEYWORDS[node.type]} ${node.lateral ? 'LATERAL ' : ''}${table}${cross ? '' : ` ON ${condition ?? 'true'}`}`;
  left.joined = true;
  if (node.type !== 'semi' && node.type !== 'anti')
    for (const [id, column] of right.columns) left.columns.set(id, column);
  return left;
}
