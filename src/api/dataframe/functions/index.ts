/** `F.*`. Most of it is generated at build time from the entries in src/functions, by scripts/functions. */

export { udf } from '../../rdd/udf.ts';
export * from './columns.ts';
export * from './generated/builtins.ts';
export * from './pyspark-forms.ts';
export * from './random.ts';
