/** A join cannot call a user's function while it matches rows, so those in its condition run below or above it. */
import { conjunctsOf, contains, references, substitute, type Typed } from '../../functions/typed.ts';
import { hoistUdfs } from '../build.ts';
import type { Frame } from '../frame.ts';
import type { Logical } from '../logical.ts';
import { visibleColumn } from '../scope.ts';

interface Pushed {
  readonly left: Logical;
  readonly right: Logical;
  readonly condition?: Typed;
  /** The part of the condition whose functions read both sides. */
  readonly above?: Typed;
}

export function pushUdfsBelow(left: Frame, right: Frame, condition: Typed): Pushed {
  const plans = [left.plan, right.plan];
  const pushed = substitute(condition, (node) => {
    if (node.kind !== 'udf') return undefined;
    const side = [left, right].findIndex((frame) => references(node).every(({ id }) => visibleColumn(frame, id)));
    if (side < 0) return undefined;
    const hoisted = hoistUdfs(plans[side], [node]);
    plans[side] = hoisted.plan;
    return hoisted.values[0];
  });
  if (!contains(pushed, 'udf')) return { left: plans[0], right: plans[1], condition: pushed };
  const inline = conjunctsOf(pushed).filter((part) => !contains(part, 'udf'));
  const both = (a: Typed, b: Typed): Typed => ({ ...pushed, args: [a, b] });
  return {
    left: plans[0],
    right: plans[1],
    condition: inline.length > 0 ? inline.reduce(both) : undefined,
    above: pushed,
  };
}
