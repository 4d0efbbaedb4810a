// Each shipped function gets its own copy of its variables, which is right until one of them assigns.
import { type Evaluate, functionInternals, INPUT } from './inspector.ts';
import { refusal } from './refusal.ts';
import type { Binding, ShippedFunction } from './shipped-function.ts';

export interface Holder {
  readonly shipped: ShippedFunction;
  readonly binding: Binding;
}

function refuseAssignment(writer: ShippedFunction, name: string): never {
  throw refusal(
    writer.trailTo(name),
    "is a variable of the driver that a task assigns to, and the driver would never see the task's value",
    'Use an accumulator (sparkContext.accumulator(0)), or an action such as reduce or count. ' +
      'For state that belongs to the task, declare the variable inside mapPartitions or perExecutor.',
  );
}

function read(scopes: ShippedFunction['source']['scopes'], name: string): unknown {
  const scope = scopes.find((variables) => name in variables);
  try {
    return scope?.[name];
  } catch {
    // Not initialised yet, so not the variable that is sought.
    return undefined;
  }
}

/** Has the writer's variable hold a marker for a moment, so that `look` can tell who else sees that very variable. */
function whileMarked<T>(
  { shipped, binding: { name, value } }: Holder,
  look: (marker: object, callers: readonly Evaluate[]) => T,
): T {
  const marker = {};
  return shipped.inside((evaluate, callers) => {
    evaluate(`${name} = ${INPUT}`, marker);
    try {
      return look(marker, callers);
    } finally {
      evaluate(`${name} = ${INPUT}`, value);
    }
  });
}

function sees({ fn }: ShippedFunction, name: string, marker: object): boolean {
  const { scopes } = functionInternals(fn);
  return read(scopes.some((variables) => name in variables) ? scopes : [globalThis], name) === marker;
}

/** Whether a task closure, or the code that is handing it over, could name the variable. */
function isDriversVariable(holder: Holder, functions: readonly ShippedFunction[]): boolean {
  const { name } = holder.binding;
  const test = `try { ${name} === ${INPUT}; } catch { false; }`;
  return whileMarked(
    holder,
    (marker, callers) =>
      callers.some((evaluate) => evaluate(test, marker)) ||
      functions.some((shipped) => shipped.isTaskClosure && sees(shipped, name, marker)),
  );
}

/**
 * Refuses assignments to what the driver's code can see. A helper's private state may change, and the result is the
 * groups of functions that must then share one variable on the executor.
 */
export function sharedVariables(functions: readonly ShippedFunction[]): Holder[][] {
  const groups: Holder[][] = [];
  const holders = functions.flatMap((shipped) => shipped.bindings.map((binding) => ({ shipped, binding })));
  for (const holder of holders) {
    const { shipped: writer, binding } = holder;
    const assigned = writer.source.syntax.variables.get(binding.name)!.assigned;
    if (!assigned) continue;
    if (
      assigned === 'freely' &&
      !writer.source.isOwn &&
      (writer.isTaskClosure || isDriversVariable(holder, functions))
    ) {
      refuseAssignment(writer, binding.name);
    }
    if (groups.some((group) => group.includes(holder))) continue;
    const suspects = holders.filter(
      (other) => other.shipped !== writer && Object.is(other.binding.value, binding.value),
    );
    if (suspects.length === 0) continue;
    const others = whileMarked(holder, (marker) =>
      suspects.filter((each) => sees(each.shipped, each.binding.name, marker)),
    );
    if (others.length > 0) groups.push([holder, ...others]);
  }
  return groups;
}
