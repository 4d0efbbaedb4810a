/** The relational steps of a plan as Spark Connect messages. */
import { notImplemented } from '../core/errors.ts';
import { alias } from '../plan/build.ts';
import type { Expression } from '../plan/expression.ts';
import type { Aggregate, Join, Pivot, Plan, Repartition, SetOperation, Unpivot } from '../plan/plan.ts';
import type { ExpressionEncoder } from './encode-expression.ts';
import {
  Aggregate_GroupType as GroupType,
  Join_JoinType as JoinType,
  SetOperation_SetOpType as SetOpType,
} from './generated/relations_pb.ts';
import { encodeLiteral } from './literals.ts';
import { type Relation, type RelationContent, relation } from './messages.ts';

/** The steps that depend on the session, which the plan encoder deals with itself. */
export type SessionStep = Extract<
  Plan,
  { kind: 'table' | 'sql' | 'withViews' | 'local' | 'read' | 'mapBatches' | 'external' }
>;
type RelationalStep = Exclude<Plan, SessionStep>;

export interface StepContext {
  readonly expressions: ExpressionEncoder;
  relation(plan: Plan): Promise<Relation>;
}

const JOIN_TYPES = {
  inner: JoinType.INNER,
  cross: JoinType.CROSS,
  left: JoinType.LEFT_OUTER,
  right: JoinType.RIGHT_OUTER,
  full: JoinType.FULL_OUTER,
  semi: JoinType.LEFT_SEMI,
  anti: JoinType.LEFT_ANTI,
} as const;
const SET_OPERATORS = { union: SetOpType.UNION, intersect: SetOpType.INTERSECT, except: SetOpType.EXCEPT } as const;

/** Only the parser makes these forms, and a cluster gets SQL as text. */
function sqlOnly(what: string, { origin }: Plan): never {
  throw notImplemented(`${what} outside SQL text on a cluster`, origin);
}

async function join(node: Join, context: StepContext): Promise<RelationContent> {
  const [left, right] = [await context.relation(node.left), await context.relation(node.right)];
  const joinCondition = await context.expressions.optional(node.condition);
  const value = { left, right, joinCondition, joinType: JOIN_TYPES[node.type] };
  if (node.using === 'natural') sqlOnly('A natural join', node);
  if (node.lateral) return { case: 'lateralJoin', value };
  return { case: 'join', value: { ...value, usingColumns: [...(node.using ?? [])] } };
}

async function setOperation(node: SetOperation, context: StepContext): Promise<RelationContent> {
  const [leftInput, rightInput] = [await context.relation(node.left), await context.relation(node.right)];
  const { all: isAll, byName, allowMissingColumns } = node;
  const setOpType = SET_OPERATORS[node.operator];
  return { case: 'setOp', value: { leftInput, rightInput, setOpType, isAll, byName, allowMissingColumns } };
}

/** Spark Connect always puts the keys first. Where the plan does not, they get names by which to drop them. */
async function aggregate(node: Aggregate, input: Relation, encoder: ExpressionEncoder): Promise<RelationContent> {
  const { grouping, select } = node;
  if (grouping.kind === 'all') sqlOnly('GROUP BY ALL', node);
  const keysLead = grouping.keys.every((key, index) => select[index] === key);
  const columnNames = grouping.keys.map((_, index) => `__faisca_key_${index}`);
  const keys = keysLead ? grouping.keys : grouping.keys.map((key, index) => alias(key, columnNames[index]));
  const groupingSets = [];
  for (const set of grouping.kind === 'sets' ? grouping.sets : [])
    groupingSets.push({ groupingSet: await encoder.all(set) });
  const value = {
    input,
    groupType: grouping.kind === 'sets' ? GroupType.GROUPING_SETS : GroupType.GROUPBY,
    groupingExpressions: await encoder.all(keys),
    aggregateExpressions: await encoder.all(select.slice(keysLead ? keys.length : 0)),
    groupingSets,
  };
  if (keysLead) return { case: 'aggregate', value };
  return { case: 'drop', value: { input: relation({ case: 'aggregate', value }), columnNames } };
}

async function pivot(node: Pivot, input: Relation, encoder: ExpressionEncoder): Promise<RelationContent> {
  const values = node.values.map((value) =>
    value.kind === 'literal' ? encodeLiteral(value.value, value.type) : sqlOnly('A computed pivot value', node),
  );
  const value = {
    input,
    groupType: GroupType.PIVOT,
    groupingExpressions: await encoder.all(node.groupBy ?? sqlOnly('PIVOT', node)),
    aggregateExpressions: await encoder.all(node.aggregates),
    pivot: { col: await encoder.one(node.column), values },
  };
  return { case: 'aggregate', value };
}

