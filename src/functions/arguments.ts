/** Matches the arguments of a call to the parameters of a function. */
import { SparkError } from '../core/errors.ts';
import type { Call, CallClauses } from './call.ts';
import { LAMBDA } from './coercion/type-class.ts';
import { type Definition, type Parameter, parameter } from './definition.ts';
import type { Typed } from './typed.ts';

type Named = NonNullable<CallClauses['named']>;

export function parametersOf(definition: Definition): [name: string, parameter: Parameter][] {
  return Object.entries(definition.args).map(([name, spec]) => [name, parameter(spec)]);
}

function placeNamed(definition: Definition, call: Call, named: Named): Typed[] {
  const fail = (condition: string, detail: string): SparkError =>
    new SparkError(condition, `The function \`${call.name}\` ${detail}.`);
  if (!definition.named) throw fail('NAMED_PARAMETERS_NOT_SUPPORTED', 'takes its arguments by position only');
  const parameters = parametersOf(definition);
  const placed: (Typed | undefined)[] = [...call.written];
  for (const [name, value] of named) {
    const index = parameters.findIndex(([candidate]) => candidate.toLowerCase() === name.toLowerCase());
    const known = parameters.map(([candidate]) => candidate).join(', ');
    if (index < 0) throw fail('UNRECOGNIZED_PARAMETER_NAME', `has no parameter \`${name}\`; it has ${known}`);
    if (placed[index]) throw fail('DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT', `was given \`${name}\` twice`);
    placed[index] = value;
  }
  return parameters.flatMap(([name, { optional, fallback }], index) => {
    const value = placed[index] ?? fallback;
    if (value || (optional && index >= placed.length)) return value ?? [];
    throw fail('REQUIRED_PARAMETER_NOT_FOUND', `needs a value for \`${name}\``);
  });
}

function describeCount(least: number, most: number): string {
  if (most === Number.POSITIVE_INFINITY) return `at least ${least}`;
  return least === most ? String(least) : `${least} to ${most}`;
}

/** The arguments in the parameters' order, each cast to fit, with the fallbacks of those left out. */
export function matchArguments(definition: Definition, call: Call, named: Named = []): Typed[] {
  const parameters = parametersOf(definition).map(([, one]) => one);
  const args = named.length > 0 ? placeNamed(definition, call, named) : [...call.written];
  const least = parameters.filter((one) => !one.optional && !one.rest).length;
  const most = parameters.at(-1)?.rest ? Number.POSITIVE_INFINITY : parameters.length;
  if (args.length < least || args.length > most) throw call.wrongCount(describeCount(least, most));
  for (let next = parameters[args.length]; next?.fallback; next = parameters[args.length]) args.push(next.fallback);
  return args.map((arg, index) => {
    const { expected } = parameters[Math.min(index, parameters.length - 1)];
    if (expected === LAMBDA) return arg;
    if (arg.kind !== 'unboundLambda') return call.coerce(arg, expected);
    const message = `The function \`${call.name}\` takes no lambda function as its argument ${index + 1}.`;
    throw new SparkError('INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION', message);
  });
}
