/** `input_file_name()`, which is a column that every scan of files has and no frame shows. */
import { notImplemented, SparkError } from '../../core/errors.ts';
import { STRING } from '../../core/types.ts';
import { constant } from '../../functions/constant.ts';
import type { Typed } from '../../functions/typed.ts';
import { named } from '../frame.ts';
import type { Logical } from '../logical.ts';

const TEXT = 'input_file_name()';

/** Spark knows the file only in the steps that run together with the scan. */
export function inputFileName(plan: Logical, args: readonly Typed[]): Typed {
  if (args.length > 0)
    throw new SparkError('WRONG_NUM_ARGS.WITHOUT_SUGGESTION', '`input_file_name` takes no arguments.');
  let node = plan;
  while (node.kind === 'compute' || node.kind === 'filter' || node.kind === 'generate' || node.kind === 'udfs')
    node = node.input;
  if (node.kind === 'scan' && node.source.hasFiles) return named(node.output.at(-1)!, TEXT);
  if (['values', 'range', 'local'].includes(node.kind)) return { ...constant('', STRING), text: TEXT };
  throw notImplemented(`${TEXT} anywhere but in the selects and filters that directly follow a batch read of files`);
}
