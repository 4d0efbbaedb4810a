/** Spark Connect expressions as those of the plan. */
import { named } from '../../api/dataframe/column.ts';
import { notImplemented, type Origin } from '../../core/errors.ts';
import { parseColumnName } from '../../parser/index.ts';
import { call, column, literal, sortOrder } from '../../plan/build.ts';
import type { Alias, Expression, FrameBound, Literal, SortOrder, WindowFrame } from '../../plan/expression.ts';
import type { Plan } from '../../plan/plan.ts';
import * as P from '../../protocol/generated/expressions_pb.ts';
import { decodeLiteral } from '../../protocol/literals.ts';
import type { ClientSession } from '../client-session.ts';
import { required } from '../failures.ts';
import { pythonUdf } from './python.ts';
import { typeOfMessage, typeOfText } from './types.ts';

const CAST_MODES = [undefined, 'legacy', 'ansi', 'try'] as const;
const SUBQUERY_FORMS = [undefined, 'scalar', 'exists', undefined, 'in'] as const;
/** The window functions whose last argument on Connect is IGNORE NULLS, by their number of arguments then. */
const WITH_NULLS_FLAG: ReadonlyMap<string, number> = new Map([
  ['nth_value', 3],
  ['lag', 4],
  ['lead', 4],
]);

export function literalOf(message: P.Expression_Literal | undefined): Literal {
  const { value, type } = decodeLiteral(required(message, 'value for a literal'));
  return literal(value, type);
}

export function planIdOf(id: bigint | undefined): number | undefined {
  return id === undefined ? undefined : Number(id);
}

function originOf({ common }: P.Expression): Origin | undefined {
  const origin = common?.origin?.function;
  if (origin?.case !== 'pythonOrigin') return undefined;
  const place = `== DataFrame ==\n"${origin.value.fragment}" was called from\n${origin.value.callSite.split('\n')[0]}\n`;
  return { kind: 'program', trace: {}, place };
}

function callOf(written: string, args: Expression[], distinct = false): Expression {
  const name = written.toLowerCase();
  if (name === '!=') return call('not', call('=', ...args));
  if (name === 'distributed_sequence_id') return call('monotonically_increasing_id');
  const flag = args.at(-1);
  if (WITH_NULLS_FLAG.get(name) === args.length && flag?.kind === 'literal') {
    return { kind: 'call', name, args: args.slice(0, -1), ignoreNulls: flag.value === true || undefined };
  }
  return { kind: 'call', name: name === '==' ? '=' : name, args, distinct: distinct || undefined };
}

export class ExpressionDecoder {
  readonly #session: ClientSession;
  readonly #subqueries: ReadonlyMap<bigint | undefined, Plan>;

  constructor(session: ClientSession, subqueries: ReadonlyMap<bigint | undefined, Plan>) {
    this.#session = session;
    this.#subqueries = subqueries;
  }

  one(message: P.Expression | undefined): Expression {
    const expression = this.#content(required(message, 'expression where one is needed'));
    const origin = originOf(message!);
    return origin ? { ...expression, origin } : expression;
  }

  optional(message: P.Expression | undefined): Expression | undefined {
    return message && this.one(message);
  }

  all(messages: readonly P.Expression[]): Expression[] {
    return messages.map((message) => this.one(message));
  }

  order({ child, direction, nullOrdering }: P.Expression_SortOrder): SortOrder {
    const descending = direction === P.Expression_SortOrder_SortDirection.DESCENDING;
    const { SORT_NULLS_UNSPECIFIED, SORT_NULLS_FIRST } = P.Expression_SortOrder_NullOrdering;
    const nullsFirst = nullOrdering === SORT_NULLS_UNSPECIFIED ? undefined : nullOrdering === SORT_NULLS_FIRST;
    const key = this.one(child);
    return sortOrder(key.kind === 'sortOrder' ? key.child : key, descending, nullsFirst);
  }

  alias({ expr, name: names, metadata }: P.Expression_Alias): Alias {
    const child = this.one(expr);
    const inner = child.kind === 'alias' ? child : undefined;
    required(names[0], 'name for an alias');
    return {
      kind: 'alias',
      child: inner?.child ?? child,
      names,
      metadata: metadata ? JSON.parse(metadata) : inner?.metadata,
    };
  }

