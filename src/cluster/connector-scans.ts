/**
 * Spark cannot push anything into a task of ours. So the steps that follow a connector's read, up to the first join or
 * SQL text, are analyzed here, and the read is planned for what they need.
 */
import { analyze, plainValue } from '../analyzer/analyze.ts';
import type { Catalog } from '../analyzer/context.ts';
import { expressionsOf, inputsOf, type Logical, type Selection } from '../analyzer/logical.ts';
import { notImplemented, SparkError } from '../core/errors.ts';
import { StructType } from '../core/types.ts';
import type { ConnectorContext, ConnectorTable } from '../engine/connector.ts';
import { openTable, scanPlan } from '../engine/connector-run.ts';
import { FilterTranslator, pushDown } from '../engine/pushdown.ts';
import type { ScanRequest } from '../engine/source-filter.ts';
import { find, references } from '../functions/typed.ts';
import { alias, column, literal } from '../plan/build.ts';
import type { Plan, Read } from '../plan/plan.ts';

/** As on the embedded engine, a frame keeps the schema that it first found. */
const tables = new WeakMap<Read, ConnectorTable>();
/** Spark finds a cached frame by its plan, so a scan must be encoded the same way each time. */
const scans = new WeakMap<Plan, Plan>();

/** These steps read no columns but those in their expressions. */
const PLAIN_STEPS = new Set<Logical['kind']>(['scan', 'compute', 'filter', 'sort', 'limit', 'aggregate']);

function unknown(): never {
  throw notImplemented('What only the cluster knows');
}

/** The ids of the columns that a chain of steps reads, where that is plain to see. */
function columnsRead({ plan, output }: Selection): Set<number> | undefined {
  const ids = new Set(output.map(({ id }) => id));
  for (let node: Logical | undefined = plan; node; [node] = inputsOf(node)) {
    const expressions = expressionsOf(node);
    if (!PLAIN_STEPS.has(node.kind) || expressions.some((each) => find(each, ({ kind }) => kind === 'subquery')))
      return undefined;
    for (const { id } of expressions.flatMap((each) => references(each))) ids.add(id);
  }
  return ids;
}

/** Gives nothing where the steps need the cluster to be understood, or are at fault, which Spark then reports. */
async function requestOf(
  top: Plan,
  read: Read,
  table: ConnectorTable,
  { settings }: ConnectorContext,
): Promise<ScanRequest | undefined> {
  const catalog: Catalog = {
    database: 'default',
    read: (node) => (node === read ? table : unknown()),
    table: unknown,
    compute: unknown,
    temporaryView: () => undefined,
    udf: () => undefined,
    cacheKey: () => undefined,
  };
  const analyzed = await analyze(top, settings, catalog).catch(ignoreRefusal);
  if (!analyzed || analyzed.observations.length > 0) return undefined;
  const [first, second] = pushDown([analyzed.plan]);
  if (!first || second) return undefined;
  const [scan, { conditions, limit }] = first;
  if (scan.kind !== 'scan') return undefined;
  const translator = new FilterTranslator(scan, async (value) => plainValue(value) ?? unknown());
  const filters = await Promise.all(conditions.map((each) => translator.translateAll([each]).catch(ignoreRefusal)));
  const ids = columnsRead(analyzed);
  const columns = [...scan.output.keys()].filter((i) => ids?.has(scan.output[i].id) ?? true);
  // Spark counts the rows of a batch by its columns.
  return { columns: columns.length > 0 ? columns : [0], filters: filters.flatMap((each) => each ?? []), limit };
}

function ignoreRefusal(error: unknown): undefined {
  if (!(error instanceof SparkError)) throw error;
}

/** The columns that are not needed stay in the schema, as nulls. */
async function scanOf(table: ConnectorTable, request: ScanRequest, context: ConnectorContext): Promise<Plan> {
  const { fields } = table.schema;
  const schema = new StructType(request.columns.map((i) => fields[i]));
  const input = scanPlan(table.tasks, await table.splits(request, context), schema);
  if (request.columns.length === fields.length) return input;
  const select = fields.map(({ name, dataType }, i) =>
    request.columns.includes(i) ? column(name) : alias(literal(null, dataType), name),
  );
  return { kind: 'project', input, select };
}

/** What takes the place of `read` under `top`. With `top` being the read itself, that is all of it. */
export async function scanFor(top: Plan, read: Read, context: ConnectorContext): Promise<Plan> {
  if (!scans.has(top)) {
    if (!tables.has(read)) tables.set(read, await openTable(read, context));
    const table = tables.get(read)!;
    const request = top === read ? undefined : await requestOf(top, read, table, context);
    const scan = await scanOf(table, request ?? { columns: [...table.schema.fields.keys()], filters: [] }, context);
    if (!scans.has(top)) scans.set(top, scan);
  }
  return scans.get(top)!;
}
