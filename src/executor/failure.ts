/** A task's error on its way to the driver. */
import { type Origin, SparkError, userFrame } from '../core/errors.ts';
import { preview } from './pairs.ts';

export interface TaskFailure {
  readonly name: string;
  readonly message: string;
  readonly stack?: string;
  /** Set for a `SparkError`, which would come again on another try. */
  readonly condition?: string;
  /** The error's own simple properties, such as `code`. */
  readonly properties?: Readonly<Record<string, unknown>>;
  readonly cause?: TaskFailure;
}

const MAX_CAUSES = 8;

export function describeFailure(error: unknown, depth = 0): TaskFailure {
  if (!(error instanceof Error)) return { name: 'Error', message: typeof error === 'string' ? error : preview(error) };
  const simple = Object.entries(error).filter(([, value]) => ['string', 'number', 'boolean'].includes(typeof value));
  return {
    name: String(error.name),
    message: String(error.message),
    stack: error.stack,
    condition: error instanceof SparkError ? error.condition : undefined,
    properties: Object.fromEntries(simple),
    cause: error.cause === undefined || depth === MAX_CAUSES ? undefined : describeFailure(error.cause, depth + 1),
  };
}

function errorOf({ name, message, stack, properties, cause }: TaskFailure): Error {
  const error = new Error(message, cause && { cause: errorOf(cause) });
  return Object.assign(error, properties, { name, stack: stack ?? `${name}: ${message}` });
}

export function failureText({ name, message, stack }: TaskFailure): string {
  const frame = userFrame(stack?.replace(/^\s+at .*\(eval at .*$/gm, ''));
  return `${name}: ${message}${frame ? `\n    ${frame}` : ''}`;
}

/** What the user's function threw, and the line at which it did. */
export function errorText(error: unknown): string {
  return failureText(describeFailure(error));
}

/** The error for the user. `what` opens the message, as in "Task 3 of stage 0 failed 4 times". */
export function failureError(failure: TaskFailure, what: string, origin?: Origin): SparkError {
  const { message, condition, cause } = failure;
  if (condition) {
    return new SparkError(condition, message.replace(`[${condition}] `, ''), {
      origin,
      cause: cause && errorOf(cause),
    });
  }
  return new SparkError('TASK_FAILED', `${what}: ${failureText(failure)}`, { origin, cause: errorOf(failure) });
}
