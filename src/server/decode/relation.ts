/** Spark Connect relations as plans. Each request sends its whole plan, and sees the views of that moment. */
import { fromBinary } from '@bufbuild/protobuf';
import { cubeSets, rollupSets } from '../../api/dataframe/grouped-data.ts';
import { pivotValues } from '../../api/dataframe/rewrites/grouping.ts';
import { int, project, STAR } from '../../api/dataframe/rewrites/probe.ts';
import { inStableOrder } from '../../api/dataframe/rewrites/splits.ts';
import { mayNameViews } from '../../api/session/plan-parts.ts';
import { notImplemented, SparkError } from '../../core/errors.ts';
import { call } from '../../plan/build.ts';
import type { Expression } from '../../plan/expression.ts';
import type { Grouping, Plan } from '../../plan/plan.ts';
import * as P from '../../protocol/generated/relations_pb.ts';
import { required } from '../failures.ts';
import type { Request } from '../request.ts';
import { asOfPlan } from './as-of.ts';
import { catalogPlan } from './catalog.ts';
import { derivedPlan } from './derived.ts';
import { ExpressionDecoder, literalOf, planIdOf } from './expression.ts';
import { localArrow, read, sqlPlan, uploadedRows } from './leaves.ts';
import { mapGroups, mapPartitions } from './python.ts';

type Content = P.Relation['relType'];

const JOIN_TYPES = [undefined, 'inner', 'full', 'left', 'right', 'anti', 'semi', 'cross'] as const;
const SET_OPERATORS = [undefined, 'intersect', 'union', 'except'] as const;

function takesInput(kind: NonNullable<Content['case']>): boolean {
  return P.RelationSchema.field[kind].message?.field.input !== undefined;
}

export class RelationDecoder {
  readonly expressions: ExpressionDecoder;
  readonly #request: Request;
  readonly #subqueries = new Map<bigint | undefined, Plan>();

