import { engines } from './api/session/engines.ts';
import { connectors } from './engine/connector.ts';
import { streamFormats } from './engine/stream-source.ts';

engines.embedded = async (settings) => (await import('./embedded/engine.ts')).createEmbeddedEngine(settings);
engines.cluster = async (settings) => (await import('./cluster/engine.ts')).connectCluster(settings);

import { arrow } from './api/session/arrow.ts';

export type { AsOfOptions } from './api/dataframe/as-of-options.ts';
export { Column } from './api/dataframe/column.ts';
export { DataFrame } from './api/dataframe/dataframe.ts';
export type { ShowOptions } from './api/dataframe/display/show.ts';
export * as functions from './api/dataframe/functions/index.ts';
export { GroupedData } from './api/dataframe/grouped-data.ts';
export { DataFrameNaFunctions } from './api/dataframe/na-functions.ts';
export { Observation } from './api/dataframe/observation.ts';
export { DataFrameStatFunctions } from './api/dataframe/stat-functions.ts';
export type { ColumnOrName, Row } from './api/dataframe/typing/columns.ts';
export type { RowOfSchema } from './api/dataframe/typing/schemas.ts';
export { Window, WindowSpec } from './api/dataframe/window.ts';
export { DataFrameWriter, type WriteOptions } from './api/dataframe/writer.ts';
export { SparkSessionBuilder } from './api/session/builder.ts';
export { DataFrameReader, type ReadOptions } from './api/session/reader.ts';
export { RuntimeConfig } from './api/session/runtime-config.ts';
export type { SchemaLike } from './api/session/schemas.ts';
export { SparkSession } from './api/session/spark-session.ts';
export { StorageLevel } from './api/session/storage-level.ts';
export { SparkError } from './core/errors.ts';
export {
  ArrayType,
  BinaryType,
  BooleanType,
  ByteType,
  CalendarIntervalType,
  type DataType,
  DateType,
  DayTimeIntervalType,
  DecimalType,
  DoubleType,
  FloatType,
  IntegerType,
  LongType,
  MapType,
  NullType,
  ShortType,
  StringType,
  StructField,
  StructType,
  TimestampNTZType,
  TimestampType,
  VariantType,
  YearMonthIntervalType,
} from './core/types.ts';
export { Decimal } from './core/values/decimal.ts';
export { CalendarInterval, DayTimeInterval, YearMonthInterval } from './core/values/intervals.ts';
export type { Value } from './core/values/value.ts';
export { Variant } from './core/values/variant.ts';

connectors.set('jdbc', async () => (await import('./connectors/sql/connector.ts')).jdbc);
for (const format of [
  'mongodb',
  'mongo',
  'com.mongodb.spark.sql',
  'com.mongodb.spark.sql.defaultsource',
  'com.mongodb.spark.sql.connector.mongotableprovider',
]) {
  connectors.set(format, async () => (await import('./connectors/mongodb/connector.ts')).mongodb);
}

arrow.codec = () => import('./protocol/arrow.ts');

import { monitors } from './api/session/monitoring.ts';

monitors.application = () => import('./ui/application.ts');
monitors.progressBar = () => import('./ui/progress-bar.ts');

export { Catalog, type CreateTableOptions } from './api/catalog/catalog.ts';
export type * from './api/catalog/entries.ts';
export { CogroupedData } from './api/rdd/grouped-functions.ts';
export type { JoinOptions } from './api/rdd/joins.ts';
export { HashPartitioner, Partitioner, RangePartitioner } from './api/rdd/partitioner.ts';
export { RDD } from './api/rdd/rdd.ts';
export { SparkConf } from './api/rdd/spark-conf.ts';
export { SparkContext } from './api/rdd/spark-context.ts';
export { StatCounter } from './api/rdd/stat-counter.ts';
export type { Pair } from './api/rdd/typing.ts';
export type { UserDefinedFunction } from './api/rdd/udf.ts';
export { type FileInfo, SessionFileSystem } from './api/session/file-system.ts';
export type { SparkListener } from './api/session/listener.ts';
export type { BatchFunction, ForeachWriter } from './api/stream/driver-sinks.ts';
export {
  type QueryStartedEvent,
  type QueryTerminatedEvent,
  type StreamingQueryListener,
  StreamingQueryManager,
} from './api/stream/manager.ts';
export { StreamingQuery } from './api/stream/query.ts';
export { DataStreamReader } from './api/stream/reader.ts';
export type { TriggerOptions } from './api/stream/trigger.ts';
export { DataStreamWriter, type StreamOptions } from './api/stream/writer.ts';
export { type PerExecutor, perExecutor } from './closure/index.ts';
export { type EngineEvent, onEngineEvent } from './core/events.ts';
export type { AsyncOptions } from './engine/job-datasets.ts';
export type { StreamingQueryProgress, StreamingQueryStatus } from './engine/stream.ts';
export { Accumulator, type AccumulatorParam } from './executor/accumulator.ts';
export { Broadcast } from './executor/broadcast.ts';
export { batches, type Partition } from './executor/partition.ts';
export { SparkFiles } from './executor/spark-files.ts';
export { TaskContext } from './executor/task-context.ts';

import { objectStores } from './engine/file-system.ts';
import { tableFormats } from './engine/table-format.ts';

tableFormats.set('delta', async () => (await import('./connectors/delta/format.ts')).delta);
for (const scheme of ['s3', 's3a'])
  objectStores.set(scheme, async (...place) => (await import('./connectors/stores/s3.ts')).openS3(...place));
for (const scheme of ['abfs', 'abfss', 'wasb', 'wasbs'])
  objectStores.set(scheme, async (...place) => (await import('./connectors/stores/azure.ts')).openAzure(...place));

connectors.set('kafka', async () => (await import('./connectors/kafka/connector.ts')).kafka);
streamFormats.set('kafka', async () => (await import('./connectors/kafka/stream.ts')).kafka);
