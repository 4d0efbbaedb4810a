/** Spark's as-of join, on the rewrite behind `joinAsOf`. */
import { choiceArgument } from '../../api/dataframe/arguments.ts';
import { type AsOfSide, asOfJoin } from '../../api/dataframe/rewrites/as-of-join.ts';
import { project, STAR } from '../../api/dataframe/rewrites/probe.ts';
import { notImplemented } from '../../core/errors.ts';
import { column } from '../../plan/build.ts';
import type { Expression } from '../../plan/expression.ts';
import type { Plan } from '../../plan/plan.ts';
import type { AsOfJoin } from '../../protocol/generated/relations_pb.ts';
import type { Request } from '../request.ts';
import type { ExpressionDecoder } from './expression.ts';

/** Unlike pandas, Spark keeps every column of both sides. So the join is on copies of the keys, which are then dropped. */
export async function asOfPlan(
  probe: Request,
  message: AsOfJoin,
  inputs: readonly [Plan, Plan],
  expressions: ExpressionDecoder,
): Promise<Plan> {
  if (message.joinExpr) throw notImplemented('An as-of join on a condition (name the columns that must be equal)');
  const by = message.usingColumns.map((_, index) => `by${index}`);
  const own = [await probe.analyze(inputs[0]), await probe.analyze(inputs[1])].map((schema) => schema.fieldNames());
  const numbered = own.map((names, side) => names.map((_, index) => `side${side}_${index}`));
  const sideOf = (side: number, time: Expression): AsOfSide => {
    const input = project(inputs[side], [time, ...message.usingColumns.map((name) => column(name)), STAR]);
    return { plan: { kind: 'nameColumns', input, names: ['on', ...by, ...numbered[side]] }, on: 'on', by, suffix: '' };
  };
  const [left, right] = [message.leftAsOf, message.rightAsOf].map((time, side) => sideOf(side, expressions.one(time)));
  const joined = await asOfJoin(probe, left, right, {
    direction: choiceArgument('direction', message.direction, ['backward', 'forward', 'nearest']),
    how: choiceArgument('how', message.joinType.replace(/_?outer$/, ''), ['left', 'inner']),
    tolerance: expressions.optional(message.tolerance),
    allowExactMatches: message.allowExactMatches,
  });
  // Each side's names come back in a step that has that side's id, so that `left.a` and `right.b` are still found.
  const restore = (input: Plan, side: number): Plan => {
    const renames = numbered[side].map((name, index) => [name, own[side][index]] as const);
    return { kind: 'rename', input, renames, planId: inputs[side].planId };
  };
  return project(restore(restore({ kind: 'drop', input: joined, columns: ['on', ...by] }, 0), 1), [STAR]);
}
