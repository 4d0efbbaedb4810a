import type { FileFormat } from '../format.ts';
import { openParquet } from './read.ts';
import { encodeParquet } from './write.ts';

export const format: FileFormat = {
  fetchesItself: true,
  open: openParquet,
  encode: encodeParquet,
  supports: (type) => type.kind !== 'interval',
};
