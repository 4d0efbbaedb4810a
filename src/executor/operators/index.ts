/** Every operator, by the name under which stages refer to it. */
import { internalError } from '../../core/errors.ts';
import { captureCode } from '../code.ts';
import type { Flow } from '../flow.ts';
import type { Code, Operator } from '../stage.ts';
import * as actions from './actions.ts';
import type { Call } from './call.ts';
import * as files from './files.ts';
import * as frames from './frames.ts';
import * as keyed from './keyed.ts';
import { mapAsync } from './map-async.ts';
import * as narrow from './narrow.ts';
import { pipe } from './pipe.ts';
import * as sampling from './sampling.ts';

const OPERATORS = { ...actions, ...files, ...frames, ...keyed, ...narrow, ...sampling, mapAsync, pipe };

export type OperatorName = keyof typeof OPERATORS;
type CallOf<Name extends OperatorName> = Parameters<(typeof OPERATORS)[Name]>[0];

export function operatorNamed(name: string): (call: Call<unknown, unknown>) => Flow | Promise<Flow> {
  if (!Object.hasOwn(OPERATORS, name)) throw internalError(`The executor has no operator "${name}".`);
  return OPERATORS[name as OperatorName] as never;
}

/** Describes a call of an operator. `code` is captured now; `options` must be plain data. */
export function operator<Name extends OperatorName>(
  name: Name,
  code?: CallOf<Name>['code'],
  options?: CallOf<Name>['options'],
): Operator {
  return { name, options, code: code === undefined ? undefined : captureCode(code, 'the function') };
}

/** The same, for code that was captured earlier. */
export function withCode<Name extends OperatorName>(
  name: Name,
  code: Code,
  options: CallOf<Name>['options'],
): Operator {
  return { name, code, options };
}
