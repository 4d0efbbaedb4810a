/** Spark analyses a plan as a whole, and seldom says which step failed. Analysing its frames one by one finds out. */
import { SparkError } from '../core/errors.ts';
import type { Plan } from '../plan/plan.ts';

const NOT_OF_THE_PLAN = /^(CONNECTION_FAILED|UNAUTHENTICATED|TASK_FAILED|INVALID_HANDLE)/;

function inputsOf(plan: Plan): Plan[] {
  if ('left' in plan) return [plan.left, plan.right];
  if (plan.kind === 'mapBatches') return plan.inputs.map((input) => input.plan);
  return 'input' in plan ? [plan.input] : [];
}

/** The steps from `plan` down to the first that has no input, or several. */
function chainFrom(plan: Plan): Plan[] {
  const chain = [plan];
  for (let inputs = inputsOf(plan); inputs.length === 1; inputs = inputsOf(inputs[0])) chain.push(inputs[0]);
  return chain;
}

/** Places the error at the lowest frame of `plan` that fails in the same way. */
export async function placeFailure(
  error: unknown,
  plan: Plan,
  analyze: (plan: Plan) => Promise<unknown>,
): Promise<void> {
  if (!(error instanceof SparkError) || NOT_OF_THE_PLAN.test(error.condition) || error.message.includes('\nBuilt '))
    return;
  const fails = (step: Plan): Promise<boolean> =>
    analyze(step).then(
      () => false,
      (other) => other.condition === error.condition,
    );
  const chain = chainFrom(plan);
  const frames = chain.filter((step) => step === plan || step.origin);
  let [failing, sound] = [0, frames.length];
  while (sound - failing > 1) {
    const middle = (failing + sound) >> 1;
    if (await fails(frames[middle])) failing = middle;
    else sound = middle;
  }
  for (const input of sound === frames.length ? inputsOf(chain.at(-1)!) : []) {
    if (await fails(input)) await placeFailure(error, input, analyze);
  }
  error.at(frames[failing].origin);
}