  #content({ exprType: { case: kind, value } }: P.Expression): Expression {
    switch (kind) {
      case 'literal':
        return literalOf(value);
      case 'unresolvedAttribute':
        if (value.isMetadataColumn) throw notImplemented('A metadata column');
        return { kind: 'column', parts: parseColumnName(value.unparsedIdentifier), planId: planIdOf(value.planId) };
      case 'unresolvedStar':
        return named(value.unparsedTarget ?? '*', planIdOf(value.planId));
      case 'unresolvedRegex': {
        const pattern = /^`(.+)`$/s.exec(value.colName)?.[1];
        return pattern ? { kind: 'regexColumns', pattern } : named(value.colName, planIdOf(value.planId));
      }
      case 'unresolvedFunction':
        return callOf(value.functionName, this.all(value.arguments), value.isDistinct);
      case 'callFunction':
        return callOf(value.functionName, this.all(value.arguments));
      case 'expressionString':
        return { kind: 'sqlExpression', text: value.expression };
      case 'alias':
        return this.alias(value);
      case 'cast': {
        const { castToType: to } = value;
        const type = to.case === 'typeStr' ? typeOfText(to.value) : typeOfMessage(to.value);
        return { kind: 'cast', child: this.one(value.expr), type, mode: CAST_MODES[value.evalMode] };
      }
      case 'sortOrder':
        return this.order(value);
      case 'lambdaFunction': {
        const parameters = value.arguments.map(({ nameParts }) => nameParts[0]);
        return { kind: 'lambda', parameters, body: this.one(value.function) };
      }
      case 'unresolvedNamedLambdaVariable':
        return column(...value.nameParts);
      case 'window': {
        const orderBy = value.orderSpec.map((order) => this.order(order));
        const frame = value.frameSpec && this.#frame(value.frameSpec);
        const spec = { partitionBy: this.all(value.partitionSpec), orderBy, frame };
        return { kind: 'over', child: this.one(value.windowFunction), spec };
      }
      case 'unresolvedExtractValue':
        return { kind: 'extract', child: this.one(value.child), key: this.one(value.extraction) };
      case 'updateFields': {
        const [child, path] = [this.one(value.structExpression), parseColumnName(value.fieldName)];
        return { kind: 'updateField', child, path, value: this.optional(value.valueExpression) };
      }
      case 'namedArgumentExpression':
        return { kind: 'namedArgument', name: value.key, value: this.one(value.value) };
      case 'commonInlineUserDefinedFunction':
        return { kind: 'udf', udf: pythonUdf(value, this.#session), args: this.all(value.arguments) };
      case 'subqueryExpression': {
        const form = SUBQUERY_FORMS[value.subqueryType];
        if (!form) throw notImplemented('A table as the argument of a function');
        const plan = required(this.#subqueries.get(value.planId), 'plan for a subquery');
        const values = this.all(value.inSubqueryValues);
        return { kind: 'subquery', form, plan, values: form === 'in' ? values : undefined };
      }
      default:
        throw notImplemented(`The expression ${kind ?? 'of this newer client'}`);
    }
  }

  #frame({ frameType, lower, upper }: P.Expression_Window_WindowFrame): WindowFrame {
    return {
      unit: frameType === P.Expression_Window_WindowFrame_FrameType.RANGE ? 'range' : 'rows',
      lower: this.#bound(lower, 'unboundedPreceding'),
      upper: this.#bound(upper, 'unboundedFollowing'),
    };
  }

  #bound(
    message: P.Expression_Window_WindowFrame_FrameBoundary | undefined,
    unbounded: 'unboundedPreceding' | 'unboundedFollowing',
  ): FrameBound {
    const { boundary } = required(message, 'bound for a window frame');
    if (boundary.case !== 'value') return { kind: boundary.case === 'currentRow' ? 'currentRow' : unbounded };
    const offset = this.one(boundary.value);
    if (offset.kind === 'call' && offset.name === 'negative') return { kind: 'preceding', offset: offset.args[0] };
    if (offset.kind !== 'literal' || !((offset.value as number) < 0)) return { kind: 'following', offset };
    return { kind: 'preceding', offset: literal(-(offset.value as number), offset.type) };
  }
}
