/** What a stream cannot do, as in Spark. The stateful operators add their own. */
import { expressionsOf, inputsOf, type Join, type Logical, type SetOperation } from '../../../analyzer/logical.ts';
import { notImplemented, SparkError } from '../../../core/errors.ts';
import { find } from '../../../functions/typed.ts';
import { hasStreamInSubquery, isStreaming, unsupported } from '../stream-relation.ts';

/** A static side cannot wait for a match that may come in any later batch. */
function checkJoin({ type, left, right, lateral }: Join): void {
  if (isStreaming(left) && isStreaming(right)) return;
  const side = isStreaming(left) ? 'left' : 'right';
  const refused = side === 'left' ? ['right', 'full'] : ['left', 'full', 'semi', 'anti'];
  if (refused.includes(type))
    throw unsupported(`A ${type} join cannot have a stream on its ${side} and static rows on its other side.`);
  if (lateral && side === 'right') throw notImplemented('A stream in a lateral subquery');
}

function checkSetOperation(node: SetOperation): void {
  const streaming = inputsOf(node).map(isStreaming);
  if (node.operator === 'union' && streaming.includes(false))
    throw unsupported('A union cannot mix streams with static rows.');
  if (node.operator === 'intersect') throw unsupported('A stream cannot be intersected.');
  if (node.operator !== 'except') return;
  if (streaming.slice(1).includes(true)) throw unsupported('EXCEPT cannot have a stream on its right.');
  if (node.all) throw notImplemented('EXCEPT ALL on a stream');
}

export function checkStreamable(node: Logical): void {
  if (hasStreamInSubquery(node)) throw notImplemented('A stream in a subquery expression');
  const numbersRows = expressionsOf(node).some((value) =>
    find(value, (part) => part.kind === 'apply' && part.name === 'monotonically_increasing_id'),
  );
  if (numbersRows) throw unsupported('A stream cannot use monotonically_increasing_id.');
  if (node.kind === 'join') checkJoin(node);
  if (node.kind === 'setOperation') checkSetOperation(node);
  if (node.kind === 'offset' || node.kind === 'tail') throw unsupported(`A stream has no ${node.kind}.`);
  if (node.kind === 'foreign' && node.inputs.length > 1) throw unsupported('A stream cannot be cogrouped.');
  if (node.kind === 'tableReference' && node.table.step) throw notImplemented('A stream in a recursive table');
  if (node.kind !== 'window') return;
  const message = `A stream cannot have the window function ${node.bindings[0].value.text}. Group by window(time, …) instead.`;
  throw new SparkError('NON_TIME_WINDOW_NOT_SUPPORTED_IN_STREAMING', message);
}
