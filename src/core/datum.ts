/**
 * A value inside the engine: exact, plain data whose meaning comes from its `DataType`.
 *
 * | Type | Datum |
 * | --- | --- |
 * | tinyint, smallint, int, float, double | `number` |
 * | bigint | `bigint` |
 * | decimal | `bigint`, unscaled |
 * | date | `number`, days since 1970-01-01 |
 * | timestamp, timestamp_ntz | `bigint`, microseconds since 1970-01-01 (UTC, or on the wall clock) |
 * | year-month interval | `number`, months |
 * | day-time interval | `bigint`, microseconds |
 * | calendar interval | `[months: number, days: number, microseconds: bigint]` |
 * | variant | `[value: Uint8Array, metadata: Uint8Array]`, in the Parquet variant encoding |
 * | array | its elements |
 * | struct | its fields, by position |
 * | map | its `[key, value]` entries |
 */
export type Datum = null | boolean | number | bigint | string | Uint8Array | readonly Datum[];
