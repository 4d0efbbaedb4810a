/** Every operator, by the name under which stages refer to it. */
import { internalError } from '../../core/errors.ts';
import type { Flow } from '../flow.ts';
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
export type CallOf<Name extends OperatorName> = Parameters<(typeof OPERATORS)[Name]>[0];

export function operatorNamed(name: string): (call: Call<unknown, unknown>) => Flow | Promise<Flow> {
  if (!Object.hasOwn(OPERATORS, name)) throw internalError(`The executor has no operator "${name}".`);
  return OPERATORS[name as OperatorName] as never;
}
