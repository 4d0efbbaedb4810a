/** `/api/v1`, in the shape of Spark's REST API. */
import { type ApplicationInfo, INSTANTS } from './model.ts';
import { SPARK_VERSION, type Store } from './store.ts';

/** The applications that a server shows: the one that runs, or those of a folder of event logs. */
export interface Applications {
  readonly live?: Store;
  list(): Promise<ApplicationInfo[]>;
  open(id: string): Promise<Store | undefined>;
}

export class BadRequest extends Error {}

type Route = (store: Store, id: number, query: URLSearchParams) => unknown;

function countOf(query: URLSearchParams, name: string, fallback: number): number {
  const text = query.get(name);
  if (text !== null && !/^\d+$/.test(text)) throw new BadRequest(`${name} must be a whole number.`);
  return text === null ? fallback : Number(text);
}

/** Applies `status`, `offset` and `length`. */
function selected<T extends { status: string }>(items: T[], query: URLSearchParams): T[] {
  const statuses = query.getAll('status').map((status) => status.toUpperCase());
  const offset = countOf(query, 'offset', 0);
  const matching = items.filter(({ status }) => statuses.length === 0 || statuses.includes(status));
  return matching.slice(offset, offset + countOf(query, 'length', Infinity));
}

function quantilesOf(query: URLSearchParams): number[] {
  const quantiles = (query.get('quantiles') ?? '0.05,0.25,0.5,0.75,0.95').split(',').map(Number);
  if (quantiles.every((quantile) => quantile >= 0 && quantile <= 1)) return quantiles;
  throw new BadRequest('quantiles must be numbers from 0 to 1, separated by commas.');
}

function queries(store: Store, _: number, query: URLSearchParams): unknown {
  const brief = {
    ...(query.get('details') === 'false' && { nodes: [], edges: [] }),
    ...(query.get('planDescription') === 'false' && { planDescription: '' }),
  };
  return selected(store.queries.newestFirst(), query).map((execution) => ({ ...execution, ...brief }));
}

function stages(store: Store, _: number, query: URLSearchParams): unknown {
  const jobId = countOf(query, 'jobId', -1);
  const all = store.stages.newestFirst().map(({ data }) => data);
  return selected(jobId < 0 ? all : all.filter((stage) => stage.jobId === jobId), query);
}

function streamingStatistics({ streams }: Store): unknown {
  const [stream] = streams.newestFirst();
  if (!stream) return undefined;
  const { batches, submissionTime, numTotalCompletedBatches, numProcessedRecords } = stream;
  const mean = (key: 'inputRate' | 'schedulingDelay' | 'processingTime' | 'totalDelay'): number =>
    batches.reduce((sum, batch) => sum + (batch[key] ?? 0), 0) / (batches.length || 1);
  return {
    startTime: submissionTime,
    numTotalCompletedBatches,
    numRetainedCompletedBatches: batches.length,
    numProcessedRecords,
    avgInputRate: mean('inputRate'),
    avgSchedulingDelay: mean('schedulingDelay'),
    avgProcessingTime: mean('processingTime'),
    avgTotalDelay: mean('totalDelay'),
  };
}

/** `#` stands for an id. A stage that runs again is a new stage, so each has the one attempt 0. */
const ROUTES = new Map<string, Route>([
  ['', (store) => store.info],
  ['jobs', (store, _, query) => selected(store.jobs.newestFirst(), query)],
  ['jobs/#', (store, id) => store.jobs.get(id)],
  ['stages', stages],
  ['stages/#', (store, id) => (store.stages.has(id) ? [store.stages.get(id)!.data] : undefined)],
  ['stages/#/0', (store, id) => store.stages.get(id)?.data],
  [
    'stages/#/0/taskList',
    (store, id, query) => (store.stages.has(id) ? selected(store.stages.get(id)!.tasks.list(), query) : undefined),
  ],
  ['stages/#/0/taskSummary', (store, id, query) => store.stages.get(id)?.tasks.summary(quantilesOf(query))],
  ['executors', (store) => [...store.executors.values()].filter(({ isActive }) => isActive)],
  ['allexecutors', (store) => [...store.executors.values()]],
  ['storage/rdd', (store) => [...store.storage.values()]],
  ['storage/rdd/#', (store, id) => store.storage.get(id)],
  ['environment', (store) => ({ runtime: { nodeVersion: store.start.nodeVersion }, sparkProperties: store.settings })],
  ['sql', queries],
  ['sql/#', (store, id) => store.queries.get(id)],
  ['streams', (store) => store.streams.newestFirst()],
  ['streaming/statistics', streamingStatistics],
  ['streaming/batches', (store) => store.streams.newestFirst()[0]?.batches.toReversed()],
]);

async function resource(applications: Applications, path: string, query: URLSearchParams): Promise<unknown> {
  const [root, id, ...rest] = path.split('/').filter(Boolean);
  if (root === 'version') return { spark: SPARK_VERSION };
  if (root !== 'applications') return undefined;
  if (id === undefined) return applications.list();
  const at = rest.findIndex((part) => /^-?\d+$/.test(part));
  const route = ROUTES.get((at < 0 ? rest : rest.with(at, '#')).join('/'));
  const store = route && (await applications.open(id));
  return store && route(store, Number(rest[at]), query);
}

function sparkDates(key: string, value: unknown): unknown {
  return typeof value === 'number' && INSTANTS.has(key) ? new Date(value).toISOString().replace('Z', 'GMT') : value;
}

/** The JSON at a path below `/api/v1/`, or nothing where there is no such thing. */
export async function answer(
  applications: Applications,
  path: string,
  query: URLSearchParams,
): Promise<string | undefined> {
  return JSON.stringify(await resource(applications, path, query), sparkDates);
}
