/** Expressions as Spark Connect messages. */
import { create } from '@bufbuild/protobuf';
import { notImplemented, type Origin } from '../core/errors.ts';
import { DAY_TIME, YEAR_MONTH } from '../core/types.ts';
import type { Call, Expression, FrameBound, Literal, Over, SortOrder, Subquery, UdfCall } from '../plan/expression.ts';
import type { Plan } from '../plan/plan.ts';
import { encodeType } from './data-types.ts';
import {
  Expression_Cast_EvalMode as EvalMode,
  ExpressionCommonSchema,
  Expression_Window_WindowFrame_FrameType as FrameType,
  Expression_SortOrder_NullOrdering as NullOrdering,
  Expression_SortOrder_SortDirection as SortDirection,
  type Expression_SortOrder as SortOrderMessage,
  Expression_SortOrderSchema as SortOrderSchema,
  SubqueryExpression_SubqueryType as SubqueryType,
} from './generated/expressions_pb.ts';
import { encodeLiteral } from './literals.ts';
import { columnPath, type ExpressionContent, type ExpressionMessage, expressionMessage } from './messages.ts';

/** What the expressions of one step need from the plan around them. */
export interface ExpressionScope {
  /** The id under which the step refers to a subquery's plan. */
  subqueryId(plan: Plan): Promise<number>;
  sqlExpression(text: string): string;
  udfCall(call: UdfCall, args: ExpressionMessage[]): Promise<ExpressionMessage>;
  /** A label that Spark quotes in its errors, and by which the origin is found again. */
  label(origin: Origin | undefined): string | undefined;
}

const EVAL_MODES = { try: EvalMode.TRY, ansi: EvalMode.ANSI, legacy: EvalMode.LEGACY } as const;
const SUBQUERY_TYPES = { scalar: SubqueryType.SCALAR, exists: SubqueryType.EXISTS, in: SubqueryType.IN } as const;
const MAY_FAIL = new Set<Expression['kind']>(['column', 'call', 'cast', 'extract']);

const optionalId = (id: number | undefined): bigint | undefined => (id === undefined ? undefined : BigInt(id));

function literalContent({ value, type }: Literal): ExpressionContent {
  const literal: ExpressionContent = { case: 'literal', value: encodeLiteral(value, type) };
  // An interval literal has no room for its fields.
  const widest = type.kind === 'yearMonth' ? YEAR_MONTH : type.kind === 'dayTime' ? DAY_TIME : type;
  if (widest.simpleString() === type.simpleString()) return literal;
  return {
    case: 'cast',
    value: { expr: expressionMessage(literal), castToType: { case: 'type', value: encodeType(type) } },
  };
}

export class ExpressionEncoder {
  readonly #scope: ExpressionScope;
  readonly #lambdaParameters: ReadonlySet<string>;

  constructor(scope: ExpressionScope, lambdaParameters: ReadonlySet<string> = new Set()) {
    this.#scope = scope;
    this.#lambdaParameters = lambdaParameters;
  }

