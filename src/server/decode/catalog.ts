/** `spark.catalog` for a client, which reads each answer from the columns of a small table by their position. */
import type { Catalog } from '../../api/catalog/catalog.ts';
import type { Datum } from '../../core/datum.ts';
import { notImplemented } from '../../core/errors.ts';
import { StructType } from '../../core/types.ts';
import { parseSchema, parseTableName } from '../../parser/index.ts';
import type { Plan } from '../../plan/plan.ts';
import type { Catalog as CatalogMessage } from '../../protocol/generated/catalog_pb.ts';
import type { Request } from '../request.ts';
import { localRows } from './leaves.ts';
import { structOf, typeOfMessage } from './types.ts';

const CATALOGS = 'name string, description string';
const DATABASES = 'name string, catalog string, description string, locationUri string';
const PLACED = 'name string, catalog string, namespace array<string>, description string';
const TABLES = `${PLACED}, tableType string, isTemporary boolean`;
const FUNCTIONS = `${PLACED}, className string, isTemporary boolean`;
const COLUMNS = `name string, description string, dataType string, nullable boolean, isPartition boolean,
  isBucket boolean, isCluster boolean`;

function table(ddl: string, entries: readonly object[], defaults: object = {}): Plan {
  const schema = parseSchema(ddl);
  const cells = (entry: Record<string, Datum>): Datum[] => schema.fieldNames().map((name) => entry[name] ?? null);
  return localRows(
    schema,
    entries.map((entry) => cells({ ...defaults, ...entry })),
  );
}

function qualified(name: string, dbName: string | undefined): string {
  return dbName === undefined ? name : `${dbName}.${name}`;
}

type Call = CatalogMessage['catType'];

/** The calls that answer with one value, or with none. */
function simpleAnswer(catalog: Catalog, { case: kind, value }: Call): Promise<unknown> {
  switch (kind) {
    case 'currentDatabase':
    case 'currentCatalog':
    case 'clearCache':
      return catalog[kind]();
    case 'setCurrentDatabase':
    case 'databaseExists':
      return catalog[kind](value.dbName);
    case 'setCurrentCatalog':
      return catalog[kind](value.catalogName);
    case 'tableExists':
      return catalog[kind](value.tableName, value.dbName);
    case 'functionExists':
      return catalog[kind](qualified(value.functionName, value.dbName));
    case 'dropTempView':
    case 'dropGlobalTempView':
      return catalog[kind](value.viewName);
    case 'recoverPartitions':
    case 'isCached':
    case 'cacheTable':
    case 'uncacheTable':
    case 'refreshTable':
      return catalog[kind](value.tableName);
    case 'refreshByPath':
      return catalog[kind](value.path);
    default:
      throw notImplemented('This call of the catalog');
  }
}

export async function catalogPlan({ session }: Request, { catType: call }: CatalogMessage): Promise<Plan> {
  const { catalog } = session.spark;
  const { case: kind, value } = call;
  switch (kind) {
    case 'listCatalogs':
      return table(CATALOGS, await catalog.listCatalogs(value.pattern));
    case 'listDatabases':
      return table(DATABASES, await catalog.listDatabases(value.pattern));
    case 'getDatabase':
      return table(DATABASES, [await catalog.getDatabase(value.dbName)]);
    case 'listTables':
      return table(TABLES, await catalog.listTables(value.dbName, value.pattern));
    case 'getTable':
      return table(TABLES, [await catalog.getTable(qualified(value.tableName, value.dbName))]);
    case 'listFunctions':
      return table(FUNCTIONS, await catalog.listFunctions(value.dbName, value.pattern), { isTemporary: true });
    case 'getFunction':
      return table(FUNCTIONS, [await catalog.getFunction(value.functionName)], { isTemporary: true });
    case 'listColumns':
      return table(COLUMNS, await catalog.listColumns(value.tableName, value.dbName), {
        isBucket: false,
        isCluster: false,
      });
    case 'createTable':
    case 'createExternalTable':
      await catalog.createTable(value.tableName, {
        ...value,
        schema: value.schema && structOf(typeOfMessage(value.schema)),
      });
      return { kind: 'table', name: parseTableName(value.tableName) };
    default: {
      if (kind === 'clearCache') session.persisted.clear();
      const answer = await simpleAnswer(catalog, call);
      return answer === undefined
        ? localRows(new StructType(), [])
        : table(`value ${typeof answer}`, [{ value: answer }]);
    }
  }
}
