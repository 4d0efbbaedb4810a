import type { MapBatches } from '../../plan/plan.ts';
import type { Context } from '../context.ts';
import { attributesOf, type Frame, frameOf, outputOf } from '../frame.ts';
import { computeItems, resolveItems } from './select-list.ts';

/** The keys of a grouped map become columns beside those that the code sees. */
export function resolveMapBatches(code: MapBatches, context: Context): Frame {
  const inputs = code.inputs.map(({ plan, keys }) => {
    const frame = context.resolve(plan, context);
    const items = keys && resolveItems(keys, { context, frame });
    return {
      plan: computeItems(frame.plan, items ?? []),
      output: outputOf(frame),
      keys: items?.flatMap(({ columns }) => columns),
    };
  });
  const output = attributesOf(code.schema.fields);
  return frameOf({ kind: 'foreign', code, inputs, output }, output);
}
