/** `F.*`. Most of it is generated at build time from the entries in src/functions, by scripts/functions. */
export * from './columns.ts';
export * from './generated/builtins.ts';
export * from './pyspark-forms.ts';
export { udf } from '../../rdd/udf.ts';
