// Each shipped function gets its own copy of its variables, which is right until one of them assigns.
import { functionInternals, INPUT } from './inspector.ts';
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

/** Which suspects see the writer's very variable. It holds a marker for a moment, and they look for that. */
function sharing(writer: ShippedFunction, { name, value }: Binding, suspects: Holder[]): Holder[] {
  if (suspects.length === 0) return [];
  const marker = {};
  return writer.inside((evaluate) => {
    evaluate(`${name} = ${INPUT}`, marker);
    try {
      return suspects.filter(({ shipped, binding }) => {
        const { scopes } = functionInternals(shipped.fn);
        const isGlobal = !scopes.some((variables) => binding.name in variables);
        return read(isGlobal ? [globalThis] : scopes, binding.name) === marker;
      });
    } finally {
      evaluate(`${name} = ${INPUT}`, value);
    }
  });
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
    if (assigned === 'freely' && !writer.source.isOwn) {
      if (writer.isTaskClosure) refuseAssignment(writer, binding.name);
      const closures = functions
        .filter(
          (shipped) => shipped.isTaskClosure && Object.is(read(shipped.source.scopes, binding.name), binding.value),
        )
        .map((shipped) => ({ shipped, binding }));
      if (sharing(writer, binding, closures).length > 0) refuseAssignment(writer, binding.name);
    }
    if (groups.some((group) => group.includes(holder))) continue;
    const suspects = holders.filter(
      (other) => other.shipped !== writer && Object.is(other.binding.value, binding.value),
    );
    const others = sharing(writer, binding, suspects);
    if (others.length > 0) groups.push([holder, ...others]);
  }
  return groups;
}
