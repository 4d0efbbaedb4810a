import { type Origin, SparkError } from '../core/errors.ts';
import type { Position } from './source-positions.ts';

/** How the capture came to a value. */
export interface Trail {
  readonly from?: Trail;
  /** A member (`.pool`, `[3]`), or the name of a variable where `usedAt` is given. */
  readonly step: string;
  readonly usedAt?: () => Position;
  /** Whether the way here led through a variable of one of the user's functions. */
  readonly inUserCode: boolean;
}

export function stepTo(from: Trail, key: PropertyKey): Trail {
  const step =
    typeof key === 'string' && /^[#\p{ID_Start}$_][\p{ID_Continue}$]*$/u.test(key) ? `.${key}` : `[${String(key)}]`;
  return { from, step, inUserCode: from.inUserCode };
}

const USUAL_ADVICE =
  'Make it on the executors, with perExecutor(() => …) or inside foreachPartition or mapPartitions. ' +
  'If the task needs only data from it, copy that into a constant, or broadcast it.';

const SHOWN_STEPS = 12;

/** The path from the user's first variable on, as in `save → db.pool`. What our own code wraps around it is noise. */
function describeTrail(trail: Trail): { path: string; place: string } {
  const all: Trail[] = [];
  for (let step: Trail | undefined = trail; step; step = step.from) all.push(step);
  const steps = all.filter((step) => step.inUserCode || !trail.inUserCode).reverse();
  const texts = steps.map(({ step, usedAt }, index) => (usedAt && index > 0 ? ` → ${step}` : step));
  if (texts.length > SHOWN_STEPS) texts.splice(SHOWN_STEPS / 2, texts.length - SHOWN_STEPS, '…');
  const places = steps.flatMap(({ step, usedAt }) => {
    const position = usedAt?.();
    return position ? [`\n  \`${step}\` is used at ${position.file}:${position.line + 1}:${position.column + 1}`] : [];
  });
  // Transpilers turn an imported `name` into a member of a variable of their own.
  const path = texts.join('').replace(/\b(__vi(te_ssr)?_import_\d+__|import_\w+)\./g, '');
  return { path, place: places.slice(0, SHOWN_STEPS).join('') };
}

/** `predicate` completes a sentence about the value: "is a socket". */
export function refusal(trail: Trail, predicate: string, advice = USUAL_ADVICE, origin?: Origin): SparkError {
  const { path, place } = describeTrail(trail);
  const message = `Task not serializable: \`${path}\` ${predicate}.${place}\n${advice}`;
  return new SparkError('TASK_NOT_SERIALIZABLE', message, { origin });
}
