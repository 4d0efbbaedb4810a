/** Plans as Spark Connect relations. */
import type { Origin } from '../core/errors.ts';
import type { Expression, UdfCall } from '../plan/expression.ts';
import type { External, Local, MapBatches, Plan, Read, Sql } from '../plan/plan.ts';
import { ExpressionEncoder } from './encode-expression.ts';
import { encodeStep } from './encode-step.ts';
import { type ExpressionMessage, type Relation, type RelationContent, relation, tablePath } from './messages.ts';

/** The temp views that a part of a plan is pinned to. */
export type PinnedViews = ReadonlyMap<string, Plan>;

/** What only the session knows: its views, its uploads, and how foreign code runs. */
export interface EncodingSession {
  /** The plan that is encoded in the place of this one, which is mostly itself. */
  substitute(plan: Plan): Promise<Plan>;
  tableName(name: readonly string[], views: PinnedViews): readonly string[];
  queryText(text: string, views: PinnedViews): string;
  expressionText(text: string, views: PinnedViews): string;
  local(node: Local): Promise<RelationContent>;
  read(node: Read): Promise<RelationContent>;
  /** Gives a plan or a relation to put in the node's place. */
  foreign(node: MapBatches | External, encode: (plan: Plan) => Promise<Relation>): Promise<Relation>;
  udfCall(call: UdfCall, args: ExpressionMessage[]): Promise<ExpressionMessage>;
}

/** Far above the ids of frames. */
let nextSpareId = 2 ** 40;
const spareIds = new WeakMap<Plan, number>();

function idOf(plan: Plan): number {
  if (!spareIds.has(plan)) spareIds.set(plan, plan.planId ?? nextSpareId++);
  return spareIds.get(plan)!;
}

const labels = new WeakMap<Origin, string>();
const NO_VIEWS: PinnedViews = new Map();

/** Encodes the plans of one request. */
export class PlanEncoder {
  /** By the label that Spark's errors quote. */
  readonly origins = new Map<string, Origin>();
  readonly #session: EncodingSession;
  readonly #encoded = new Map<PinnedViews, Map<Plan, Relation>>();

  constructor(session: EncodingSession) {
    this.#session = session;
  }

  async encode(plan: Plan, views = NO_VIEWS, outerOrigin?: Origin): Promise<Relation> {
    // Yielding first keeps a long chain of steps off the call stack.
    await undefined;
    const known = this.#encoded.get(views) ?? new Map<Plan, Relation>();
    this.#encoded.set(views, known);
    if (!known.has(plan))
      known.set(plan, await this.#step(await this.#session.substitute(plan), views, plan.origin ?? outerOrigin));
    return known.get(plan)!;
  }

  async #step(plan: Plan, views: PinnedViews, origin: Origin | undefined): Promise<Relation> {
    const references: Relation[] = [];
    // A frame below has pinned its own views.
    const child = (input: Plan): Promise<Relation> =>
      this.encode(input, input.planId === undefined ? views : NO_VIEWS, origin);
    const expressions = new ExpressionEncoder({
      subqueryId: async (subquery) => {
        references.push(relation((await child(subquery)).relType, idOf(subquery)));
        return idOf(subquery);
      },
      sqlExpression: (text) => this.#session.expressionText(text, views),
      udfCall: (call, args) => this.#session.udfCall(call, args),
      label: (own) => this.#label(own ?? origin),
    });
    const content = await this.#content(plan, views, origin, expressions, child);
    const planId = plan.kind === 'observe' ? idOf(plan) : plan.planId;
    if (references.length === 0) return relation(content, planId);
    return relation({ case: 'withRelations', value: { root: relation(content), references } }, planId);
  }

  async #content(
    plan: Plan,
    views: PinnedViews,
    origin: Origin | undefined,
    expressions: ExpressionEncoder,
    child: (input: Plan) => Promise<Relation>,
  ): Promise<RelationContent> {
    switch (plan.kind) {
      case 'withViews': {
        const input = await this.encode(plan.input, new Map([...views, ...plan.views]), origin);
        return input.common
          ? { case: 'project', value: { input, expressions: await expressions.all([{ kind: 'star' }]) } }
          : input.relType;
      }
      case 'table': {
        const unparsedIdentifier = tablePath(this.#session.tableName(plan.name, views));
        const readType = { case: 'namedTable', value: { unparsedIdentifier, options: plan.options } } as const;
        const read = { case: 'read', value: { readType, isStreaming: plan.streaming } } as const;
        if (unparsedIdentifier === tablePath(plan.name)) return read;
        return { case: 'subqueryAlias', value: { input: relation(read), alias: plan.name.at(-1) } };
      }
      case 'sql':
        return this.#sql(plan, views, expressions);
      case 'local':
        return this.#session.local(plan);
      case 'read':
        return this.#session.read(plan);
      case 'mapBatches':
      case 'external':
        return (await this.#session.foreign(plan, child)).relType;
      default:
        return encodeStep(plan, { expressions, relation: child });
    }
  }

  async #sql({ text, parameters = [] }: Sql, views: PinnedViews, encoder: ExpressionEncoder): Promise<RelationContent> {
    const query = this.#session.queryText(text, views);
    const values = await encoder.all(Object.values<Expression>(parameters));
    if (Array.isArray(parameters)) return { case: 'sql', value: { query, posArguments: values } };
    const namedArguments = Object.fromEntries(Object.keys(parameters).map((name, index) => [name, values[index]]));
    return { case: 'sql', value: { query, namedArguments } };
  }

  #label(origin: Origin | undefined): string | undefined {
    if (origin?.kind !== 'program') return undefined;
    // The label stays the same from request to request, so that Spark's plan cache still matches.
    if (!labels.has(origin)) labels.set(origin, `step ${nextSpareId++}`);
    this.origins.set(labels.get(origin)!, origin);
    return labels.get(origin);
  }
}