async function unpivot(node: Unpivot, input: Relation, encoder: ExpressionEncoder): Promise<RelationContent> {
  if (!node.ids || node.valueColumns.length > 1 || !node.includeNulls) sqlOnly('This form of UNPIVOT', node);
  const columns = node.groups?.map(({ columns: [column], label }) => (label ? alias(column, label) : column));
  const values = columns && { values: await encoder.all(columns) };
  const names = { variableColumnName: node.nameColumn, valueColumnName: node.valueColumns[0] };
  return { case: 'unpivot', value: { input, ids: await encoder.all(node.ids), values, ...names } };
}

async function repartition(node: Repartition, input: Relation, encoder: ExpressionEncoder): Promise<RelationContent> {
  const { partitions: numPartitions, shuffle } = node;
  if (node.by.length === 0 && numPartitions) return { case: 'repartition', value: { input, numPartitions, shuffle } };
  return {
    case: 'repartitionByExpression',
    value: { input, numPartitions, partitionExprs: await encoder.all(node.by) },
  };
}

async function unary(
  node: Extract<RelationalStep, { input: Plan }>,
  input: Relation,
  encoder: ExpressionEncoder,
): Promise<RelationContent> {
  switch (node.kind) {
    case 'project':
      return { case: 'project', value: { input, expressions: await encoder.all(node.select) } };
    case 'filter':
    case 'having':
      return { case: 'filter', value: { input, condition: await encoder.one(node.condition) } };
    case 'aggregate':
      return aggregate(node, input, encoder);
    case 'sort':
      return { case: 'sort', value: { input, order: await encoder.order(node.order), isGlobal: node.global } };
    case 'limit':
    case 'tail':
    case 'offset': {
      const count = node.count.kind === 'literal' ? Number(node.count.value) : sqlOnly('A computed limit', node);
      if (node.kind === 'offset') return { case: 'offset', value: { input, offset: count } };
      return { case: node.kind, value: { input, limit: count } };
    }
    case 'distinct': {
      const keys = { columnNames: [...(node.columns ?? [])], allColumnsAsKeys: !node.columns };
      return { case: 'deduplicate', value: { input, ...keys, withinWatermark: node.withinWatermark } };
    }
    case 'subqueryAlias':
      return { case: 'subqueryAlias', value: { input, alias: node.name } };
    case 'nameColumns':
      return { case: 'toDf', value: { input, columnNames: [...node.names] } };
    case 'withColumns': {
      const values = await encoder.all(node.columns.map(({ value }) => value));
      const aliases = node.columns.map(({ name, value }, index) => {
        const metadata = value.kind === 'alias' && value.metadata ? JSON.stringify(value.metadata) : undefined;
        return { expr: values[index], name: [name], metadata };
      });
      return { case: 'withColumns', value: { input, aliases } };
    }
    case 'rename': {
      const renames = node.renames.map(([colName, newColName]) => ({ colName, newColName }));
      return { case: 'withColumnsRenamed', value: { input, renames } };
    }
    case 'drop': {
      const columnNames = node.columns.filter((column) => typeof column === 'string');
      const columns = await encoder.all(
        node.columns.filter((column): column is Expression => typeof column !== 'string'),
      );
      return { case: 'drop', value: { input, columnNames, columns } };
    }
    case 'pivot':
      return pivot(node, input, encoder);
    case 'unpivot':
      return unpivot(node, input, encoder);
    case 'sample': {
      const { lower: lowerBound, upper: upperBound, withReplacement, seed } = node;

      return { case: 'sample', value: { input, lowerBound, upperBound, withReplacement, seed } };
    }
    case 'repartition':
      return repartition(node, input, encoder);
    case 'hint':
      return { case: 'hint', value: { input, name: node.name, parameters: await encoder.all(node.parameters) } };
    case 'observe':
      return { case: 'collectMetrics', value: { input, name: node.name, metrics: await encoder.all(node.metrics) } };
    case 'watermark':
      return { case: 'withWatermark', value: { input, eventTime: node.column, delayThreshold: node.delay } };
    case 'with':
    case 'lateralView':
      return sqlOnly('WITH or LATERAL VIEW', node);
  }
}

export async function encodeStep(node: RelationalStep, context: StepContext): Promise<RelationContent> {
  switch (node.kind) {
    case 'oneRow':
      return { case: 'project', value: {} };
    case 'range':
      return {
        case: 'range',
        value: { start: node.start, end: node.end, step: node.step, numPartitions: node.partitions },
      };
    case 'tableFunction': {
      const value = { functionName: node.call.name, arguments: await context.expressions.all(node.call.args) };
      const content = { case: 'unresolvedTableValuedFunction', value } as const;
      return node.names ? { case: 'toDf', value: { input: relation(content), columnNames: [...node.names] } } : content;
    }
    case 'join':
      return join(node, context);
    case 'setOperation':
      return setOperation(node, context);
    case 'values':
    case 'deferred':
      return sqlOnly(`The step '${node.kind}'`, node);
    default:
      return unary(node, await context.relation(node.input), context.expressions);
  }
}
