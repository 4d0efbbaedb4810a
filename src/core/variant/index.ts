export { variantOfDatum, variantOfJson } from './encode.ts';
export { formatVariant } from './print.ts';
