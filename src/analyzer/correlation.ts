/** The places where Spark lets a subquery read the columns of the query around it. */
import { SparkError } from '../core/errors.ts';
import { type Attribute, references } from '../functions/typed.ts';
import { expressionsOf, inputsOf, type Logical } from './logical.ts';

export function unsupportedSubquery(subClass: string, message: string): SparkError {
  return new SparkError(`UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.${subClass}`, message);
}

const HOSTS = new Set<Logical['kind']>(['filter', 'compute', 'join', 'generate', 'values', 'window']);

/** For each input, whether it may be correlated. The side of a join that can be null-extended may not. */
function correlatable(node: Logical): boolean[] {
  if (node.kind !== 'join') return inputsOf(node).map(() => node.kind !== 'foreign' && node.kind !== 'udfs');
  if (node.lateral || node.type === 'inner' || node.type === 'cross') return [true, true];
  return [node.type !== 'right' && node.type !== 'full', node.type === 'right'];
}

/** Gives each use of a candidate in the plan, and refuses those that it reads in the wrong place. */
export function checkCorrelation(plan: Logical, candidates: ReadonlyMap<number, Attribute>): Attribute[] {
  const read: Attribute[] = [];
  const pending = candidates.size > 0 ? [{ node: plan, allowed: true }] : [];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { node, allowed } = next;
    for (const { id, label } of expressionsOf(node).flatMap(references)) {
      if (!candidates.has(id)) continue;
      read.push(candidates.get(id)!);
      const problem = `A subquery cannot use the outer column \`${label}\``;
      if (!allowed)
        throw unsupportedSubquery('ACCESSING_OUTER_QUERY_COLUMN_IS_NOT_ALLOWED', `${problem} on this side of a join.`);
      if (!HOSTS.has(node.kind))
        throw unsupportedSubquery('CORRELATED_REFERENCE', `${problem} in its ${node.kind} step.`);
    }
    const open = correlatable(node);
    pending.push(
      ...inputsOf(node)
        .map((input, i) => ({ node: input, allowed: allowed && open[i] }))
        .reverse(),
    );
  }
  return read;
}
