/** `spark.conf` for a client. */
import { SparkError } from '../core/errors.ts';
import { isSecret } from '../core/settings.ts';
import type { ConfigRequest } from '../protocol/generated/base_pb.ts';
import type { ClientSession } from './client-session.ts';
import { required } from './failures.ts';

/** The settings that clients read for their own use, and that the engine knows nothing of. */
const CLIENT_DEFAULTS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    'spark.connect.session.planCompression.defaultAlgorithm': 'NONE',
    'spark.connect.session.planCompression.threshold': '-1',
    'spark.sql.adaptive.enabled': 'true',
    'spark.sql.autoBroadcastJoinThreshold': '10485760b',
    'spark.sql.connect.serverStacktrace.enabled': 'false',
    'spark.sql.execution.arrow.pyspark.enabled': 'false',
    'spark.sql.execution.arrow.pyspark.selfDestruct.enabled': 'false',
    'spark.sql.execution.arrow.useLargeVarTypes': 'false',
    'spark.sql.execution.pandas.convertToArrowArraySafely': 'true',
    'spark.sql.execution.pandas.inferPandasDictAsMap': 'false',
    'spark.sql.execution.pandas.structHandlingMode': 'legacy',
    'spark.sql.execution.pyspark.binaryAsBytes': 'true',
    'spark.sql.execution.pythonUDF.arrow.enabled': 'false',
    'spark.sql.execution.pythonUDTF.arrow.enabled': 'false',
    'spark.sql.pyspark.inferNestedDictAsStruct.enabled': 'false',
    'spark.sql.pyspark.jvmStacktrace.enabled': 'false',
    'spark.sql.pyspark.legacy.inferArrayTypeFromFirstElement.enabled': 'false',
    'spark.sql.pyspark.legacy.inferMapTypeFromFirstPair.enabled': 'false',
    'spark.sql.repl.eagerEval.enabled': 'false',
    'spark.sql.repl.eagerEval.maxNumRows': '20',
    'spark.sql.repl.eagerEval.truncate': '20',
    'spark.sql.session.localRelationBatchOfChunksSizeBytes': String(1 << 28),
    'spark.sql.session.localRelationCacheThreshold': String(1 << 20),
    'spark.sql.session.localRelationChunkSizeBytes': String(1 << 24),
    'spark.sql.session.localRelationChunkSizeRows': String(1 << 17),
    'spark.sql.session.localRelationSizeLimit': String(3 * 2 ** 30),
    'spark.sql.sources.default': 'parquet',
    'spark.sql.timestampType': 'TIMESTAMP_LTZ',
  }),
);

interface Pair {
  readonly key: string;
  readonly value?: string;
}

export async function configure({ spark }: ClientSession, { operation }: ConfigRequest): Promise<Pair[]> {
  const { settings } = spark.runtime.engine;
  const pair = (key: string, value = settings.get(key) ?? CLIENT_DEFAULTS.get(key)): Pair => ({ key, value });
  const request = required(operation, 'operation').opType;
  switch (request.case) {
    case 'set':
      for (const { key, value } of request.value.pairs) await spark.conf.set(key, required(value, `value for ${key}`));
      return [];
    case 'unset':
      for (const key of request.value.keys) await spark.conf.unset(key);
      return [];
    case 'get':
      return request.value.keys.map((key) => {
        if (pair(key).value !== undefined) return pair(key);
        throw new SparkError('SQL_CONF_NOT_FOUND', `The setting "${key}" is not set and has no default.`);
      });
    case 'getOption':
      return request.value.keys.map((key) => pair(key));
    case 'getWithDefault':
      return request.value.pairs.map(({ key, value }) => ({
        key,
        value: settings.has(key) ? settings.get(key) : value,
      }));
    case 'getAll': {
      const { prefix = '' } = request.value;
      return settings
        .entries()
        .filter(([key]) => key.startsWith(prefix))
        .map(([key, value]) => pair(key.slice(prefix.length), isSecret(key) ? '*********(redacted)' : value));
    }
    case 'isModifiable':
      return request.value.keys.map((key) => {
        const isKnown = key.startsWith('spark.sql.') && pair(key).value !== undefined;
        return pair(key, String(isKnown && key !== 'spark.sql.warehouse.dir'));
      });
    case undefined:
      return required<never>(undefined, 'operation');
  }
}
