export { SparkError } from './core/errors.ts';