  async one(expression: Expression): Promise<ExpressionMessage> {
    // Yielding first keeps a deep expression off the call stack.
    await undefined;
    if (expression.kind === 'udf') return this.#scope.udfCall(expression, await this.all(expression.args));
    const message = expressionMessage(await this.#content(expression));
    const callSite = MAY_FAIL.has(expression.kind) && this.#scope.label(expression.origin);
    if (!callSite) return message;
    const fragment = expression.kind === 'call' ? expression.name : expression.kind;
    const origin = { function: { case: 'pythonOrigin', value: { fragment, callSite } } } as const;
    return { ...message, common: create(ExpressionCommonSchema, { origin }) };
  }

  async optional(expression: Expression | undefined): Promise<ExpressionMessage | undefined> {
    return expression && this.one(expression);
  }

  async all(expressions: readonly Expression[]): Promise<ExpressionMessage[]> {
    const messages = [];
    for (const expression of expressions) messages.push(await this.one(expression));
    return messages;
  }

  async order(orders: readonly SortOrder[]): Promise<SortOrderMessage[]> {
    const children = await this.all(orders.map(({ child }) => child));
    return orders.map(({ descending, nullsFirst }, index) =>
      create(SortOrderSchema, {
        child: children[index],
        direction: descending ? SortDirection.DESCENDING : SortDirection.ASCENDING,
        nullOrdering: nullsFirst ? NullOrdering.SORT_NULLS_FIRST : NullOrdering.SORT_NULLS_LAST,
      }),
    );
  }

  async #content(node: Exclude<Expression, UdfCall>): Promise<ExpressionContent> {
    switch (node.kind) {
      case 'literal':
        return literalContent(node);
      case 'column':
        if (this.#lambdaParameters.has(node.parts[0])) {
          return { case: 'unresolvedNamedLambdaVariable', value: { nameParts: [...node.parts] } };
        }
        return {
          case: 'unresolvedAttribute',
          value: { unparsedIdentifier: columnPath(node.parts), planId: optionalId(node.planId) },
        };
      case 'star': {
        const unparsedTarget = node.target && `${columnPath(node.target)}.*`;
        if (!node.except) return { case: 'unresolvedStar', value: { unparsedTarget, planId: optionalId(node.planId) } };
        const expression = `${unparsedTarget ?? '*'} EXCEPT (${node.except.map(columnPath).join(', ')})`;
        return { case: 'expressionString', value: { expression } };
      }
      case 'regexColumns':
        return { case: 'unresolvedRegex', value: { colName: `\`${node.pattern}\`` } };
      case 'call':
        return this.#call(node);
      case 'namedArgument':
        return { case: 'namedArgumentExpression', value: { key: node.name, value: await this.one(node.value) } };
      case 'cast': {
        const castToType = { case: 'type', value: encodeType(node.type) } as const;
        const evalMode = node.mode && EVAL_MODES[node.mode];
        return { case: 'cast', value: { expr: await this.one(node.child), castToType, evalMode } };
      }
      case 'alias': {
        const metadata = node.metadata && JSON.stringify(node.metadata);
        return { case: 'alias', value: { expr: await this.one(node.child), name: [...node.names], metadata } };
      }
      case 'extract': {
        const [child, extraction] = await this.all([node.child, node.key]);
        return { case: 'unresolvedExtractValue', value: { child, extraction } };
      }
      case 'updateField': {
        const [structExpression, valueExpression] = [await this.one(node.child), await this.optional(node.value)];
        return { case: 'updateFields', value: { structExpression, fieldName: columnPath(node.path), valueExpression } };
      }
      case 'sortOrder':
        return { case: 'sortOrder', value: (await this.order([node]))[0] };
      case 'over':
        return this.#window(node);
      case 'lambda': {
        const inner = new ExpressionEncoder(this.#scope, new Set([...this.#lambdaParameters, ...node.parameters]));
        const parameters = node.parameters.map((name) => ({ nameParts: [name] }));
        return { case: 'lambdaFunction', value: { function: await inner.one(node.body), arguments: parameters } };
      }
      case 'subquery':
        return this.#subquery(node);
      case 'sqlExpression':
        return { case: 'expressionString', value: { expression: this.#scope.sqlExpression(node.text) } };
      case 'datetimeLiteral':
        throw notImplemented('A typed literal outside SQL text on a cluster', node.origin);
    }
  }

  async #call({ name, args, distinct, filter, ignoreNulls, withinGroup, origin }: Call): Promise<ExpressionContent> {
    if (filter || ignoreNulls !== undefined || withinGroup) {
      throw notImplemented('FILTER, IGNORE NULLS or WITHIN GROUP outside SQL text on a cluster', origin);
    }
    return {
      case: 'unresolvedFunction',
      value: { functionName: name, arguments: await this.all(args), isDistinct: distinct },
    };
  }

  async #boundary(bound: FrameBound) {
    if (bound.kind === 'currentRow') return { boundary: { case: 'currentRow', value: true } } as const;
    if (!('offset' in bound)) return { boundary: { case: 'unbounded', value: true } } as const;
    const { offset } = bound;
    const isNumber =
      offset.kind === 'literal' && (typeof offset.value === 'number' || typeof offset.value === 'bigint');
    const before: Expression = isNumber
      ? { ...offset, value: -(offset.value as number) }
      : { kind: 'call', name: 'negative', args: [offset] };
    return {
      boundary: { case: 'value', value: await this.one(bound.kind === 'preceding' ? before : offset) },
    } as const;
  }

  async #window({ child, spec: { partitionBy, orderBy, frame } }: Over): Promise<ExpressionContent> {
    const frameSpec = frame && {
      frameType: frame.unit === 'rows' ? FrameType.ROW : FrameType.RANGE,
      lower: await this.#boundary(frame.lower),
      upper: await this.#boundary(frame.upper),
    };
    const [windowFunction, ...partitionSpec] = await this.all([child, ...partitionBy]);
    return {
      case: 'window',
      value: { windowFunction, partitionSpec, orderSpec: await this.order(orderBy), frameSpec },
    };
  }

  async #subquery({ form, plan, values = [] }: Subquery): Promise<ExpressionContent> {
    const planId = BigInt(await this.#scope.subqueryId(plan));
    const inSubqueryValues = await this.all(values);
    return { case: 'subqueryExpression', value: { planId, subqueryType: SUBQUERY_TYPES[form], inSubqueryValues } };
  }
}
