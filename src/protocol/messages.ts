/** Short ways to write Spark Connect messages. */
import { create, type MessageInitShape } from '@bufbuild/protobuf';
import { quoteIfNeeded, quoteName } from '../core/types.ts';
import { type Expression, ExpressionSchema } from './generated/expressions_pb.ts';
import { type Relation, RelationSchema } from './generated/relations_pb.ts';

export type { Expression as ExpressionMessage, Relation };

export type RelationContent = NonNullable<MessageInitShape<typeof RelationSchema>['relType']>;
export type ExpressionContent = NonNullable<MessageInitShape<typeof ExpressionSchema>['exprType']>;

export function relation(relType: RelationContent, planId?: number): Relation {
  return create(RelationSchema, { relType, common: planId === undefined ? undefined : { planId: BigInt(planId) } });
}

export function expressionMessage(exprType: ExpressionContent): Expression {
  return create(ExpressionSchema, { exprType });
}

export function sqlMessage(expression: string): Expression {
  return expressionMessage({ case: 'expressionString', value: { expression } });
}

/** A column's path as Spark's attribute parser reads it. */
export function columnPath(parts: readonly string[]): string {
  return parts.map(quoteIfNeeded).join('.');
}

/** A table's name as Spark's SQL parser reads it, where a bare word might be a keyword. */
export function tablePath(parts: readonly string[]): string {
  return parts.map(quoteName).join('.');
}

/** A projection of SQL expressions that we wrote ourselves. */
export function selected(input: Relation, expressions: readonly string[]): Relation {
  return relation({ case: 'project', value: { input, expressions: expressions.map(sqlMessage) } });
}
