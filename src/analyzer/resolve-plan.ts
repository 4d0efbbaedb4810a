/** Resolves a plan from its leaves up. */
import { internalError, SparkError } from '../core/errors.ts';
import type { Plan } from '../plan/plan.ts';
import type { Context } from './context.ts';
import { type Frame, frameOf, layersOf, outputOf, selectionOf } from './frame.ts';
import { ONE_ROW } from './logical.ts';
import { resolveAggregate, resolveProject } from './operators/aggregate.ts';
import {
  resolveDrop,
  resolveNameColumns,
  resolveRename,
  resolveWithColumns,
  withQualifier,
} from './operators/columns.ts';
import { declareTables } from './operators/common-tables.ts';
import { resolveMapBatches } from './operators/foreign.ts';
import { resolveLateralView, resolveTableFunction } from './operators/generate.ts';
import { resolveJoin } from './operators/join.ts';
import { rangeFrame, resolveLocal, resolveRead, resolveSql, resolveTable, resolveValues } from './operators/leaves.ts';
import { resolvePivot } from './operators/pivot.ts';
import {
  resolveDistinct,
  resolveFilter,
  resolveHint,
  resolveRepartition,
  resolveSlice,
  resolveSort,
  resolveWatermark,
} from './operators/rows.ts';
import { resolveSample } from './operators/sample.ts';
import { resolveSetOperation } from './operators/set-operation.ts';
import { resolveUnpivot } from './operators/unpivot.ts';

/** How many views, subqueries and right-hand sides may lie inside each other. A chain of steps counts once. */
const MAX_PLAN_DEPTH = 300;

/** The input that a node resolves in its own context. Following it in a loop lets chains be of any length. */
function mainInput(node: Plan): Plan | undefined {
  if (node.kind === 'with' || node.kind === 'withViews') return undefined;
  if (node.kind === 'having' && node.input.kind === 'aggregate') return node.input.input;
  if ('input' in node) return node.input;
  return 'left' in node ? node.left : undefined;
}

function resolveNode(node: Plan, input: Frame, context: Context): Frame {
  switch (node.kind) {
    case 'oneRow':
      return input;
    case 'range':
      return rangeFrame(node.start, node.end, node.step);
    case 'local':
      return resolveLocal(node);
    case 'values':
      return resolveValues(node, context);
    case 'table':
      return resolveTable(node, context);
    case 'read':
    case 'external':
      return resolveRead(node, context);
    case 'sql':
      return resolveSql(node, context);
    case 'withViews':
      return resolvePlan(node.input, { ...context, views: node.views });
    case 'with':
      return resolvePlan(node.input, declareTables(node, context));
    case 'tableFunction':
      return resolveTableFunction(node, context);
    case 'mapBatches':
      return resolveMapBatches(node, context);
    case 'project':
      return resolveProject(node, input, context);
    case 'filter':
      return resolveFilter(node, input, context);
    case 'join':
      return resolveJoin(node, input, context);
    case 'aggregate':
      return resolveAggregate(node, input, context);
    case 'having':
      return node.input.kind === 'aggregate'
        ? resolveAggregate(node.input, input, context, node.condition)
        : resolveFilter(node, input, context);
    case 'sort':
      return resolveSort(node, input, context);
    case 'limit':
    case 'offset':
    case 'tail':
      return resolveSlice(node, input, context);
    case 'distinct':
      return resolveDistinct(node, input, context);
    case 'setOperation':
      return resolveSetOperation(node, input, context);
    case 'subqueryAlias':
      return withQualifier(input, [node.name]);
    case 'nameColumns':
      return resolveNameColumns(node, input);
    case 'withColumns':
      return resolveWithColumns(node, input, context);
    case 'rename':
      return resolveRename(node, input, context);
    case 'drop':
      return resolveDrop(node, input, context);
    case 'lateralView':
      return resolveLateralView(node, input, context);
    case 'pivot':
      return resolvePivot(node, input, context);
    case 'unpivot':
      return resolveUnpivot(node, input, context);
    case 'sample':
      return resolveSample(node, input, context);
    case 'repartition':
      return resolveRepartition(node, input, context);
    case 'watermark':
      return resolveWatermark(node, input, context);
    case 'hint':
      return resolveHint(node, input, context);
    case 'observe': {
      const metrics = resolveAggregate(
        { kind: 'aggregate', input: node.input, grouping: { kind: 'keys', keys: [] }, select: node.metrics },
        input,
        context,
      );
      context.findings.observations.push({ name: node.name, ...selectionOf(metrics) });
      return { ...input };
    }
    case 'deferred':
      throw internalError('A deferred step reached the analyzer.');
  }
}

function withCache(frame: Frame, key: Plan): Frame {
  const output = outputOf(frame);
  const stored = new Set(output.map(({ id }) => id));
  const reachable = [...layersOf(frame)].flatMap((layer) => [...layer.columns, ...(layer.hidden ?? [])]);
  const spare = [...new Set(reachable.map(({ attribute }) => attribute))].filter(({ id }) => !stored.has(id));
  return {
    ...frame,
    aggregation: undefined,
    grouped: undefined,
    plan: { kind: 'cached', key, input: frame.plan, output, spare },
  };
}

function resolveStep(node: Plan, input: Frame, context: Context): Frame {
  try {
    const resolved = resolveNode(
      node,
      input,
      node.origin?.kind === 'program' ? { ...context, origin: node.origin } : context,
    );
    const key = context.catalog.cacheKey(node);
    const shown = node.sealed ? { ...resolved, beneath: undefined, aggregation: undefined } : resolved;
    const frame = key ? withCache(shown, key) : shown;
    const { frames } = context.findings;
    if (node.planId !== undefined) frames.set(node.planId, [...(frames.get(node.planId) ?? []), frame]);
    return frame;
  } catch (error) {
    throw error instanceof SparkError ? error.at(node.origin) : error;
  }
}

/** The steps of a chain from its last to its first. */
export function* chainOf(plan: Plan): Generator<Plan> {
  for (let node: Plan | undefined = plan; node; node = mainInput(node)) yield node;
}

/** With `known`, the chain is resolved only from that step on. */
export function resolvePlan(
  plan: Plan,
  around: Context,
  known?: { readonly plan: Plan; readonly frame: Frame },
): Frame {
  if (around.depth >= MAX_PLAN_DEPTH) {
    throw new SparkError(
      'NESTING_TOO_DEEP',
      `Views and subqueries lie more than ${MAX_PLAN_DEPTH} levels deep. Checkpoint a step.`,
    );
  }
  const context = { ...around, depth: around.depth + 1 };
  const chain: Plan[] = [];
  for (const node of chainOf(plan)) {
    if (node === known?.plan) break;
    chain.push(node);
  }
  return chain.reduceRight((input, node) => resolveStep(node, input, context), known?.frame ?? frameOf(ONE_ROW, []));
}