  constructor(request: Request) {
    this.#request = request;
    this.expressions = new ExpressionDecoder(request.session, this.#subqueries);
  }

  async plan(message: P.Relation | undefined): Promise<Plan> {
    const relation = required(message, 'input for one of its steps');
    const persisted = this.#request.session.persistedAs(relation);
    if (persisted) return persisted.plan;
    // Yielding first keeps a long chain of steps off the call stack.
    await undefined;
    const { relType, common } = relation;
    if (relType.case === 'collectMetrics') this.#request.observed.set(relType.value.name, common?.planId);
    const step = await this.#step(relType);
    const pinned = step.kind !== 'withViews' && mayNameViews(step) ? await this.#request.pinViews(step) : step;
    const planId = planIdOf(common?.planId);
    if (planId === undefined) return pinned;
    return { ...(pinned.planId === undefined ? pinned : project(pinned, [STAR])), planId };
  }

  async #step(content: Content): Promise<Plan> {
    const [request, { expressions }] = [this.#request, this];
    const { case: kind, value } = content;
    switch (kind) {
      case 'range':
        return { kind, start: value.start ?? 0n, end: value.end, step: value.step, partitions: value.numPartitions };
      case 'read':
        return read(request, value);
      case 'sql':
        return sqlPlan(request, value, expressions, new Map());
      case 'localRelation':
        return localArrow(value.data ? [value.data] : [], value.schema);
      case 'chunkedCachedLocalRelation':
        return uploadedRows(request, value);
      case 'cachedLocalRelation':
        return this.#step({
          case: 'localRelation',
          value: fromBinary(P.LocalRelationSchema, await request.session.artifacts.cached(value.hash)),
        });
      case 'cachedRemoteRelation': {
        const plan = request.session.remoteFrames.get(value.relationId);
        if (plan) return plan;
        throw new SparkError('INVALID_HANDLE.DATAFRAME_NOT_FOUND', 'The server no longer has the rows of this frame.');
      }
      case 'unresolvedTableValuedFunction':
        return {
          kind: 'tableFunction',
          call: call(value.functionName.toLowerCase(), ...expressions.all(value.arguments)),
        };
      case 'catalog':
        return catalogPlan(request, value);
      case 'withRelations':
        return this.#withRelations(value);
      case 'project':
        return project(
          value.input ? await this.plan(value.input) : { kind: 'oneRow' },
          expressions.all(value.expressions),
        );
      case 'join':
      case 'lateralJoin':
        return {
          kind: 'join',
          left: await this.plan(value.left),
          right: await this.plan(value.right),
          type: required(JOIN_TYPES[value.joinType], 'join type'),
          condition: expressions.optional(value.joinCondition),
          using: kind === 'join' && value.usingColumns.length > 0 ? value.usingColumns : undefined,
          lateral: kind === 'lateralJoin',
        };
      case 'asOfJoin':
        return asOfPlan(request, value, [await this.plan(value.left), await this.plan(value.right)], expressions);
      case 'setOp':
        return {
          kind: 'setOperation',
          operator: required(SET_OPERATORS[value.setOpType], 'set operator'),
          left: await this.plan(value.leftInput),
          right: await this.plan(value.rightInput),
          all: value.isAll ?? false,
          byName: value.byName,
          allowMissingColumns: value.allowMissingColumns,
        };
      default:
        if (!kind || !takesInput(kind)) throw notImplemented(`The relation ${kind ?? 'of this newer client'}`);
        return this.#unary(content, await this.plan((value as { input?: P.Relation }).input));
    }
  }

  async #unary(content: Content, input: Plan): Promise<Plan> {
    const { expressions } = this;
    const { session } = this.#request;
    const { case: kind, value } = content;
    switch (kind) {
      case 'filter':
        return { kind, input, condition: expressions.one(value.condition) };
      case 'aggregate':
        return this.#aggregate(value, input);
      case 'sort':
        return {
          kind,
          input,
          order: value.order.map((each) => expressions.order(each)),
          global: value.isGlobal ?? false,
        };
      case 'limit':
      case 'tail':
        return { kind, input, count: int(value.limit) };
      case 'offset':
        return { kind, input, count: int(value.offset) };
      case 'deduplicate': {
        const columns = value.allColumnsAsKeys ? undefined : value.columnNames;
        return { kind: 'distinct', input, columns, withinWatermark: value.withinWatermark };
      }
      case 'subqueryAlias':
        return { kind, input, name: value.alias };
      case 'toDf':
        return { kind: 'nameColumns', input, names: value.columnNames };
      case 'withColumns': {
        const aliases = value.aliases.map((each) => expressions.alias(each));
        const columns = aliases.map((each) => ({ name: each.names[0], value: each.metadata ? each : each.child }));
        return { kind, input, columns };
      }
      case 'withColumnsRenamed': {
        const renames = value.renames.map(({ colName, newColName }) => [colName, newColName] as const);
        return { kind: 'rename', input, renames: [...renames, ...Object.entries(value.renameColumnsMap)] };
      }
      case 'drop':
        return { kind, input, columns: [...expressions.all(value.columns), ...value.columnNames] };
      case 'sample':
        return {
          kind,
          input: value.deterministicOrder ? await inStableOrder(this.#request, input) : input,
          lower: value.lowerBound,
          upper: value.upperBound,
          withReplacement: value.withReplacement ?? false,
          seed: value.seed,
        };
      case 'repartition':
        return { kind, input, partitions: value.numPartitions, by: [], shuffle: value.shuffle ?? false };
      case 'repartitionByExpression': {
        const by = expressions.all(value.partitionExprs);
        return { kind: 'repartition', input, partitions: value.numPartitions, by, shuffle: true };
      }
      case 'hint':
        return { kind, input, name: value.name, parameters: expressions.all(value.parameters) };
      case 'unpivot':
        return {
          kind,
          input,
          ids: expressions.all(value.ids),
          groups: value.values && expressions.all(value.values.values).map((each) => ({ columns: [each] })),
          nameColumn: value.variableColumnName,
          valueColumns: [value.valueColumnName],
          includeNulls: true,
        };
      case 'collectMetrics':
        return { kind: 'observe', input, name: value.name, metrics: expressions.all(value.metrics) };
      case 'withWatermark':
        return { kind: 'watermark', input, column: value.eventTime, delay: value.delayThreshold };
      case 'mapPartitions':
        return mapPartitions(input, value.func, session);
      case 'groupMap':
        return mapGroups([{ plan: input, keys: expressions.all(value.groupingExpressions) }], value.func, session);
      case 'coGroupMap': {
        const left = { plan: input, keys: expressions.all(value.inputGroupingExpressions) };
        const right = { plan: await this.plan(value.other), keys: expressions.all(value.otherGroupingExpressions) };
        return mapGroups([left, right], value.func, session);
      }
      default:
        return derivedPlan(this.#request, content, input, expressions);
    }
  }

  /** The references are the subqueries of the root's expressions, or the frames that its SQL text names. */
  async #withRelations({ root, references }: P.WithRelations): Promise<Plan> {
    const frames = new Map<string, Plan>();
    for (const reference of references) {
      const plan = await this.plan(reference);
      this.#subqueries.set(reference.common?.planId, plan);
      if (reference.relType.case === 'subqueryAlias') frames.set(reference.relType.value.alias.toLowerCase(), plan);
    }
    if (root?.relType.case !== 'sql') return this.plan(root);
    return sqlPlan(this.#request, root.relType.value, this.expressions, frames);
  }

  async #aggregate(message: P.Aggregate, input: Plan): Promise<Plan> {
    const keys = this.expressions.all(message.groupingExpressions);
    const aggregates = this.expressions.all(message.aggregateExpressions);
    if (message.groupType !== P.Aggregate_GroupType.PIVOT) {
      return { kind: 'aggregate', input, grouping: this.#grouping(message, keys), select: [...keys, ...aggregates] };
    }
    const column = this.expressions.one(message.pivot?.col);
    const given = message.pivot!.values.map(literalOf);
    const values = given.length > 0 ? given : await pivotValues(this.#request, input, column);
    return { kind: 'pivot', input, groupBy: keys, column, values, aggregates };
  }

  #grouping({ groupType, groupingSets }: P.Aggregate, keys: Expression[]): Grouping {
    switch (groupType) {
      case P.Aggregate_GroupType.ROLLUP:
        return { kind: 'sets', keys, sets: rollupSets(keys) };
      case P.Aggregate_GroupType.CUBE:
        return { kind: 'sets', keys, sets: cubeSets(keys) };
      case P.Aggregate_GroupType.GROUPING_SETS:
        return { kind: 'sets', keys, sets: groupingSets.map(({ groupingSet }) => this.expressions.all(groupingSet)) };
      default:
        return { kind: 'keys', keys };
    }
  }
}
