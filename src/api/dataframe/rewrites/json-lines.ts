import { randomBytes } from 'node:crypto';
import { containsType, isTimestamp } from '../../../core/type-traits.ts';
import { alias, call } from '../../../plan/build.ts';
import type { Plan } from '../../../plan/plan.ts';
import { type Probe, project, STAR, text } from './probe.ts';

/**
 * Each row as JSON, in the column `value`. Spark cuts timestamps to milliseconds; we write the same text where that
 * loses nothing, and six digits elsewhere. No pattern can say so, so a mark that no data holds shows where to trim.
 */
export async function jsonLines(probe: Probe, input: Plan): Promise<Plan> {
  const row = call('struct', STAR);
  if (!containsType(await probe.analyze(input), isTimestamp))
    return project(input, [alias(call('to_json', row), 'value')]);
  const mark = randomBytes(16).toString('hex');
  const wallClock = `yyyy-MM-dd'T'HH:mm:ss.SSSSSS'${mark}'`;
  const formats = call('map', ...['timestampFormat', `${wallClock}XXX`, 'timestampNTZFormat', wallClock].map(text));
  const trimmed = call('replace', call('replace', call('to_json', row, formats), text(`000${mark}`)), text(mark));
  return project(input, [alias(trimmed, 'value')]);
}
