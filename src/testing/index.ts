/** `faisca/testing`: assertions for any test runner. They throw a SparkError that shows the difference. */
export { ManualClock } from '../streaming/clock.ts';
export { assertDataFrameEqual, type FrameComparison } from './frame-equality.ts';
export { assertSchemaEqual, type SchemaComparison } from './schema-equality.ts';
